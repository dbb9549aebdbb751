"""The steps worth trying where every cell costs the same.

Many equally short paths differ only in the order of their steps. Each layout's directions are therefore split into
*sweeps* and *rays*, and only the paths that sweep as early as they can are kept, which loses no distance. On eight
neighbours the sweeps are the diagonals. A* then offers most cells once, and jump point search skips most altogether.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from engine.grid.layouts import Layout, LayoutName, cuts_corners, lattice_for
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import Bundle, Bytes, Longs, LongTable

MASKS = 1 << DIRECTIONS
RAY_COLUMNS = 4
"""No layout has more rays than this, and a ray's direction modulo this differs from every other ray's."""
_RAYS = {4: (1, 2), 6: (0, 2, 5), 8: (0, 1, 2, 3)}
"""By a layout's number of directions. Going round a cell, rays and sweeps alternate."""
_ROUNDING = 1e-9

_Step = tuple[int, int]


class Ordering(Bundle):
    successors: Bytes
    """At `arrival * MASKS + open neighbours`, the moves to try. Arrival DIRECTIONS is a search's first cell."""
    natural: Longs
    """For each arrival, the moves to try on open ground. Any other successor is *forced* by an obstacle."""
    forces_a_turn: Bytes
    """For each mask, 1 if some ray that arrives there has a forced successor."""
    neighbour_q: Longs
    neighbour_r: Longs
    """The neighbour that each bit of a mask stands for. Squares have eight, whichever of them a unit can step to."""
    beside: LongTable
    """For each sweep, the two rays that branch off it."""
    rays: int
    """A bit for each direction that is a ray."""


@functools.cache
def ordering_for(name: LayoutName) -> Ordering:
    rules = _StepRules(Layout(name))
    successors = np.zeros((DIRECTIONS + 1, MASKS), np.uint8)
    for k, step in enumerate(rules.steps):
        legal = rules.is_legal((0, 0), step)
        successors[DIRECTIONS, legal] |= 1 << k
        for arrival in range(len(rules.steps)):
            successors[arrival, legal & ~rules.has_better_way(arrival, k)] |= 1 << k
    natural = successors[:, -1].astype(np.int64)
    beside = np.zeros((DIRECTIONS, 2), np.int64)
    for sweep in set(range(len(rules.steps))).difference(rules.rays):
        beside[sweep] = [ray for ray in rules.rays if natural[sweep] >> ray & 1]
    neighbour_q, neighbour_r = np.array(rules.neighbours).T.copy()
    forces_a_turn = np.zeros(MASKS, np.uint8)
    for ray in rules.rays:
        came_from_open_cell = rules.is_legal((0, 0), (-rules.steps[ray][0], -rules.steps[ray][1]))
        forces_a_turn |= came_from_open_cell & (successors[ray] & ~natural[ray] != 0)
    ray_bits = sum(1 << k for k in rules.rays)
    return Ordering(successors.ravel(), natural, forces_a_turn, neighbour_q, neighbour_r, beside, ray_bits)


class _StepRules:
    """A layout's steps among the neighbours of the cell at (0, 0). Each answer is an array over all the masks."""

    def __init__(self, layout: Layout) -> None:
        lattice = lattice_for(layout if layout.is_hex else Layout(), 1, 1)
        self.neighbours: list[_Step] = list(zip(lattice.step_q.tolist(), lattice.step_r.tolist(), strict=True))
        self.steps = self.neighbours[: len(layout.directions)]
        self.rays = _RAYS[len(self.steps)]
        self._lengths = [1.0 if layout.is_hex else math.hypot(*step) for step in self.steps]
        self._needs_open_flanks = not (layout.is_hex or cuts_corners(layout))
        self._is_open = {cell: np.arange(MASKS) >> k & 1 == 1 for k, cell in enumerate(self.neighbours)}
        self._is_open[0, 0] = np.ones(MASKS, bool)

    def is_legal(self, start: _Step, end: _Step) -> NDArray[np.bool_]:
        legal = self._is_open[end]
        if self._needs_open_flanks and start[0] != end[0] and start[1] != end[1]:
            legal = legal & self._is_open[start[0], end[1]] & self._is_open[end[0], start[1]]
        return legal

    def has_better_way(self, arrival: int, onward: int) -> NDArray[np.bool_]:
        """Whether these two steps can be replaced by a shorter way, or by an equal one that sweeps sooner."""
        start = (-self.steps[arrival][0], -self.steps[arrival][1])
        end = self.steps[onward]
        whole = (end[0] - start[0], end[1] - start[1])
        better = np.full(MASKS, start == end)
        if whole in self.steps:
            better |= self.is_legal(start, end)
        for first, (dq, dr) in enumerate(self.steps):
            middle = (start[0] + dq, start[1] + dr)
            rest = (end[0] - middle[0], end[1] - middle[1])
            if middle not in self._is_open or rest not in self.steps:
                continue
            second = self.steps.index(rest)
            saving = self._lengths[arrival] + self._lengths[onward] - self._lengths[first] - self._lengths[second]
            sweeps_sooner = arrival in self.rays and first not in self.rays
            if saving > _ROUNDING or (saving > -_ROUNDING and sweeps_sooner):
                better |= self.is_legal(start, middle) & self.is_legal(middle, end)
        return better
