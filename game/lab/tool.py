"""What the workbench asks of a tool, and the tools' common ground: a painted map with ends to drag."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code.palette import Colour
from game.lab import art
from game.lab.terrain import SOLID, Cell, Terrain
from game.render.atlas import Atlas
from game.render.camera import Box
from game.render.sprites import Sprites
from game.ui import widgets

Point = NDArray[np.float64]
Table = list[tuple[str, ...]]
_Result = TypeVar("_Result")

NO_WAY = "No way through. Paint a gap with the first brush."
_GRAB_POINTS = 20


@dataclass
class Brush:
    kind: int = SOLID[0]


def timed(job: Callable[[], _Result]) -> tuple[_Result, float]:
    """A job's result and its seconds."""
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f} ms"


def pick(options: Sequence[str], chosen: str, tips: Sequence[str]) -> str:
    """A row of buttons across the card, of which one is lit."""
    width = (imgui.get_content_region_avail().x - 4 * (len(options) - 1)) / len(options)
    for index, (option, tip) in enumerate(zip(options, tips, strict=True)):
        if index:
            imgui.same_line(0, 4)
        chosen = option if widgets.button(option, tip, option == chosen, width) else chosen
    return chosen


class Tool:
    title: ClassVar[str]
    short: ClassVar[str]
    icon: ClassVar[str]
    hint: ClassVar[str]
    """One line that says what to try."""
    about: ClassVar[str]
    panes: ClassVar[tuple[str, ...]] = ("",)
    """The heading of each view. A tool with none draws a `chart`."""
    legend: ClassVar[tuple[tuple[Colour, str], ...]] = ()
    paints: ClassVar[bool] = False

    terrain: Terrain | None = None
    size = (1, 1)
    """Of its world, in cells."""
    version = 0
    """Goes up whenever `wash` or `still` would give something new."""
    notice = ""

    def __init__(self, brush: Brush) -> None:
        self.brush = brush

    def advance(self, seconds: float) -> None:
        """Bring the answer up to date, and let time pass."""

    def answer(self) -> Table:
        """Rows of figures under a row of headings."""
        raise NotImplementedError

    def controls(self) -> None:
        """Fill the card of options."""

    def chart(self, pane: int, box: Box) -> None:
        """Draw with ImGui over a pane, or in place of all panes."""

    def wash(self, pane: int) -> NDArray[np.uint32] | None:
        """Tints [y, x] to mix into square ground."""
        return None

    def still(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        return []

    def moving(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        return []

    def handle_near(self, point: Point, zoom: float) -> str | None:
        """The name of what a press here would drag."""
        distances = {name: float(np.linalg.norm(place - point)) for name, place in self.handles().items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] < max(0.9, _GRAB_POINTS / zoom) else None

    def handles(self) -> dict[str, Point]:
        return {}

    def markers(self, atlas: Atlas, zoom: float) -> list[Sprites]:
        return [part for name, place in self.handles().items() for part in art.marker(atlas, name, place, zoom)]

    def drag(self, handle: str, point: Point) -> None:
        """The pointer holds a handle."""

    def stroke(self, start: Point, end: Point) -> None:
        """The pointer has moved with its button down, and holds nothing."""

    def play_or_pause(self) -> None:
        """Space was pressed."""

    def close(self) -> None:
        """The tool is about to be replaced."""


class MapTool(Tool):
    """It calls `solve` once in a frame in which the map, an end or an option has changed."""

    paints = True
    terrain: Terrain
    brush_radius = 0.75

    def stand_on(self, terrain: Terrain, ends: dict[str, Cell]) -> None:
        self.terrain, self.size, self.ends, self.stale = terrain, terrain.size, ends, True

    def solve(self) -> None:
        raise NotImplementedError

    def advance(self, seconds: float) -> None:
        if self.stale:
            self.stale = False
            self.version = self.version + 1
            self.solve()

    def handles(self) -> dict[str, Point]:
        return {name: self.terrain.centre(cell) for name, cell in self.ends.items()}

    def drag(self, handle: str, point: Point) -> None:
        cell = self.terrain.cell_under(point)
        if cell != self.ends[handle] and self.terrain.is_walkable(cell):
            self.ends[handle] = cell
            self.stale = True

    def covered(self, start: Point, end: Point) -> NDArray[np.bool_]:
        """The cells under a stroke, less the ends, which are never buried."""
        terrain = self.terrain
        first, last = (terrain.centre(terrain.cell_under(point)) for point in (start, end))
        covered = terrain.stroke(first, last, self.brush_radius)
        for x, y in self.ends.values():
            covered[y, x] = False
        return covered

    def stroke(self, start: Point, end: Point) -> None:
        self.stale |= self.terrain.paint(self.covered(start, end), self.brush.kind)
