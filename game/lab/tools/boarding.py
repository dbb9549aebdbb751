"""The boarders tool: units jump between moving platforms.

Two copies of the world get the same orders. In one the units take turns to plan, and in the other they all plan at
once.
"""

from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import effects, palette
from assets_code.palette import Colour
from engine import Boarders, Platforms
from game.lab import art
from game.lab.terrain import Cell
from game.lab.tool import Brush, Point, Table, Tool, format_duration, timed
from game.render.atlas import SOLID, Atlas
from game.render.camera import Box
from game.render.sprites import Sprites, sprites, tint
from game.ui import theme, widgets


class _Platform(NamedTuple):
    width: int
    height: int
    x: int
    y: int
    sway_x: float
    sway_y: float
    colour: Colour


BOARDERS = 300
_TICK_SECONDS = 1 / 60
_HISTORY_TICKS = 2400
_REST_SECONDS = 1.5
"""How long the boarders wait at the flag before it moves to the other side."""
_SWAY_RADIANS_PER_SECOND = 0.4
"""A jump is aimed as if its target kept its speed, so a brisker sway would make boarders miss."""
_SKY_COLOUR = palette.mix(palette.INFO, palette.WHITE, 0.25)
_CLOUDS = np.array([(6, 3, 5), (21, 19, 6), (30, 2.5, 4), (47, 19.5, 5), (56, 3, 6)], np.float64)
"""Each cloud's x, y and size."""
_DRAW_OFFSETS = art.scattered_points(BOARDERS) * 0.7 - 0.35
_PLATFORMS = (
    _Platform(13, 6, 1, 9, 0.0, 0.8, palette.TIMBER),
    _Platform(7, 3, 18, 6, 1.2, 2.0, palette.SOIL),
    _Platform(6, 3, 19, 15, -1.5, 0.8, palette.SOIL),
    _Platform(7, 4, 29, 10, 0.6, -3.0, palette.SOIL),
    _Platform(6, 3, 40, 5, -1.2, 1.5, palette.SOIL),
    _Platform(7, 3, 39, 15, 1.5, -1.0, palette.SOIL),
    _Platform(12, 6, 51, 9, 0.0, -1.2, palette.PAVING),
)
_SWAYS = np.array([(platform.sway_x, platform.sway_y) for platform in _PLATFORMS])
_HOME = (0, (3, 0))
_FORT = (len(_PLATFORMS) - 1, (8, 0))

PlatformTile = tuple[int, Cell]
"""A platform and one of its tiles."""


def _hull(width: int, height: int) -> NDArray[np.bool_]:
    """Return a mask of tiles that narrows towards the bottom, like a ship's hull."""
    y, x = np.indices((height, width))
    return np.minimum(x, width - 1 - x) >= y - height // 2 + 1


def _tile_frames(atlas: Atlas, colour: Colour) -> tuple[int, int]:
    """Return the frames of a platform's inner tiles and of its top row, where soil has grass."""
    return atlas.frame(art.block_image, colour, False), atlas.frame(art.block_image, colour, colour == palette.SOIL)


class BoardingWorld:
    """One copy of the world: its platforms, its boarders, and what their recent ticks cost."""

    def __init__(self, turns: int | None) -> None:
        """`turns` is how many boarders may plan in one tick, or None for all of them."""
        self.turns = turns
        self.platforms = Platforms(jump_speed=15, crawl_speed=5)
        for platform in _PLATFORMS:
            self.platforms.add(_hull(platform.width, platform.height), (platform.x, platform.y))
        start_tiles = np.random.default_rng(0).choice(np.asarray(self.platforms.tiles(0)), BOARDERS).tolist()
        self.boarders = Boarders(self.platforms, 0, start_tiles, _FORT)
        self.history = np.zeros((_HISTORY_TICKS, 3))
        """One row per tick, with the latest last: the plans made, the jumps evaluated and the seconds taken."""

    def tick(self, velocities: NDArray[np.float64]) -> None:
        """Move the platforms and the boarders on by one tick, and record what the boarders' step cost."""
        for platform, velocity in enumerate(velocities):
            self.platforms.steer(platform, velocity)
        self.platforms.step(_TICK_SECONDS)
        plans = self.boarders.plans
        evaluated = self.platforms.jumps_weighed
        seconds = timed(lambda: self.boarders.step(_TICK_SECONDS, self.turns))[1]
        self.history[:-1] = self.history[1:]
        self.history[-1] = self.boarders.plans - plans, self.platforms.jumps_weighed - evaluated, seconds


