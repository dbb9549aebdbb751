"""What a jump point search looked at, for drawing. It is not public."""

import numpy as np
from numpy.typing import NDArray

from engine.grid.lattice import point_of
from engine.kernels import NONE
from engine.nav.jump_points.search import find_uniform_path, unpack_way
from engine.nav.navgrid import NavGrid, map_state_of, pathfinder_of
from engine.nav.path import Cell


def jumps_between(grid: NavGrid, start: Cell, goal: Cell) -> NDArray[np.int64] | None:
    """The jumps to each node that `find_path` queues, or None if it would not use jump points.

    The result is an array [jump, 3, 2] of cells (x, y): the parent, the turn from sweep to ray, and the node.
    """
    map_state = map_state_of(grid)
    pathfinder = pathfinder_of(grid)
    ends = map_state.cell(start, "start"), map_state.cell(goal, "goal")
    table = pathfinder.jump_tables.table_for(0.0)
    if table is None or table.is_cluttered or not pathfinder.walking_regions.may_connect(*ends):
        return None
    scratch = map_state.workspace.take()
    find_uniform_path(scratch, map_state.search_graph, table, *ends)
    visits = scratch.nodes.visits
    jumps = []
    for node in np.flatnonzero((visits["stamp"] >= scratch.nodes.stamp) & (visits["parent"] != NONE)).tolist():
        parent = int(visits[node]["parent"])
        sweep, sweep_steps, _, _ = unpack_way(int(visits[node]["via"]))
        turn = parent + sweep_steps * map_state.graph.neighbours.offset.item(sweep)
        jumps.append([point_of(map_state.lattice, cell) for cell in (parent, turn, node)])
    map_state.workspace.append(scratch)
    return np.array(jumps, np.int64).reshape(-1, 3, 2)
