"""Finds the districts: the parts of the tours' forecast that stand apart and are small enough to search closely."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.grid.graph import unpad, xy_of
from engine.grid.kinds import BLOCKED
from engine.kernels import NONE, Ints, IntTable, inlined, kernel
from engine.planners.army.districts.window import Box
from engine.planners.army.tours.forecast_state import BOTTOM, LEFT, RIGHT, TOP, include_point
from engine.planners.army.tours.report import TourReport
from engine.sim.site import Site
from engine.sim.world import World

MAX_BUILDINGS = 48
"""The forecast of fire has one bit of a word for each building, and an itinerary has room for `MAX_VISITS` visits."""
MAX_CELLS = 16_000
"""A search of the whole window must fit in a small part of a tick, and the plan search stores cells as int16."""
_MARGIN_CELLS = 6
"""A window reaches this far beyond the ways that the tours take, so that the plan search can find others."""
_WIDE_MARGIN_CELLS = 48
_SMALL_WINDOW_CELLS = 3_000
"""It takes in all the ground within the wide margin if that leaves it this small, or at most doubles it."""
_MAX_CELLS_WITH_ROCK = 4 * MAX_CELLS
_PRESSING_SHARE = 0.75
"""A part may decide when the battle ends if it takes at least this share of the longest part's time."""
_MAX_TRIED_PARTS = 2


class Layout(NamedTuple):
    box: Box
    buildings: Ints


@inlined
def _rows_overlap(boxes: IntTable, row: int, other: int) -> bool:
    across = boxes[row, LEFT] < boxes[other, RIGHT] and boxes[other, LEFT] < boxes[row, RIGHT]
    return across and boxes[row, TOP] < boxes[other, BOTTOM] and boxes[other, TOP] < boxes[row, BOTTOM]


@kernel
def _merge_overlapping(boxes: IntTable, part_of: Ints) -> None:
    """Merge boxes until none overlap. `part_of` begins as each box's own row, and ends as the row that holds it."""
    has_merged = True
    while has_merged:
        has_merged = False
        for row in range(len(boxes)):
            for other in range(row + 1, len(boxes) if part_of[row] == row else 0):
                if part_of[other] == other and _rows_overlap(boxes, row, other):
                    include_point(boxes, row, (boxes[other, LEFT], boxes[other, TOP]))
                    include_point(boxes, row, (boxes[other, RIGHT], boxes[other, BOTTOM]))
                    part_of[other] = row
                    has_merged = True
    for row in range(len(boxes)):
        part_of[row] = part_of[part_of[row]]


def _bounds(boxes: IntTable) -> Box:
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def _without_rock(site: Site, box: Box, margin: int) -> Box:
    """A box with a margin round it, less any outer rows and columns in which there is only rock."""
    graph = site.graph
    left = max(box.left - margin, 0)
    top = max(box.top - margin, 0)
    grown = Box(left, top, min(box.right + margin, graph.width), min(box.bottom + margin, graph.height))
    matters = unpad(graph, graph.access)[grown.slices] != BLOCKED
    matters |= unpad(graph, site.building_at)[grown.slices] != NONE
    columns = np.flatnonzero(matters.any(axis=0)).tolist()
    rows = np.flatnonzero(matters.any(axis=1)).tolist()
    return Box(left + columns[0], top + rows[0], left + columns[-1] + 1, top + rows[-1] + 1)


def overlaps(box: Box, other: Box) -> bool:
    return box.left < other.right and other.left < box.right and box.top < other.bottom and other.top < box.bottom


def contains(site: Site, box: Box, cells: Ints) -> np.ndarray:
    x, y = xy_of(site.graph, cells)
    return (box.left <= x) & (x < box.right) & (box.top <= y) & (y < box.bottom)


def _is_worth_widening(box: Box, wide: Box) -> bool:
    return wide.cells <= min(max(_SMALL_WINDOW_CELLS, 2 * box.cells), MAX_CELLS)


def _pressing_parts(world: World, report: TourReport, buildings: Ints, boxes: IntTable, part_of: Ints) -> list[int]:
    """The parts that are small enough and worth a closer look, the one that will take longest first.

    A part is worth it if it may decide when the battle ends, or if units may die there.
    """
    falls = np.where(world.site.buildings.required[buildings], report.fall_ticks[buildings], math.inf)
    ticks = np.zeros(len(buildings))
    np.maximum.at(ticks, part_of, np.where(falls < math.inf, np.maximum(falls - world.tick, 1), 0))
    has_defences = np.bincount(part_of, world.site.buildings.dps[buildings], len(buildings)) > 0
    is_pressing = (ticks > 0) & (has_defences | (ticks >= _PRESSING_SHARE * ticks.max()))
    cells = (boxes[:, RIGHT] - boxes[:, LEFT]) * (boxes[:, BOTTOM] - boxes[:, TOP])
    is_small = (np.bincount(part_of, minlength=len(buildings)) <= MAX_BUILDINGS) & (cells <= _MAX_CELLS_WITH_ROCK)
    parts = np.flatnonzero(is_pressing & is_small)
    return parts[np.argsort(-ticks[parts], kind="stable")][:_MAX_TRIED_PARTS].tolist()


def find_layouts(world: World, report: TourReport, buildings: Ints, taken: list[Box]) -> Iterator[Layout]:
    """The possible districts among some standing buildings, the most pressing first.

    They keep clear of the boxes that are `taken` by districts already.
    """
    site = world.site
    boxes = report.boxes[buildings]
    boxes[:, :2] -= _MARGIN_CELLS
    boxes[:, 2:] += _MARGIN_CELLS + 1
    whole = _bounds(boxes)
    if whole.cells <= _MAX_CELLS_WITH_ROCK and len(buildings) <= MAX_BUILDINGS:
        # One district can move units between all its buildings, so it is better than several.
        wide = _without_rock(site, whole, _WIDE_MARGIN_CELLS)
        if wide.cells <= _SMALL_WINDOW_CELLS and not any(overlaps(wide, box) for box in taken):
            yield Layout(wide, buildings)
            return
    part_of = np.arange(len(buildings), dtype=np.int32)
    _merge_overlapping(boxes, part_of)
    bounds = {part: Box(*boxes[part].tolist()) for part in set(part_of.tolist())}
    for part in _pressing_parts(world, report, buildings, boxes, part_of):
        box = _without_rock(site, bounds[part], 0)
        wide = _without_rock(site, bounds[part], _WIDE_MARGIN_CELLS)
        others = [*taken, *(bounds[other] for other in bounds if other != part)]
        if _is_worth_widening(box, wide) and not any(overlaps(wide, other) for other in others):
            box = wide
        if box.cells <= MAX_CELLS and not any(overlaps(box, other) for other in taken):
            yield Layout(box, buildings[part_of == part])
