"""Straight lines over square cells. A line that so much as touches the corner of a closed cell is blocked."""

import math

from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import helper, inlined, kernel
from engine.nav.maps.search_graph import SearchGraph, factor_of


@inlined
def is_clear(board: SearchGraph, cell: int) -> bool:
    """Whether a line may cross a cell. Step factors price only the grid's own steps, so a cell with any is not."""
    for k in range(board.lattice.directions if len(board.factors) else 0):
        if factor_of(board, cell, k) != 1:
            return False
    return board.graph.access[cell] == PASSABLE


@helper
def line_cost(board: SearchGraph, start: int, end: int) -> float:
    """The cost of walking straight between two cells' centres; inf if the line is blocked.

    Each cell is paid for by the length of line in it. As a step pays for the cell that it enters, the part in the
    first cell goes at the price of the last. A line along the grid thus costs what its steps do.
    """
    graph = board.graph
    x, y = xy_of(graph, start)
    end_x, end_y = xy_of(graph, end)
    wide = abs(end_x - x)
    high = abs(end_y - y)
    sideways = 1 if end_x > x else -1
    upright = graph.stride if end_y > y else -graph.stride
    # The line is `whole` ticks long, and crosses into the next column or row on a whole tick.
    column_ticks, row_ticks = 2 * max(high, 1), 2 * max(wide, 1)
    whole = column_ticks * row_ticks // 2
    next_column, next_row = column_ticks // 2 if wide else whole, row_ticks // 2 if high else whole
    cell = start
    now = 0
    paid = 0.0
    while is_clear(board, cell):
        if cell == end:
            return (paid + (whole - now) * graph.cost[end]) / whole * math.hypot(wide, high)
        leaving = min(next_column, next_row)
        paid += (leaving - now) * graph.cost[end if cell == start else cell]
        if next_column == next_row and not (is_clear(board, cell + sideways) and is_clear(board, cell + upright)):
            break
        if next_column == leaving:
            cell = cell + sideways
            next_column = next_column + column_ticks
        if next_row == leaving:
            cell = cell + upright
            next_row = next_row + row_ticks
        now = leaving
    return math.inf


@helper
def box_is_clear(board: SearchGraph, corner: int, opposite: int) -> bool:
    x, y = xy_of(board.graph, corner)
    other_x, other_y = xy_of(board.graph, opposite)
    for row in range(min(y, other_y), max(y, other_y) + 1):
        for column in range(min(x, other_x), max(x, other_x) + 1):
            if not is_clear(board, cell_at(board.graph, column, row)):
                return False
    return True


cost_of_line = kernel(line_cost)
