"""The reservations tool. One crowd crosses a river by the shortest way, and its twin by booking the bridges."""

import numpy as np

from assets_code import effects, palette
from engine.crowd import Crowd
from game.lab import art, maps
from game.lab.crowd_tool import KINEMATIC, CrowdTool, rings
from game.lab.terrain import Cell, Kinds, walkable
from game.lab.tool import NO_PATH_NOTICE, MapTool, Table
from game.render.atlas import SOLID, Atlas
from game.render.sprites import Sprites, sprites
from game.ui import widgets

_RIVER_COLUMNS = np.s_[15:18]
_BRIDGE_ROWS = (6, 13, 20)
_START = np.array([5.0, 13.0])
_BRIDGE_UNITS_PER_S = 4.5
"""How many units one bridge lets through in a second."""
_FINISH_CELLS = 2.0
_RESTART_DELAY_SECONDS = 2.5
_BRIDGE_COLOURS = np.array([(86, 180, 233), (255, 140, 60), (200, 140, 255), (0, 158, 115), (255, 255, 255)])


class ReservationTool(CrowdTool):
    """Races two equal crowds over a river, with and without the reservation table."""

    title = "Reservations"
    short_title = "Reservations"
    icon = "\uf073"
    hint = "Watch which side is over first. Paint a new gap across the river, or close a bridge."
    description = (
        "Each unit books the bridge with the least travel plus wait, and queues until its slot. Times are simulated."
    )
    panes = ("By the shortest way", "With reservations")
    legend = ((palette.SPARK, "Waiting for its slot"), ((86, 180, 233), "A disc: the bridge booked"))
    speed = 3.0
    unit_size = 1.0
    count = 150

    def initial_map(self) -> tuple[Kinds, dict[str, Cell]]:
        return maps.river(_RIVER_COLUMNS, _BRIDGE_ROWS), {"goal": (28, 13)}

    def populate(self) -> None:
        """Start the race again with two new crowds on the same points."""
        points = self.random_open_points(self.count, _START, self.count)
        self._bridge_rows: list[int] = []
        self.crowds = Crowd(self.terrain.grid), Crowd(self.terrain.grid)
        self.arrival_seconds: tuple[list[float], ...] = [], []
        self._started_s = self.elapsed_seconds
        self.needs_solve = True
        for crowd in self.crowds:
            crowd.add(points, speed=self.speed)

    def solve(self) -> None:
        """Register any new gap in the river as a bridge, and send both crowds to the flag."""
        for row in np.flatnonzero(walkable(self.terrain.kinds[:, _RIVER_COLUMNS]).all(axis=1)).tolist():
            if row not in self._bridge_rows:
                self._bridge_rows.append(row)
                self.crowds[1].add_chokepoint((_RIVER_COLUMNS.start, row), units_per_s=_BRIDGE_UNITS_PER_S)
        for crowd in self.crowds:
            crowd.travel(np.isfinite(crowd.positions[:, 0]), self.endpoints["goal"])
        start = self.terrain.cell_under(self.random_open_points(1, _START, 1)[0])
        self.notice = "" if self.terrain.grid.find_path(start, self.endpoints["goal"]) else NO_PATH_NOTICE

    def step_crowd(self, seconds: float) -> None:
        """Move both crowds, remove the units that arrive, and start again a while after the last one."""
        elapsed_s = self.elapsed_seconds + seconds - self._started_s
        for crowd, times in zip(self.crowds, self.arrival_seconds, strict=True):
            crowd.kinematic = self.mode == KINEMATIC
            crowd.step(seconds)
            done = np.hypot(*(crowd.positions - self.goal_position).T) < _FINISH_CELLS
            if done.any():
                crowd.remove(done)
                times += [elapsed_s] * int(done.sum())
        if not any(map(len, self.crowds)) and elapsed_s > max(map(max, self.arrival_seconds)) + _RESTART_DELAY_SECONDS:
            self.populate()

    def stats(self) -> Table:
        sides = list(zip(self.crowds, self.arrival_seconds, strict=True))
        return [
            ("", "Shortest", "Reserved"),
            ("Arrived", *(f"{len(times)}" for times in self.arrival_seconds)),
            ("Mean time", *(f"{np.mean(times):.1f} s" if times else "–" for times in self.arrival_seconds)),
            ("Last one in", *("–" if len(crowd) else f"{times[-1]:.1f} s" for crowd, times in sides)),
            ("Waiting", *(f"{crowd.waiting.sum()}" for crowd in self.crowds)),
        ]

    def controls(self) -> None:
        self.mode_buttons()
        if count := widgets.slider("Crowd", self.count, (10, 300), "%.0f", "How many cross. It starts again."):
            self.count = round(count)
            self.populate()

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        """Return each bridge that can be booked, in its own colour."""
        rows = np.array(self._bridge_rows if pane else [], int)
        colours = art.tints(_BRIDGE_COLOURS[np.arange(len(rows)) % len(_BRIDGE_COLOURS)], 200)
        is_walkable = walkable(self.terrain.kinds)
        usable = is_walkable[rows, _RIVER_COLUMNS].all(axis=1)
        middle = (_RIVER_COLUMNS.start + _RIVER_COLUMNS.stop) / 2
        x = np.full(usable.sum(), middle)
        y = rows[usable] + 0.5
        return [sprites(SOLID, x, y, _RIVER_COLUMNS.stop - _RIVER_COLUMNS.start, 0.8, colours[usable])]

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        crowd = self.crowds[pane]
        booked = crowd.chokepoints >= 0
        colours = art.tints(_BRIDGE_COLOURS[crowd.chokepoints[booked] % len(_BRIDGE_COLOURS)])
        return [
            *MapTool.markers(self, atlas, zoom),
            art.sprites_at(atlas.frame(effects.disc_image), crowd.positions[booked], 1.05, colours),
            rings(atlas, crowd.positions[crowd.waiting], 0.62, palette.SPARK, 0.3),
            self.unit_sprites(atlas, crowd),
        ]