class BoardingTool(Tool):
    """Compares the worst tick when boarders take turns to plan with the worst when they all plan at once."""

    title = "Boarders"
    short_title = "Boarders"
    icon = "\uf21a"
    hint = "Drag the flag to send all 300 somewhere new, and compare the spikes. Click a tile to break it."
    description = (
        "Moving is cheap, and planning a jump is dear. By turns, the crossing takes longer, but no frame stalls."
    )
    panes = ("Taking turns", "All at once")
    legend = ((palette.BAD, "Plans in each tick of the last 40 s"),)
    size = (64, 22)

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self.worlds = [BoardingWorld(1), BoardingWorld(None)]
        self.paused = False
        self.goal: PlatformTile = _FORT
        self._origins = list(range(len(_PLATFORMS)))
        """For each piece, the platform that it broke from, whose colour and sway it keeps."""
        self._elapsed_seconds = 0.0
        self._pending_seconds = 0.0
        self._rested_seconds = 0.0
        self._list_tiles()

    def _list_tiles(self) -> None:
        platforms = self.worlds[0].platforms
        tiles = [np.asarray(platforms.tiles(platform)) for platform in range(len(platforms))]
        self.tiles = np.concatenate(tiles)
        self._tile_platforms = np.repeat(np.arange(len(platforms)), [len(platform_tiles) for platform_tiles in tiles])

    def tile_centres(self) -> NDArray[np.float64]:
        return self.worlds[0].platforms.positions[self._tile_platforms] + self.tiles + 0.5

    def _nearest(self, point: Point) -> tuple[PlatformTile, float]:
        """Return the tile that is nearest to a point, and its distance."""
        distances = np.abs(self.tile_centres() - point).max(axis=1)
        index = distances.argmin()
        x, y = self.tiles[index].tolist()
        return (int(self._tile_platforms[index]), (x, y)), distances[index]

    def _centre(self, tile: PlatformTile) -> Point:
        return self.worlds[0].platforms.positions[tile[0]] + tile[1] + 0.5

    def handles(self) -> dict[str, Point]:
        return {"goal": self._centre(self.goal)}

    def drag(self, handle: str, point: Point) -> None:
        tile, _ = self._nearest(point)
        if tile != self.goal:
            self.goal = tile
            self._rested_seconds = 0.0
            for world in self.worlds:
                world.boarders.send(*tile)

    def stroke(self, start: Point, end: Point) -> None:
        """Break the tile under the pointer, unless the flag is on it."""
        tile, distance = self._nearest(end)
        flag = self._centre(self.goal)
        if distance <= 0.5 and tile != self.goal:
            for world in self.worlds:
                pieces = world.platforms.break_tile(*tile)  # The platforms are the same in both, and so are the pieces.
            self._origins += [self._origins[tile[0]]] * len(pieces)
            self._list_tiles()
            self.goal = self._nearest(flag)[0]  # Its tile may now be part of a new piece.

    def play_or_pause(self) -> None:
        self.paused = not self.paused

    def advance(self, seconds: float) -> None:
        if not self.paused:
            self._pending_seconds += seconds
        ticks, self._pending_seconds = divmod(self._pending_seconds, _TICK_SECONDS)
        sways = _SWAYS[self._origins] * _SWAY_RADIANS_PER_SECOND
        for _ in range(int(ticks)):
            self._elapsed_seconds += _TICK_SECONDS
            for world in self.worlds:
                world.tick(sways * np.cos(self._elapsed_seconds * _SWAY_RADIANS_PER_SECOND))
        counts = np.array([self.count_arrived_and_fallen(world) for world in self.worlds])
        if (counts[:, 1] == BOARDERS).all():
            self.notice = "Every boarder has fallen. Press R to start again."
        elif (counts.sum(axis=1) == BOARDERS).all():
            self._rested_seconds += ticks * _TICK_SECONDS
        if self._rested_seconds > _REST_SECONDS:
            self.drag("goal", self._centre(_HOME if self._centre(self.goal)[0] > self.size[0] / 2 else _FORT))

    def count_arrived_and_fallen(self, world: BoardingWorld) -> tuple[int, int]:
        """Return how many boarders are at the flag, and how many have fallen out of sight."""
        positions = world.boarders.positions
        arrived = np.abs(positions - self._centre(self.goal)).max(axis=1) < 0.01
        return int(arrived.sum()), int((positions[:, 1] > self.size[1] + 10).sum())

    def stats(self) -> Table:
        worst = [world.history.max(axis=0) for world in self.worlds]
        counts = [self.count_arrived_and_fallen(world) for world in self.worlds]
        return [
            ("Worst tick in 40 s", "By turns", "At once"),
            ("Plans", *(f"{plans:,.0f}" for plans, _, _ in worst)),
            ("Jumps weighed", *(f"{evaluated:,.0f}" for _, evaluated, _ in worst)),
            ("Time", *(format_duration(seconds) for _, _, seconds in worst)),
            ("Now at the flag", *(str(arrived) for arrived, _ in counts)),
            ("Fallen", *(str(fallen) for _, fallen in counts)),
        ]

    def controls(self) -> None:
        world = self.worlds[0]
        tip = "How many boarders may plan in one tick, when they take turns."
        if turns := widgets.slider("Turns", world.turns or 1, (1, 30), "%.0f a tick", tip, True):
            world.turns = round(turns)
        _, self.paused = imgui.checkbox("Pause (Space)", self.paused)

    def draw_chart(self, pane: int, box: Box) -> None:
        """Draw the histogram of plans per tick. It goes in the pane's heading, where it hides nothing."""
        width = min(box.width - 130, 480)
        plans = self.worlds[pane].history[:, 0]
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

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        x, y, span = _CLOUDS.T
        return [
            sprites(
                SOLID, self.size[0] / 2, self.size[1] / 2, 8000 / zoom + 2 * self.size[0], colour=tint(_SKY_COLOUR)
            ),
            sprites(atlas.frame(effects.dust_image), x, y, 1.5 * span, 0.6 * span, tint(palette.WHITE, 0.6)),
        ]

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        frames_by_platform = np.array([_tile_frames(atlas, platform.colour) for platform in _PLATFORMS])
        is_top_row = (self.tiles[:, 1] == 0).astype(int)
        frames = frames_by_platform[np.array(self._origins)[self._tile_platforms], is_top_row]
        positions = self.worlds[pane].boarders.positions + _DRAW_OFFSETS
        return [art.sprites_at(frames, self.tile_centres(), 1.02), art.crowd_sprites(atlas, positions, 1.1)]
