"""Turning a path's steps into a few straight lines that cost no more."""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np

from engine.grid.graph import can_move, direction_to
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE, Floats, Ints, helper, kernel
from engine.nav.any_angle.line_of_sight import box_is_clear, line_cost
from engine.nav.maps.map_state import MapState
from engine.nav.maps.search_graph import SearchGraph, step_factor
from engine.nav.path import Cells, Path, Waypoints
from engine.nav.search.descent import TIE

Rule: TypeAlias = Literal["sight", "box", "collinear"]


def smooth(map_state: MapState, path: Path, rule: Rule) -> Waypoints:
    if rule not in get_args(Rule):
        raise ValueError(f"rule must be one of {', '.join(get_args(Rule))}, not {rule!r}")
    route = map_state.cells_of(path.cells, "a cell of the path")
    if len(route) == 0:
        raise ValueError("the path has no cells")
    cumulative = np.zeros(len(route))
    kept = np.arange(len(route), dtype=np.int32)
    if (stuck := _accumulate_costs(map_state.search_graph, route, cumulative)) != NONE:
        raise ValueError(f"the path cannot be walked from {path.cells[stuck]} on, as this grid now stands")
    points = np.asarray(path.cells)
    saved = 0.0
    if rule != "collinear":
        map_state.require_squares(f"the {rule} rule")
        count, saved = _pull_string(map_state.search_graph, route, cumulative, rule == "box", kept)
        kept = kept[:count]
    lines = np.diff(map_state.layout.to_axial(points[kept]), axis=0)
    before = lines[:-1]
    after = lines[1:]
    turns = (before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]) | ((before * after).sum(axis=1) < 0)
    wall = map_state.graph.access[route[kept]] != PASSABLE
    needed = np.ones(len(kept), bool)
    needed[1:-1] = turns | wall[1:-1] | wall[2:]  # a unit stops in front of a wall to break it
    return Waypoints(Cells(points[kept[needed]]), path.cost - saved / path.speed)


@kernel
def _accumulate_costs(search_graph: SearchGraph, route: Ints, cumulative: Floats) -> int:
    """Write the cost of walking to each cell. Returns the index of the first cell that cannot be left, or NONE."""
    graph = search_graph.graph
    for i in range(len(route) - 1):
        k = direction_to(graph, route[i], route[i + 1])
        if k == NONE or not can_move(graph, route[i], k) or step_factor(search_graph, route[i], k) == math.inf:
            return i
        step = graph.neighbours.length[k] * step_factor(search_graph, route[i], k) * graph.cost[route[i + 1]]
        cumulative[i + 1] = cumulative[i] + step
    return NONE


@helper
def _saving(search_graph: SearchGraph, route: Ints, cumulative: Floats, by_box: bool, first: int, last: int) -> float:
    """The cost saved by replacing a stretch of the route with a straight line, or below 0 if that is not allowed."""
    walked = cumulative[last] - cumulative[first]
    straight = line_cost(search_graph, route[first], route[last])
    if straight > walked * TIE or (by_box and not box_is_clear(search_graph, route[first], route[last])):
        return -1.0
    return max(walked - straight, 0.0)


@kernel
def _pull_string(
    search_graph: SearchGraph, route: Ints, cumulative: Floats, by_box: bool, kept: Ints
) -> tuple[int, float]:
    """Write the indices of the cells to keep into `kept`. Returns how many there are, and the cost saved.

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
            saving = _saving(search_graph, route, cumulative, by_box, first, trial)
            if saving >= 0:
                good = trial
                best = saving
            else:
                bad = trial
        kept[count] = good
        count += 1
        first = good
        saved += best
    return count, saved
