"""Boarders on moving platforms. Two skies get the same orders, and in one they plan by turns."""

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import effects, palette
from engine import Boarders, Platforms
from game.lab import art
from game.lab.terrain import Cell
from game.lab.tool import Brush, Point, Table, Tool, duration, timed
from game.render.atlas import SOLID, Atlas
from game.render.camera import Box
from game.render.sprites import Sprites, sprites, tint
from game.ui import theme, widgets

BOARDERS = 300
_TICK_SECONDS = 1 / 60
_HISTORY_TICKS = 2400
_REST_SECONDS = 1.5
_SWAY_RADIANS_PER_SECOND = 0.4
"""A jump is aimed as if its target kept its speed, so a brisker sway would make boarders miss."""
_SKY = palette.mix(palette.INFO, palette.WHITE, 0.25)
_CLOUDS = np.array([(6, 3, 5), (21, 19, 6), (30, 2.5, 4), (47, 19.5, 5), (56, 3, 6)], np.float64)
_SEATS = np.stack([np.arange(BOARDERS) * 0.7549 % 1, np.arange(BOARDERS) * 0.5698 % 1], axis=1) * 0.7 - 0.35
_PLATFORMS = (
    # width, height, x, y, sway across, sway down, colour
    (13, 6, 1, 9, 0.0, 0.8, palette.TIMBER),
    (7, 3, 18, 6, 1.2, 2.0, palette.SOIL),
    (6, 3, 19, 15, -1.5, 0.8, palette.SOIL),
    (7, 4, 29, 10, 0.6, -3.0, palette.SOIL),
    (6, 3, 40, 5, -1.2, 1.5, palette.SOIL),
    (7, 3, 39, 15, 1.5, -1.0, palette.SOIL),
    (12, 6, 51, 9, 0.0, -1.2, palette.PAVING),
)
_HOME = (0, (3, 0))
_FORT = (len(_PLATFORMS) - 1, (8, 0))

Place = tuple[int, Cell]
"""A platform and one of its tiles."""


def _hull(width: int, height: int) -> NDArray[np.bool_]:
    y, x = np.indices((height, width))
    return np.minimum(x, width - 1 - x) >= y - height // 2 + 1


class Raid:
    """One sky, its boarders, and what their last ticks cost."""

    def __init__(self, turns: int | None) -> None:
        self.turns = turns
        self.sky = Platforms(jump_speed=15, crawl_speed=5)
        for width, height, x, y, *_ in _PLATFORMS:
            self.sky.add(_hull(width, height), (x, y))
        homes = np.random.default_rng(0).choice(np.asarray(self.sky.tiles(0)), BOARDERS).tolist()
        self.crew = Boarders(self.sky, 0, homes, _FORT)
        self.history = np.zeros((_HISTORY_TICKS, 3))
        """A row a tick, the latest last: plans, jumps weighed and seconds."""

    def tick(self, velocities: NDArray[np.float64]) -> None:
        for platform, velocity in enumerate(velocities):
            self.sky.steer(platform, velocity)
        self.sky.step(_TICK_SECONDS)
        plans = self.crew.plans
        weighed = self.sky.jumps_weighed
        seconds = timed(lambda: self.crew.step(_TICK_SECONDS, self.turns))[1]
        self.history[:-1] = self.history[1:]
        self.history[-1] = self.crew.plans - plans, self.sky.jumps_weighed - weighed, seconds


