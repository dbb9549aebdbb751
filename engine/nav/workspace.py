"""Scratch buffers for `NavGrid`'s searches."""

import threading
import weakref

import numpy as np

from engine.nav.dijkstra import Search, new_search


class Workspace(threading.local):
    """One set of buffers for each thread. Grids of one size share a workspace, which keeps it in the CPU's cache."""

    def __init__(self, cell_count: int) -> None:
        self.search = new_search(cell_count)
        self.field_search = Search(self.search.costs, self.search.frontier, self.search.batch, self.search.improves)
        """Each flow field puts its own costs into this one."""
        self.route = np.empty(cell_count, np.int32)


_IN_USE: weakref.WeakValueDictionary[int, Workspace] = weakref.WeakValueDictionary()


def workspace_for(cell_count: int) -> Workspace:
    return _IN_USE.get(cell_count) or _IN_USE.setdefault(cell_count, Workspace(cell_count))
