"""Turning a path's steps into a few straight lines that cost no more."""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np

from engine.grid.graph import can_move, direction_to
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Floats, Ints, helper, kernel
from engine.nav.any_angle.line_of_sight import box_is_clear, line_cost
from engine.nav.maps.map_state import MapState
from engine.nav.maps.search_graph import SearchGraph, factor_of
from engine.nav.path import Cells, Path, Waypoints
from engine.nav.search.descent import TIE

Rule: TypeAlias = Literal["sight", "box", "collinear"]


def smooth(ground: MapState, path: Path, rule: Rule) -> Waypoints:
    if rule not in get_args(Rule):
        raise ValueError(f"rule must be one of {', '.join(get_args(Rule))}, not {rule!r}")
    route = ground.cells_of(path.cells, "a cell of the path")
    if len(route) == 0:
        raise ValueError("the path has no cells")
    so_far = np.zeros(len(route))
    kept = np.arange(len(route), dtype=np.int32)
    if (stuck := _add_up(ground.board, route, so_far)) != NONE:
        raise ValueError(f"the path cannot be walked from {path.cells[stuck]} on, as this grid now stands")
    points = np.asarray(path.cells)
    saved = 0.0
    if rule != "collinear":
        ground.need_squares(f"the {rule} rule")
        count, saved = _pull_tight(ground.board, route, so_far, rule == "box", kept)
        kept = kept[:count]
    lines = np.diff(ground.layout.to_axial(points[kept]), axis=0)
    before = lines[:-1]
    after = lines[1:]
    turns = (before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]) | ((before * after).sum(axis=1) < 0)
    wall = ground.graph.access[route[kept]] != PASSABLE
    needed = np.ones(len(kept), bool)
    needed[1:-1] = turns | wall[1:-1] | wall[2:]  # a unit stops in front of a wall to break it
    return Waypoints(Cells(points[kept[needed]]), path.cost - saved / path.speed)


@kernel
def _add_up(board: SearchGraph, route: Ints, so_far: Floats) -> int:
    """Note the cost of walking up to each cell. Returns the place of the first that cannot be left, or NONE."""
    graph = board.graph
    for i in range(len(route) - 1):
        k = direction_to(graph, route[i], route[i + 1])
        if k == NONE or not can_move(graph, route[i], k) or factor_of(board, route[i], k) == math.inf:
            return i
        step = graph.neighbours.length[k] * factor_of(board, route[i], k) * graph.cost[route[i + 1]]
        so_far[i + 1] = so_far[i] + step
    return NONE


@helper
def _saving(board: SearchGraph, route: Ints, so_far: Floats, by_box: bool, first: int, last: int) -> float:
    """What a straight line saves on a stretch of the route; below 0 if it may not take its place."""
    walked = so_far[last] - so_far[first]
    straight = line_cost(board, route[first], route[last])
    if straight > walked * TIE or (by_box and not box_is_clear(board, route[first], route[last])):
        return -1.0
    return max(walked - straight, 0.0)


@kernel
def _pull_tight(board: SearchGraph, route: Ints, so_far: Floats, by_box: bool, kept: Ints) -> tuple[int, float]:
    """Write the places of the cells to keep into `kept`. Returns how many there are, and the cost saved.

    Each line's end is found by doubling and then halving, so a long straight is not walked again for each cell.
    """
    count = 1
    first = 0
    saved = 0.0
    while first < len(route) - 1:
        good = first + 1
        bad = len(route)
        best = 0.0
        while bad - good > 1:
            trial = min(2 * good - first, bad - 1) if bad == len(route) else (good + bad) // 2
            saving = _saving(board, route, so_far, by_box, first, trial)
            good, bad, best = (trial, bad, saving) if saving >= 0 else (good, trial, best)
        kept[count] = good
        count = count + 1
        first = good
        saved = saved + best
    return count, saved