class BoardingTool(Tool):
    title = "Boarders"
    short = "Boarders"
    icon = "\uf21a"
    hint = "Drag the flag to send all 300 somewhere new, and compare the spikes. Click a tile to break it."
    about = "Moving is cheap, and planning a jump is dear. By turns, the crossing takes longer, but no frame stalls."
    panes = ("Taking turns", "All at once")
    legend = ((palette.BAD, "Plans in each tick of the last 40 s"),)
    size = (64, 22)

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.raids = [Raid(1), Raid(None)]
        self.paused = False
        self.goal: Place = _FORT
        self._origins = list(range(len(_PLATFORMS)))
        """For each piece, the platform that it broke from, whose colour and sway it keeps."""
        self._clock = self._owed = self._rested = 0.0
        self._list_tiles()

    def _list_tiles(self) -> None:
        sky = self.raids[0].sky
        tiles = [np.asarray(sky.tiles(platform)) for platform in range(len(sky))]
        self.tiles, self._owners = np.concatenate(tiles), np.repeat(np.arange(len(sky)), [len(t) for t in tiles])

    def tile_centres(self) -> NDArray[np.float64]:
        return self.raids[0].sky.positions[self._owners] + self.tiles + 0.5

    def _nearest(self, point: Point) -> tuple[Place, float]:
        gaps = np.abs(self.tile_centres() - point).max(axis=1)
        index = gaps.argmin()
        return (int(self._owners[index]), (int(self.tiles[index, 0]), int(self.tiles[index, 1]))), gaps[index]

    def _centre(self, place: Place) -> Point:
        return self.raids[0].sky.positions[place[0]] + place[1] + 0.5

    def handles(self) -> dict[str, Point]:
        return {"goal": self._centre(self.goal)}

    def drag(self, handle: str, point: Point) -> None:
        if (place := self._nearest(point)[0]) != self.goal:
            self.goal = place
            self._rested = 0.0
            for raid in self.raids:
                raid.crew.send(*place)

    def stroke(self, start: Point, end: Point) -> None:
        place, gap = self._nearest(end)
        flag = self._centre(self.goal)
        if gap <= 0.5 and place != self.goal:
            pieces, _ = (raid.sky.break_tile(*place) for raid in self.raids)
            self._origins += [self._origins[place[0]]] * len(pieces)
            self._list_tiles()
            self.goal = self._nearest(flag)[0]  # Its tile may now be part of a new piece.

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        ticks, self._owed = divmod(self._owed + seconds * (not self.paused), _TICK_SECONDS)
        origins = np.array(self._origins)
        sways = np.array([platform[4:6] for platform in _PLATFORMS])[origins] * _SWAY_RADIANS_PER_SECOND
        for _ in range(int(ticks)):
            self._clock += _TICK_SECONDS
            for raid in self.raids:
                raid.tick(sways * np.cos(self._clock * _SWAY_RADIANS_PER_SECOND))
        tallies = np.array([self.tally(raid) for raid in self.raids])
        if (tallies[:, 1] == BOARDERS).all():
            self.notice = "Every boarder has fallen. Press R to start again."
        elif (tallies.sum(axis=1) == BOARDERS).all():
            self._rested += ticks * _TICK_SECONDS
        if self._rested > _REST_SECONDS:
            self.drag("goal", self._centre(_HOME if self._centre(self.goal)[0] > self.size[0] / 2 else _FORT))

    def tally(self, raid: Raid) -> tuple[int, int]:
        """How many are at the flag, and how many have fallen out of sight."""
        places = raid.crew.positions
        there = np.abs(places - self._centre(self.goal)).max(axis=1) < 0.01
        return int(there.sum()), int((places[:, 1] > self.size[1] + 10).sum())

    def answer(self) -> Table:
        worst = [raid.history.max(axis=0) for raid in self.raids]
        tallies = [self.tally(raid) for raid in self.raids]
        return [
            ("Worst tick in 40 s", "By turns", "At once"),
            ("Plans", *(f"{plans:,.0f}" for plans, _, _ in worst)),
            ("Jumps weighed", *(f"{weighed:,.0f}" for _, weighed, _ in worst)),
            ("Time", *(duration(seconds) for _, _, seconds in worst)),
            ("Now at the flag", *(str(there) for there, _ in tallies)),
            ("Fallen", *(str(fallen) for _, fallen in tallies)),
        ]

    def controls(self) -> None:
        raid = self.raids[0]
        tip = "How many boarders may plan in one tick, when they take turns."
        if turns := widgets.slider("Turns", raid.turns or 1, (1, 30), "%.0f a tick", tip, True):
            raid.turns = round(turns)
        _, self.paused = imgui.checkbox("Pause (Space)", self.paused)

    def chart(self, pane: int, box: Box) -> None:
        """In the heading, where it hides nothing."""
        width = min(box.width - 130, 480)
        plans = self.raids[pane].history[:, 0]
        imgui.set_cursor_screen_pos((box.right - width - 8, box.top - 26))
        imgui.push_style_color(imgui.Col_.plot_histogram, theme.vector(palette.BAD))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (3, 1))
        bars = np.sqrt(plans.reshape(100, -1).max(axis=1), dtype=np.float32)
        imgui.begin_disabled()
        imgui.push_style_var(imgui.StyleVar_.alpha, 1.0)
        imgui.plot_histogram(f"##plans {pane}", bars, scale_min=0, scale_max=BOARDERS**0.5, graph_size=(width, 24))
        imgui.pop_style_var()
        imgui.end_disabled()
        imgui.pop_style_var()
        imgui.pop_style_color()

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        x, y, span = _CLOUDS.T
        return [
            sprites(SOLID, self.size[0] / 2, self.size[1] / 2, 8000 / zoom + 2 * self.size[0], colour=tint(_SKY)),
            sprites(atlas.frame(effects.dust_image), x, y, 1.5 * span, 0.6 * span, tint(palette.WHITE, 0.6)),
        ]

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        frames = np.array(
            [
                [atlas.frame(art.block_image, colour, top and colour == palette.SOIL) for top in (False, True)]
                for *_, colour in _PLATFORMS
            ]
        )[np.array(self._origins)[self._owners], (self.tiles[:, 1] == 0).astype(int)]
        crew = self.raids[pane].crew.positions + _SEATS
        return [art.placed(frames, self.tile_centres(), 1.02), art.crowd(atlas, crew, 1.1)]
