"""Straight lines over square cells. A line that so much as touches the corner of a closed cell is blocked."""

import math

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import helper, inlined, kernel
from engine.nav.maps.search_graph import SearchGraph, step_factor


@inlined
def is_clear(search_graph: SearchGraph, cell: int) -> bool:
    """Whether a line may cross a cell. Step factors apply only to grid steps, so a cell that has any blocks lines."""
    if len(search_graph.factors):
        for k in range(search_graph.lattice.directions):
            if step_factor(search_graph, cell, k) != 1:
                return False
    return search_graph.graph.access[cell] == PASSABLE


@helper
def line_cost(search_graph: SearchGraph, start: int, end: int) -> float:
    """The cost of walking straight between two cells' centres, or inf if the line is blocked.

    Each cell is charged for the length of line inside it. A grid step pays for the cell that it enters, so the part
    in the first cell is charged at the last cell's cost. A line along the grid then costs the same as its steps.
    """
    graph = search_graph.graph
    x, y = xy_of(graph, start)
    end_x, end_y = xy_of(graph, end)
    span_x = abs(end_x - x)
    span_y = abs(end_y - y)
    step_x = 1 if end_x > x else -1
    step_y = graph.stride if end_y > y else -graph.stride
    # Distance along the line is counted in ticks, so sized that every column and row is crossed on a whole tick.
    column_ticks, row_ticks = 2 * max(span_y, 1), 2 * max(span_x, 1)
    total_ticks = column_ticks * row_ticks // 2
    next_column = column_ticks // 2 if span_x else total_ticks
    next_row = row_ticks // 2 if span_y else total_ticks
    cell = start
    tick = 0
    cost = 0.0
    while is_clear(search_graph, cell):
        if cell == end:
            return (cost + (total_ticks - tick) * graph.cost[end]) / total_ticks * math.hypot(span_x, span_y)
        exit_tick = min(next_column, next_row)
        cost += (exit_tick - tick) * graph.cost[end if cell == start else cell]
        if next_column == next_row and not (
            is_clear(search_graph, cell + step_x) and is_clear(search_graph, cell + step_y)
        ):
            break
        if next_column == exit_tick:
            cell += step_x
            next_column += column_ticks
        if next_row == exit_tick:
            cell += step_y
            next_row += row_ticks
        tick = exit_tick
    return math.inf


@helper
def box_is_clear(search_graph: SearchGraph, corner: int, opposite: int) -> bool:
    x, y = xy_of(search_graph.graph, corner)
    other_x, other_y = xy_of(search_graph.graph, opposite)
    for row in range(min(y, other_y), max(y, other_y) + 1):
        for column in range(min(x, other_x), max(x, other_x) + 1):
            if not is_clear(search_graph, cell_at(search_graph.graph, column, row)):
                return False
    return True


line_cost_kernel = kernel(line_cost)
