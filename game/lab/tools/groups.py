"""A thousand paths through one gap, with and without a path group."""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from engine import Path
from game.lab import art, scenes
from game.lab.terrain import Cell, Terrain
from game.lab.tool import NO_WAY, Brush, MapTool, Table, duration
from game.render.atlas import Atlas
from game.render.sprites import Sprites
from game.ui import widgets

PATHS = 1000
_CAMP_CELLS = 100
_SLICE_PATHS = 10
_FRAME_BUDGET_SECONDS = 0.012
_CELLS_PER_SECOND = 4.0
_BUSY_PATHS = 500
_IDS = np.arange(PATHS)
_SEATS = np.stack([_IDS * 0.7549 % 1, _IDS * 0.5698 % 1], axis=1) * 0.7 + 0.15


class Traffic:
    """One side's paths so far."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.visits = np.zeros(shape, np.int64)
        self.cells = np.empty((0, 2), np.int32)
        self.counts = np.empty(0, np.int64)
        """All paths end to end, and how many cells each has."""
        self.expanded = 0
        self.length = 0.0
        self.seconds = 0.0

    def add(self, found: Sequence[Path | None], seconds: float) -> None:
        self.seconds += seconds
        if paths := [path for path in found if path]:
            cells = np.concatenate([path.cells for path in paths])
            counts = [len(path.cells) for path in paths]
            steps = np.hypot(*np.diff(cells, axis=0).T)
            self.length += steps.sum() - steps[np.cumsum(counts)[:-1] - 1].sum()
            self.expanded += sum(path.expanded for path in paths)
            np.add.at(self.visits, (cells[:, 1], cells[:, 0]), 1)
            self.cells = np.vstack([self.cells, cells])
            self.counts = np.append(self.counts, counts)

    def walkers(self, seconds: float) -> NDArray[np.float64]:
        """A place on each path. They set out again when they arrive."""
        count = len(self.counts)
        last = self.counts - 1
        whole, part = np.divmod((_IDS[:count] * 0.618 % 1 * last + seconds * _CELLS_PER_SECOND) % last.clip(1), 1)
        first = np.cumsum(self.counts) - self.counts
        here = first + whole.astype(np.int64)
        ahead = np.minimum(here + 1, first + last)
        return self.cells[here] + (self.cells[ahead] - self.cells[here]) * part[:, None] + _SEATS[:count]


class GroupTool(MapTool):
    title = "Path groups"
    short = "Groups"
    icon = "\uf0c0"
    hint = "Alone, 1,000 paths hug one corner. Lower the penalty, narrow the pass or drag either camp."
    about = "Each path in a group makes its cells a little dearer for the next, so an army uses the whole gap."
    panes = ("Each on its own", "In a path group")
    legend = ((palette.SPARK, "A few paths"), ((130, 44, 128), f"{_BUSY_PATHS} or more"))

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.stand_on(Terrain(scenes.wide_gap()), {"start": (11, 6), "goal": (11, 37)})
        self.penalty = 0.03
        self.spread = 3
        self.paused = False
        self._clock = 0.0

    def _camp(self, centre: Cell, seed: int) -> list[list[int]]:
        """A cell for each path, among the nearest to a centre."""
        costs = self.terrain.grid.flow_field([centre]).costs
        near = np.argwhere(costs <= np.sort(costs[np.isfinite(costs)])[:_CAMP_CELLS][-1])
        return np.random.default_rng(seed).choice(near[:, ::-1], PATHS).tolist()

    def solve(self) -> None:
        self._trips = list(zip(self._camp(self.ends["start"], 0), self._camp(self.ends["goal"], 1), strict=True))
        self._group = self.terrain.grid.path_group(self.penalty, self.spread)
        self.done = 0
        self.sides = [Traffic(self.terrain.kinds.shape) for _ in self.panes]

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        """A group's paths depend on each other and cannot be batched, so they are spread over frames."""
        super().advance(seconds)
        self._clock += seconds * (not self.paused)
        deadline = time.perf_counter() + max(_FRAME_BUDGET_SECONDS, seconds / 2)
        while self.done < PATHS and (started := time.perf_counter()) < deadline:
            trips = self._trips[self.done : self.done + _SLICE_PATHS]
            alone = self.terrain.grid.find_paths(trips, threads=1)
            between = time.perf_counter()
            self.sides[1].add([self._group.find_path(*trip) for trip in trips], time.perf_counter() - between)
            self.sides[0].add(alone, between - started)
            self.done = self.done + len(trips)
            self.version = self.version + 1
        self.notice = NO_WAY * (not len(self.sides[0].counts))

    def answer(self) -> Table:
        sides = self.sides
        return [
            (f"{len(sides[0].counts):,} paths", "Alone", "Group"),
            ("Paths on the busiest cell", *(f"{side.visits.max():,}" for side in sides)),
            ("Cells used", *(f"{np.count_nonzero(side.visits):,}" for side in sides)),
            ("Mean length", *(f"{side.length / max(len(side.counts), 1):.1f}" for side in sides)),
            ("Expanded a path", *(f"{side.expanded / max(len(side.counts), 1):,.0f}" for side in sides)),
            ("Time", *(duration(side.seconds) for side in sides)),
        ]

    def controls(self) -> None:
        tip = "The share of its cost that each path adds to a cell."
        if penalty := widgets.slider("Penalty", self.penalty, (0.001, 0.5), "%.3f", tip, True):
            self.penalty = penalty
            self.stale = True
        if spread := widgets.slider(
            "Spread", self.spread, (1, 9), "%.0f cells", "How wide a band a path makes dearer."
        ):
            odd = int(spread) // 2 * 2 + 1
            self.spread, self.stale = odd, self.stale or odd != self.spread

    def wash(self, pane: int) -> NDArray[np.uint32]:
        visits = self.sides[pane].visits
        shares = visits * (PATHS / max(self.done, 1) / _BUSY_PATHS)
        return art.tints(art.heat(0.73 * shares.clip(0, 1) ** 0.6), (visits > 0) * (110 + 500 * shares).clip(0, 230))

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        return [art.crowd(atlas, self.sides[pane].walkers(self._clock), 0.7, 1, self._clock)]
