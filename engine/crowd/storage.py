"""Making room, from Python: for more bodies, more chokepoints, and paths that bodies share."""

from typing import TypeVar

import numpy as np

from engine.crowd.bodies import Bodies, new_bodies
from engine.kernels import Bundle, Ints, ints

_Bundle = TypeVar("_Bundle", bound=Bundle)


def carried_over(old: _Bundle, roomier: _Bundle, but: tuple[str, ...] = ()) -> _Bundle:
    """Copy a bundle's numbers, and its arrays' rows, into one with longer arrays."""
    for name, value in old.fields():
        if isinstance(value, np.ndarray) and name not in but:
            getattr(roomier, name)[: len(value)] = value
        elif name not in but:
            setattr(roomier, name, value)
    return roomier


class WayPool:
    """Keeps shared paths in `Bodies.way`, after the room that each body has of its own."""

    def __init__(self) -> None:
        self._used = 0

    def grown(self, bodies: Bodies, capacity: int) -> Bodies:
        roomier = new_bodies(capacity, len(bodies.route), way_room=bodies.way_room)
        carried_over(bodies, roomier, but=("way", "bins"))
        self._repack(bodies, roomier, 0)
        roomier.stale = True
        return roomier

    def share(self, bodies: Bodies, cells: Ints) -> int:
        """Store a path once, and return where it starts."""
        if self._used + len(cells) > len(bodies.way):
            self._repack(bodies, bodies, len(cells))
        first = self._used
        self._used = self._used + len(cells)
        bodies.way[first : self._used] = cells
        return first

    def _repack(self, old: Bodies, new: Bodies, more: int) -> None:
        """Keep only the shared waypoints that some body has yet to reach."""
        old_own, own = (len(bodies.x) * bodies.way_room for bodies in (old, new))
        sharers = np.flatnonzero(old.way_end > old_own)
        starts, ends = (np.bincount(at[sharers], minlength=len(old.way) + 1) for at in (old.way_at, old.way_end))
        live = np.cumsum(starts - ends)[:-1] > 0
        moved_to = own + np.concatenate([[0], np.cumsum(live)])
        kept = old.way[live]
        way = ints(2 * (own + len(kept) + more))
        way[:old_own] = old.way[:old_own]
        way[own : own + len(kept)] = kept
        for places in (new.way_at, new.way_end, new.resume_at):
            places[sharers] = moved_to[places[sharers].clip(0, len(live))]
        new.way = way
        self._used = own + len(kept)
