"""The path group tool: a thousand paths through one gap, with and without a path group."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from engine import Path
from game.lab import art, maps
from game.lab.terrain import Cell, Terrain
from game.lab.tool import NO_PATH_NOTICE, Brush, MapTool, Table, format_duration
from game.render.atlas import Atlas
from game.render.sprites import Sprites
from game.ui import widgets

PATHS = 1000
_ENDPOINT_CELLS = 100
"""The paths start and end in this many cells round each endpoint."""
_PATHS_PER_BATCH = 10
_FRAME_BUDGET_SECONDS = 0.012
_CELLS_PER_SECOND = 4.0
_BUSY_PATHS = 500
"""A cell on this many paths gets the heat map's darkest colour."""
_START_FRACTIONS = np.arange(PATHS) * 0.618 % 1
"""How far along its path each walker starts. Multiples of the golden ratio spread them evenly."""
_DRAW_OFFSETS = art.scattered_points(PATHS) * 0.7 + 0.15


class Traffic:
    """The paths that one pane has found so far, and their totals."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.visits = np.zeros(shape, np.int64)
        self.cells = np.empty((0, 2), np.int32)
        """The cells of all paths, end to end."""
        self.counts = np.empty(0, np.int64)
        """The number of cells in each path."""
        self.expanded = 0
        self.length = 0.0
        self.seconds = 0.0

    def add(self, found: Sequence[Path | None], seconds: float) -> None:
        """Add a batch of paths, which took `seconds` to find."""
        self.seconds += seconds
        if paths := [path for path in found if path]:
            cells = np.concatenate([path.cells for path in paths])
            counts = [len(path.cells) for path in paths]
            steps = np.hypot(*np.diff(cells, axis=0).T)
            steps_between_paths = steps[np.cumsum(counts)[:-1] - 1]
            self.length += steps.sum() - steps_between_paths.sum()
            self.expanded += sum(path.expanded for path in paths)
            np.add.at(self.visits, (cells[:, 1], cells[:, 0]), 1)
            self.cells = np.vstack([self.cells, cells])
            self.counts = np.append(self.counts, counts)

    def walker_positions(self, seconds: float) -> NDArray[np.float64]:
        """Return the position of a walker on each path at this time. A walker starts again when it arrives."""
        count = len(self.counts)
        last = self.counts - 1
        progress = (_START_FRACTIONS[:count] * last + seconds * _CELLS_PER_SECOND) % last.clip(1)
        whole, part = np.divmod(progress, 1)
        first = np.cumsum(self.counts) - self.counts
        here = first + whole.astype(np.int64)
        ahead = np.minimum(here + 1, first + last)
        return self.cells[here] + (self.cells[ahead] - self.cells[here]) * part[:, None] + _DRAW_OFFSETS[:count]


class GroupTool(MapTool):
    """Finds the same trips twice, side by side: each on its own, and all in one path group."""

    title = "Path groups"
    short_title = "Groups"
    icon = "\uf0c0"
    hint = "Alone, 1,000 paths hug one corner. Lower the penalty, narrow the pass or drag either camp."
    description = "Each path in a group makes its cells a little dearer for the next, so an army uses the whole gap."
    panes = ("Each on its own", "In a path group")
    legend = ((palette.SPARK, "A few paths"), ((130, 44, 128), f"{_BUSY_PATHS} or more"))

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.set_map(Terrain(maps.wide_gap()), {"start": (11, 6), "goal": (11, 37)})
        self.penalty = 0.03
        self.spread = 3
        self.paused = False
        self._elapsed_seconds = 0.0

    def _cells_around(self, centre: Cell, seed: int) -> list[list[int]]:
        """Return a random cell for each path, from the cells that are nearest to `centre`."""
        costs = self.terrain.grid.flow_field([centre]).costs
        near = np.argwhere(costs <= np.sort(costs[np.isfinite(costs)])[:_ENDPOINT_CELLS][-1])
        return np.random.default_rng(seed).choice(near[:, ::-1], PATHS).tolist()

    def solve(self) -> None:
        self._trips = list(
            zip(
                self._cells_around(self.endpoints["start"], 0),
                self._cells_around(self.endpoints["goal"], 1),
                strict=True,
            )
        )
        self._group = self.terrain.grid.path_group(self.penalty, self.spread)
        self.done = 0
        self.sides = [Traffic(self.terrain.kinds.shape) for _ in self.panes]

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        """Find some more paths.

        A group's paths depend on each other and cannot be batched, so they are spread over several frames.
        """
        super().advance(seconds)
        if not self.paused:
            self._elapsed_seconds += seconds
        deadline = time.perf_counter() + max(_FRAME_BUDGET_SECONDS, seconds / 2)
        while self.done < PATHS and time.perf_counter() < deadline:
            started = time.perf_counter()
            trips = self._trips[self.done : self.done + _PATHS_PER_BATCH]
            alone = self.terrain.grid.find_paths(trips, threads=1)
            between = time.perf_counter()
            self.sides[1].add([self._group.find_path(*trip) for trip in trips], time.perf_counter() - between)
            self.sides[0].add(alone, between - started)
            self.done += len(trips)
            self.version += 1
        self.notice = "" if len(self.sides[0].counts) else NO_PATH_NOTICE

    def stats(self) -> Table:
        sides = self.sides
        return [
            (f"{len(sides[0].counts):,} paths", "Alone", "Group"),
            ("Paths on the busiest cell", *(f"{side.visits.max():,}" for side in sides)),
            ("Cells used", *(f"{np.count_nonzero(side.visits):,}" for side in sides)),
            ("Mean length", *(f"{side.length / max(len(side.counts), 1):.1f}" for side in sides)),
            ("Expanded a path", *(f"{side.expanded / max(len(side.counts), 1):,.0f}" for side in sides)),
            ("Time", *(format_duration(side.seconds) for side in sides)),
        ]

    def controls(self) -> None:
        tip = "The share of its cost that each path adds to a cell."
        if penalty := widgets.slider("Penalty", self.penalty, (0.001, 0.5), "%.3f", tip, True):
            self.penalty = penalty
            self.needs_solve = True
        tip = "How wide a band a path makes dearer."
        if spread := widgets.slider("Spread", self.spread, (1, 9), "%.0f cells", tip):
            odd_spread = int(spread) // 2 * 2 + 1
            if odd_spread != self.spread:
                self.spread = odd_spread
                self.needs_solve = True

    def ground_overlay(self, pane: int) -> NDArray[np.uint32]:
        visits = self.sides[pane].visits
        load = visits * (PATHS / max(self.done, 1) / _BUSY_PATHS)
        opacity = np.where(visits > 0, (110 + 500 * load).clip(0, 230), 0)
        return art.tints(art.heat_colours(0.73 * load.clip(0, 1) ** 0.6), opacity)

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        return [
            art.crowd_sprites(
                atlas, self.sides[pane].walker_positions(self._elapsed_seconds), 0.7, 1, self._elapsed_seconds
            )
        ]
