"""The same crowd crosses a river twice, side by side: by the shortest way, and by the reservation table."""

import numpy as np

from assets_code import effects, palette
from engine.crowd import Crowd
from game.lab import art, scenes
from game.lab.crowd_tool import MODES, CrowdTool, rings
from game.lab.terrain import Cell, Kinds, walkable
from game.lab.tool import NO_WAY, MapTool, Table
from game.render.atlas import SOLID, Atlas
from game.render.sprites import Sprites, sprites
from game.ui import widgets

_RIVER = np.s_[15:18]
_BRIDGES = (6, 13, 20)
_CAMP = np.array([5.0, 13.0])
_UNITS_PER_S = 6.0
_FINISH_CELLS = 2.0
_REST_S = 2.5
_COLOURS = np.array([(86, 180, 233), (255, 140, 60), (200, 140, 255), (0, 158, 115), (255, 255, 255)])


class ReservationTool(CrowdTool):
    title = "Reservations"
    short = "Reservations"
    icon = "\uf073"
    hint = "Watch which side is over first. Paint a new gap across the river, or close a bridge."
    about = (
        "Each unit books the bridge with the least travel plus wait, and queues until its slot. Times are simulated."
    )
    panes = ("By the shortest way", "With reservations")
    legend = ((palette.SPARK, "Waiting for its slot"), ((86, 180, 233), "A disc: the bridge booked"))
    speed = 3.0
    unit_size = 1.0
    count = 150

    def scene(self) -> tuple[Kinds, dict[str, Cell]]:
        return scenes.river(_RIVER, _BRIDGES), {"goal": (28, 13)}

    def populate(self) -> None:
        points = self.free_points(self.count, _CAMP, self.count)
        self._rows = list[int]()
        self.crowds = Crowd(self.terrain.grid), Crowd(self.terrain.grid)
        self.times: tuple[list[float], ...] = [], []
        self._started_s = self.clock
        self.stale = True
        for crowd in self.crowds:
            crowd.add(points, speed=self.speed)

    def solve(self) -> None:
        for row in np.flatnonzero(walkable(self.terrain.kinds[:, _RIVER]).all(axis=1)).tolist():
            if row not in self._rows:
                self._rows.append(row)
                self.crowds[1].add_chokepoint((_RIVER.start, row), units_per_s=_UNITS_PER_S)
        for crowd in self.crowds:
            crowd.travel(np.isfinite(crowd.positions[:, 0]), self.ends["goal"])
        camp = self.terrain.cell_under(self.free_points(1, _CAMP, 1)[0])
        self.notice = "" if self.terrain.grid.find_path(camp, self.ends["goal"]) else NO_WAY

    def run(self, seconds: float) -> None:
        elapsed_s = self.clock + seconds - self._started_s
        for crowd, times in zip(self.crowds, self.times, strict=True):
            crowd.kinematic = self.mode == MODES[1]
            crowd.step(seconds)
            if (done := np.hypot(*(crowd.positions - self.flag).T) < _FINISH_CELLS).any():
                crowd.remove(done)
                times += [elapsed_s] * int(done.sum())
        if not any(map(len, self.crowds)) and elapsed_s > max(map(max, self.times)) + _REST_S:
            self.populate()

    def answer(self) -> Table:
        sides = list(zip(self.crowds, self.times, strict=True))
        return [
            ("", "Shortest", "Reserved"),
            ("Arrived", *(f"{len(times)}" for times in self.times)),
            ("Mean time", *(f"{np.mean(times):.1f} s" if times else "–" for times in self.times)),
            ("Last one in", *("–" if len(crowd) else f"{times[-1]:.1f} s" for crowd, times in sides)),
            ("Waiting", *(f"{crowd.waiting.sum()}" for crowd in self.crowds)),
        ]

    def controls(self) -> None:
        self.pick_mode()
        if count := widgets.slider("Crowd", self.count, (10, 300), "%.0f", "How many cross. It starts again."):
            self.count = round(count)
            self.populate()

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        """Each bridge that can be booked, in its own colour."""
        rows = np.array(self._rows if pane else [], int)
        colours = art.tints(_COLOURS[np.arange(len(rows)) % len(_COLOURS)], 200)
        standing = walkable(self.terrain.kinds)
        usable = standing[rows, _RIVER].all(axis=1)
        middle = (_RIVER.start + _RIVER.stop) / 2
        x, y = np.full(usable.sum(), middle), rows[usable] + 0.5
        return [sprites(SOLID, x, y, _RIVER.stop - _RIVER.start, 0.8, colours[usable])]

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        crowd = self.crowds[pane]
        booked = crowd.chokepoints >= 0
        colours = art.tints(_COLOURS[crowd.chokepoints[booked] % len(_COLOURS)])
        return [
            *MapTool.markers(self, atlas, zoom),
            art.placed(atlas.frame(effects.disc_image), crowd.positions[booked], 1.05, colours),
            rings(atlas, crowd.positions[crowd.waiting], 0.62, palette.SPARK, 0.3),
            self.figurines(atlas, crowd),
        ]
