"""Keeps a crowd's arrays from Python: room for more bodies and chokepoints, groups, and paths that bodies share."""

from typing import TypeVar

import numpy as np

from engine.crowd.bodies import Bodies, new_bodies
from engine.kernels import Bundle, Ints, ints

_Bundle = TypeVar("_Bundle", bound=Bundle)
_Key = TypeVar("_Key")


def copy_into(old: _Bundle, larger: _Bundle, skip: tuple[str, ...] = ()) -> _Bundle:
    """Copy a bundle's numbers, and its arrays' rows, into one with longer arrays."""
    for name, value in old.fields():
        if name in skip:
            continue
        if isinstance(value, np.ndarray):
            getattr(larger, name)[: len(value)] = value
        else:
            setattr(larger, name, value)
    return larger


def without_units(groups: dict[_Key, Ints], units: Ints) -> dict[_Key, Ints]:
    """The groups with these units taken out, and without the groups that are then empty."""
    left = ((key, members[~np.isin(members, units)]) for key, members in groups.items())
    return {key: members for key, members in left if len(members)}


class WaypointPool:
    """Stores paths that several bodies share in `Bodies.way`, after the part that each body has to itself."""

    def __init__(self) -> None:
        self._used = 0

    def grown(self, bodies: Bodies, capacity: int) -> Bodies:
        larger = new_bodies(capacity, len(bodies.route), waypoint_room=bodies.waypoint_room)
        copy_into(bodies, larger, skip=("way", "bins", "pairs"))
        self._repack(bodies, larger, 0)
        larger.hash_is_stale = True
        return larger

    def share(self, bodies: Bodies, cells: Ints) -> int:
        """Store a path once, and return where it starts."""
        if self._used + len(cells) > len(bodies.way):
            self._repack(bodies, bodies, len(cells))
        first = self._used
        self._used += len(cells)
        bodies.way[first : self._used] = cells
        return first

    def _repack(self, old: Bodies, new: Bodies, extra: int) -> None:
        """Keep only the shared waypoints that some body has yet to reach."""
        old_shared_start = len(old.x) * old.waypoint_room
        shared_start = len(new.x) * new.waypoint_room
        sharers = np.flatnonzero(old.waypoint_end > old_shared_start)
        starts = np.bincount(old.waypoint_at[sharers], minlength=len(old.way) + 1)
        ends = np.bincount(old.waypoint_end[sharers], minlength=len(old.way) + 1)
        live = np.cumsum(starts - ends)[:-1] > 0
        moved_to = shared_start + np.concatenate([[0], np.cumsum(live)])
        kept = old.way[live]
        way = ints(2 * (shared_start + len(kept) + extra))
        way[:old_shared_start] = old.way[:old_shared_start]
        way[shared_start : shared_start + len(kept)] = kept
        for indices in (new.waypoint_at, new.waypoint_end, new.resume_at):
            indices[sharers] = moved_to[indices[sharers].clip(0, len(live))]
        new.way = way
        self._used = shared_start + len(kept)
