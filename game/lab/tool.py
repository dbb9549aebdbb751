"""The base classes of the Lab's tools, and a few helpers that they share."""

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

NO_PATH_NOTICE = "No way through. Paint a gap with the first brush."
_GRAB_RADIUS_POINTS = 20


@dataclass
class Brush:
    """The cell kind that the pointer paints. All tools share one brush."""

    kind: int = SOLID[0]


def timed(job: Callable[[], _Result]) -> tuple[_Result, float]:
    """Run a job, and return its result and the seconds that it took."""
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def format_duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    decimals = 1 if seconds < 0.1 else 0
    return f"{seconds * 1e3:,.{decimals}f} ms"


def radio_buttons(options: Sequence[str], chosen: str, tips: Sequence[str]) -> str:
    """Show a row of buttons across the card with the chosen one highlighted, and return the new choice."""
    width = (imgui.get_content_region_avail().x - 4 * (len(options) - 1)) / len(options)
    for index, (option, tip) in enumerate(zip(options, tips, strict=True)):
        if index:
            imgui.same_line(0, 4)
        if widgets.button(option, tip, option == chosen, width):
            chosen = option
    return chosen


class Tool:
    """What the workbench asks of a tool. A subclass sets the texts and overrides the methods that it needs."""

    title: ClassVar[str]
    short_title: ClassVar[str]
    icon: ClassVar[str]
    hint: ClassVar[str]
    """One line that says what to try."""
    description: ClassVar[str]
    panes: ClassVar[tuple[str, ...]] = ("",)
    """The heading of each view of the world. A tool with no panes gets the whole area for `draw_chart`."""
    legend: ClassVar[tuple[tuple[Colour, str], ...]] = ()
    uses_brush: ClassVar[bool] = False

    terrain: Terrain | None = None
    size = (1, 1)
    """The width and height of the tool's world, in cells."""
    version = 0
    """Increase this whenever `ground_overlay` or `static_sprites` would return something new."""
    notice = ""
    """A warning to show over the map, if it is not empty."""

    def __init__(self, brush: Brush) -> None:
        self.brush = brush

    def advance(self, seconds: float) -> None:
        """Bring the results up to date, and let `seconds` pass."""

    def stats(self) -> Table:
        """Return the table of statistics. Its first row holds the headings."""
        raise NotImplementedError

    def controls(self) -> None:
        """Fill the card of options."""

    def draw_chart(self, pane: int, box: Box) -> None:
        """Draw with ImGui over a pane, or in place of all panes."""

    def ground_overlay(self, pane: int) -> NDArray[np.uint32] | None:
        """Return a tint for each cell [y, x] to mix into the ground, or None. This works on square grids only."""
        return None

    def static_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        """Return the sprites that change only with `version` or the camera."""
        return []

    def dynamic_sprites(self, atlas: Atlas, pane: int, zoom: float) -> list[Sprites]:
        """Return the sprites that are rebuilt in every frame."""
        return []

    def handle_near(self, point: Point, zoom: float) -> str | None:
        """Return the name of the handle that a press at this point would drag, if any."""
        distances = {name: float(np.linalg.norm(position - point)) for name, position in self.handles().items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] < max(0.9, _GRAB_RADIUS_POINTS / zoom) else None

    def handles(self) -> dict[str, Point]:
        """Return the position of everything that can be dragged, by name."""
        return {}

    def markers(self, atlas: Atlas, zoom: float) -> list[Sprites]:
        """Return the sprites of the handles."""
        return [part for name, position in self.handles().items() for part in art.marker(atlas, name, position, zoom)]

    def drag(self, handle: str, point: Point) -> None:
        """Called while the pointer drags a handle."""

    def stroke(self, start: Point, end: Point) -> None:
        """Called while the pointer moves with its button down and is not dragging a handle."""

    def play_or_pause(self) -> None:
        """Called when Space is pressed."""

    def close(self) -> None:
        """Called when the tool is about to be replaced, or the window is closing."""


class MapTool(Tool):
    """A tool on a map that can be painted, with endpoints such as a start and a goal that can be dragged."""

    uses_brush = True
    terrain: Terrain
    brush_radius = 0.75

    def set_map(self, terrain: Terrain, endpoints: dict[str, Cell]) -> None:
        """Use this map and these endpoints, and solve them in the next frame."""
        self.terrain = terrain
        self.size = terrain.size
        self.endpoints = endpoints
        self.needs_solve = True

    def solve(self) -> None:
        """Compute the results. This is called once in any frame in which `needs_solve` has been set."""
        raise NotImplementedError

    def advance(self, seconds: float) -> None:
        if self.needs_solve:
            self.needs_solve = False
            self.version += 1
            self.solve()

    def handles(self) -> dict[str, Point]:
        return {name: self.terrain.centre(cell) for name, cell in self.endpoints.items()}

    def drag(self, handle: str, point: Point) -> None:
        cell = self.terrain.cell_under(point)
        if cell != self.endpoints[handle] and self.terrain.is_walkable(cell):
            self.endpoints[handle] = cell
            self.needs_solve = True

    def cells_under_stroke(self, start: Point, end: Point) -> NDArray[np.bool_]:
        """Return a mask of the cells under a stroke. The endpoints are left out, so that they are never buried."""
        terrain = self.terrain
        first, last = (terrain.centre(terrain.cell_under(point)) for point in (start, end))
        covered = terrain.stroke(first, last, self.brush_radius)
        for x, y in self.endpoints.values():
            covered[y, x] = False
        return covered

    def stroke(self, start: Point, end: Point) -> None:
        if self.terrain.paint(self.cells_under_stroke(start, end), self.brush.kind):
            self.needs_solve = True
