"""The tools: what a press, a drag and a release on the map do."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from engine.grid.kinds import BREAKABLE, DEFAULT, CellKind
from engine.scenario import Scenario, ScenarioError, editing
from engine.scenario.editing import Cell
from game.operating_systems import key_names
from game.sandbox.session import Session
from game.ui import icons


@dataclass(frozen=True)
class Tool:
    """One button of the toolbar."""

    name: str
    icon: str
    tip: str
    paints: bool = False
    """Whether it works by stroke, line or rectangle."""


DROP = Tool("Units", icons.UNITS, "Click or drag to drop units into both panels")
FOLLOW = Tool("Follow", icons.FOLLOW, "Click a unit to follow it in the debug view")
WALL = Tool("Walls", icons.WALL, "Paint walls", paints=True)
TERRAIN = Tool("Terrain", icons.TERRAIN, "Paint terrain", paints=True)
BUILD = Tool("Buildings", icons.BUILDING, "Click to place a building")
SPAWN = Tool("Spawns", icons.FLAG, "Click to add or remove a spawn point")
ERASE = Tool("Erase", icons.ERASER, "Clear cells of everything", paints=True)
HEALTH = Tool(
    "Hit points", icons.HEART, "Click a wall or a building to change its hit points, or make a building optional"
)
SELECT = Tool("Copy", icons.SELECT, "Drag over a region to copy it, then paste it")
LIVE = Tool("Live", icons.LIVE, "Add or remove walls while the battle runs, and watch the planners react", paints=True)
TOOLS = (DROP, FOLLOW, WALL, TERRAIN, BUILD, SPAWN, ERASE, HEALTH, SELECT, LIVE)

STROKE = "Stroke"
LINE = "Line"
OUTLINE = "Rectangle"
FILLED = "Filled rectangle"
SHAPES = {STROKE: icons.BRUSH, LINE: icons.LINE, OUTLINE: icons.BOX, FILLED: icons.FILLED}
"""A click picks a unit within this distance."""


def wall_kinds(scenario: Scenario) -> list[CellKind]:
    return [kind for kind in scenario.kinds().values() if kind.access == BREAKABLE]


def terrain_kinds(scenario: Scenario) -> list[CellKind]:
    return [kind for kind in scenario.kinds().values() if kind.access != BREAKABLE]


class Tools:
    """The chosen tool, its options, and the drag in progress. Both panels share one of these."""

    def __init__(self, session: Session, notify: Callable[[str], None]) -> None:
        self._session = session
        self._notify = notify
        self.tool = DROP
        self.shape = STROKE
        self.unit_type = "balanced"
        self.building_type = "tower"
        self.places_optional = False
        self.wants_new_type = False
        """Whether the player has asked to add a type, until its dialog has been opened."""
        self.count = 1
        self.wall = wall_kinds(session.scenario)[1].letter
        self.terrain = terrain_kinds(session.scenario)[1].letter
        self.live_removes = False
        self.shows_danger = False
        """Whether the debug view's heat map is of danger, where the map has defences."""
        self.followed: int | None = None
        self.hp_dialog_cell: Cell | None = None
        """A wall or building that was clicked with the hit-point tool, until its dialog has been opened."""
        self.selection: tuple[Cell, Cell] | None = None
        self.clipboard: Scenario | None = None
        self.pasting = False
        self.drag_start: Cell | None = None
        """Where the drag in progress began."""
        self._last_cell: Cell = (0, 0)

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.drag_start = None
        self.pasting = False
        self.selection = None

    def reset_invalid_choices(self) -> None:
        """Reset any choice of type or terrain that the open map does not define."""
        scenario = self._session.scenario
        if self.unit_type not in scenario.unit_types:
            self.unit_type = next(iter(scenario.unit_types))
        if self.building_type not in scenario.building_types:
            self.building_type = next(iter(scenario.building_types))
        if self.tool is TERRAIN and self.terrain not in scenario.kinds():
            self.terrain = DEFAULT.letter

    @contextlib.contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """If an edit inside this is refused, show the reason as a notice. The scenario stays as it was."""
        try:
            yield
        except ScenarioError as error:
            self._notify(str(error))

    def corner_for(self, cell: Cell) -> Cell:
        """The top-left cell of the building or the pasted region that is centred on the pointer."""
        if self.pasting and self.clipboard:
            width, height = self.clipboard.width, self.clipboard.height
        else:
            width = self._session.scenario.building_types[self.building_type].size
            height = width
        return cell[0] - (width - 1) // 2, cell[1] - (height - 1) // 2

    def shape_cells(self, start: Cell, end: Cell) -> list[Cell]:
        """Return the cells that the chosen shape covers in a drag from `start` to `end`."""
        if self.shape in (STROKE, LINE):
            return editing.line(start, end)
        return editing.rectangle(start, end, filled=self.shape == FILLED)

    def press(self, cell: Cell) -> None:
        """Use the chosen tool on the cell where the button went down."""
        session = self._session
        tool = self.tool
        clipboard = self.clipboard
        self.drag_start = cell
        self._last_cell = cell
        if self.pasting and clipboard:
            session.edit(lambda scenario: editing.paste(scenario, clipboard, *self.corner_for(cell)))
            self.drag_start = None
        elif tool is DROP:
            if not session.drop(self.unit_type, [cell], self.count):
                self._notify("Units land on open ground.")
        elif tool is BUILD:
            self._build(self.corner_for(cell))
        elif tool is SPAWN:
            if not session.edit(lambda scenario: editing.toggle_spawn(scenario, *cell)):
                self._notify("A spawn point needs open ground.")
        elif tool is HEALTH:
            self.hp_dialog_cell = cell
            self.drag_start = None
        elif tool is SELECT:
            self.selection = (cell, cell)
        elif tool.paints and self.shape == STROKE:
            self._paint([cell])

    def drag(self, cell: Cell) -> None:
        """Use the chosen tool on the cells that the pointer has crossed since the last call."""
        if self.drag_start is None or cell == self._last_cell:
            return
        crossed = editing.line(self._last_cell, cell)[1:]
        self._last_cell = cell
        if self.tool is DROP:
            self._session.drop(self.unit_type, crossed, self.count)
        elif self.tool is SELECT:
            self.selection = (self.drag_start, cell)
        elif self.tool.paints and self.shape == STROKE:
            self._paint(crossed)

    def release(self) -> None:
        """End the drag. A line or rectangle is painted now."""
        anchor = self.drag_start
        self.drag_start = None
        if anchor and self.tool.paints and self.shape != STROKE:
            self._paint(self.shape_cells(anchor, self._last_cell))

    def _build(self, corner: Cell) -> None:
        is_first = not self._session.scenario.buildings
        required = not self.places_optional
        if not self._session.edit(lambda old: editing.place_building(old, self.building_type, *corner, required)):
            self._notify("A building needs open ground under all of it.")
        elif is_first and not required:
            self._notify("A battle needs a required building, so this first one is not optional.")

    def _erase(self, cells: list[Cell]) -> None:
        optional = {(building.x, building.y) for building in self._session.scenario.buildings if not building.required}
        self._session.edit(lambda scenario: editing.erase(scenario, cells))
        if any((first.x, first.y) in optional and first.required for first in self._session.scenario.buildings[:1]):
            self._notify("A battle needs a required building, so an optional one has become required.")

    def _paint(self, cells: list[Cell]) -> None:
        session = self._session
        if self.tool is LIVE:
            if not session.paint_live(cells, None if self.live_removes else self.wall) and session.timeline.finished:
                self._notify("The battle is over. Reset it or scrub back to use the live brush.")
        elif self.tool is ERASE:
            self._erase(cells)
        else:
            letter = self.wall if self.tool is WALL else self.terrain
            session.edit(lambda scenario: editing.paint(scenario, cells, letter))

    def copy(self) -> None:
        """Copy the selected region to the clipboard."""
        if self.selection is None:
            self.choose(SELECT)
            self._notify("Drag over a region first.")
            return
        self.clipboard = editing.copy_region(
            self._session.document.draft.with_drops_in_opening_wave().scenario, *self.selection
        )
        self._notify(key_names(f"Copied {self.clipboard.width} × {self.clipboard.height} cells. Paste with Ctrl+V."))

    def paste(self) -> None:
        """Start pasting. Each click then puts the copied region down."""
        self.choose(SELECT)
        self.pasting = self.clipboard is not None
        self._notify("Click to paste. Esc stops." if self.pasting else "Copy a region first.")

    def add_at_spawns(self) -> None:
        """Drop the chosen units at every spawn point."""
        cells = [(spawn.x, spawn.y) for spawn in self._session.scenario.spawns]
        with self.reporting_errors():
            if not self._session.drop(self.unit_type, cells, self.count):
                self._notify("There is no open spawn point. Place one with the Spawns tool.")
