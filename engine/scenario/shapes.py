"""The cells that the editor's brushes cover."""

from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""(x, y)"""


def line(start: Cell, end: Cell) -> list[Cell]:
    """The cells from `start` to `end`, both included. Nobody may cut a corner, so a slanted wall has no leak.

    >>> line((0, 0), (3, 1))
    [(0, 0), (1, 0), (2, 1), (3, 1)]
    """
    x, y = start
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy))
    if steps == 0:
        return [start]
    return [
        (x + (2 * dx * step + steps) // (2 * steps), y + (2 * dy * step + steps) // (2 * steps))
        for step in range(steps + 1)
    ]


def rectangle(corner: Cell, opposite: Cell, *, filled: bool = False) -> list[Cell]:
    """The outline between two corners, or with `filled` the whole area, row by row."""
    left, right = sorted((corner[0], opposite[0]))
    top, bottom = sorted((corner[1], opposite[1]))
    whole = range(left, right + 1)
    sides = sorted({left, right})
    return [(x, y) for y in range(top, bottom + 1) for x in (whole if filled or y in (top, bottom) else sides)]
