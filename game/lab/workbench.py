"""Lays the Lab out: the row of tools, the open tool's panes, and its cards."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui

from assets_code import palette
from engine.grid.kinds import PASSABLE
from game.lab import art
from game.lab.pane import HEADING_HEIGHT, Pane
from game.lab.terrain import BRUSHES, KINDS
from game.lab.tool import Brush, Tool, timed
from game.lab.tools.astar import AStarTool
from game.lab.tools.benchmark import BenchmarkTool
from game.lab.tools.boarding import BoardingTool
from game.lab.tools.corners import CornerTool
from game.lab.tools.crowds import FollowTool, FormationTool, HashTool, SeparationTool
from game.lab.tools.flow import FlowTool, HexFlowTool
from game.lab.tools.groups import GroupTool
from game.lab.tools.hpa import HpaTool
from game.lab.tools.reservations import ReservationTool
from game.lab.tools.steering import ArriveTool, EvadeTool, FeelerTool, FleeTool, PursueTool, SeekTool, WanderTool
from game.render.camera import Box, Camera
from game.tab import Host
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

SHELVES: dict[str, tuple[type[Tool], ...]] = {
    "Paths": (AStarTool, HpaTool, FlowTool, HexFlowTool, GroupTool, CornerTool, BoardingTool, BenchmarkTool),
    "Steering": (SeekTool, FleeTool, ArriveTool, PursueTool, EvadeTool, WanderTool, FeelerTool),
    "Crowds": (SeparationTool, FollowTool, FormationTool, HashTool, ReservationTool),
}
"""One row of tools shows at a time."""
TOOLS = tuple(kind for shelf in SHELVES.values() for kind in shelf)
_GAP = 10
_HINT_HEIGHT = 28
_CARD_WIDTH = 340
_CARD_HEIGHT = 148
_LEAST_WIDE = 1000
_LONGEST_STEP_SECONDS = 0.05


class _Station(NamedTuple):
    tool: Tool
    camera: Camera
    panes: list[Pane]


def _in_each_row(index: int) -> str:
    return ", ".join(kinds[index].short for kinds in SHELVES.values() if index < len(kinds))


class Workbench:
    """A tool is built when it is first chosen, and keeps its state while another is open."""

    title = "Lab"
    moving_area = None

    def __init__(self, host: Host) -> None:
        self._host = host
        self._pictures = Pictures(host.stage.ctx)
        self.brush = Brush()
        self._stations: dict[type[Tool], _Station] = {}
        self._last_on = {name: kinds[0] for name, kinds in SHELVES.items()}
        self.choose(TOOLS[0])
        self.shortcuts = self._shortcuts()

    @property
    def caption(self) -> str:
        return f"{self.title}: {self.tool.title}"

    def choose(self, kind: type[Tool]) -> None:
        if kind not in self._stations:
            tool = kind(self.brush)
            camera = Camera()
            tool.advance(0.0)
            panes = [Pane(self._host.stage, tool, index, camera) for index in range(len(kind.panes))]
            self._stations[kind] = _Station(tool, camera, panes)
        self.tool, self.camera, self.panes = self._stations[kind]
        self.shelf = next(name for name, kinds in SHELVES.items() if kind in kinds)
        self._last_on[self.shelf] = kind

    def _choose_in_row(self, index: int) -> None:
        for kind in SHELVES[self.shelf][index : index + 1]:
            self.choose(kind)

    def _next_shelf(self) -> None:
        names = list(SHELVES)
        self.choose(self._last_on[names[(names.index(self.shelf) + 1) % len(names)]])

    def reset(self) -> None:
        self._stations.pop(type(self.tool)).tool.close()
        self.choose(type(self.tool))

    def _shortcuts(self) -> list[Shortcut]:
        return [
            *(
                Shortcut("Tools", str(index + 1), _in_each_row(index), functools.partial(self._choose_in_row, index))
                for index in range(max(map(len, SHELVES.values())))
            ),
            Shortcut("Tools", "S", f"The next shelf: {', '.join(SHELVES)}", self._next_shelf),
            Shortcut("Lab", "Click, drag", "Paint, shoot, or move the start or a goal"),
            Shortcut("Lab", "Space", "Play or pause", lambda: self.tool.play_or_pause()),
            Shortcut("Lab", "R", "Back to the opening scene", self.reset),
            Shortcut("Lab", "Right drag", "Pan"),
            Shortcut("Lab", "Wheel", "Zoom"),
            Shortcut("Lab", "F", "Fit the map", lambda: self.camera.fit()),
        ]

    def top_bar(self, width: float) -> None:
        """The brushes."""
        if not self.tool.paints:
            return
        imgui.set_cursor_screen_pos((widgets.cursor()[0] + 10, widgets.cursor()[1]))
        for index in BRUSHES:
            kind = KINDS[index]
            picture = self._pictures.of(art.kind_image, index)
            price = f"costs {kind.cost:g}" if kind.access == PASSABLE else "blocks"
            words = f"{kind.name} ×{kind.cost:g}" if kind.access == PASSABLE else kind.name
            tip = f"Paint {kind.name}, which {price}"
            lit = index == self.brush.kind
            if widgets.picture_button(picture, f"brush {index}", tip, lit, words * (width >= 700)):
                self.brush.kind = index
            imgui.same_line(0, 4)

    def interface(self, box: Box) -> None:
        wide = box.width >= _LEAST_WIDE
        self._tool_row(box, named=box.width >= 1360)
        top = box.top + theme.CONTROL_HEIGHT + _HINT_HEIGHT + 4
        imgui.set_cursor_screen_pos((box.left + 2, top - _HINT_HEIGHT + 4))
        widgets.text(f"{icons.DEBUG}  {self.tool.hint}", palette.WARNING)
        room = Box(box.left, top, box.width, box.bottom - top)
        if wide:
            self._views(room._replace(width=room.width - _CARD_WIDTH - _GAP))
            with widgets.card("lab side", room._replace(left=room.right - _CARD_WIDTH, width=_CARD_WIDTH)):
                self._side_card()
            return
        self._views(room._replace(height=room.height - _CARD_HEIGHT - _GAP))
        left = Box(room.left, room.bottom - _CARD_HEIGHT, (room.width - _GAP) // 2, _CARD_HEIGHT)
        with widgets.card("lab answer", left):
            self._answer()
        with widgets.card("lab options", left._replace(left=left.right + _GAP)):
            self.tool.controls()
            self._legend()

    def _tool_row(self, box: Box, named: bool) -> None:
        imgui.set_cursor_screen_pos(box[:2])
        self._shelves(spread=box.width >= _LEAST_WIDE)
        for index, kind in enumerate(SHELVES[self.shelf]):
            words = f"{kind.icon}  {kind.title}" if named else kind.short
            if widgets.button(f"{words}###lab {kind.short}", f"{kind.about} ({index + 1})", type(self.tool) is kind):
                self.choose(kind)
            imgui.same_line(0, 4)
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        if widgets.icon_button(icons.RESET, "lab reset", "Back to the opening scene (R)"):
            self.reset()

    def _shelves(self, spread: bool) -> None:
        if spread:
            for name, kind in self._last_on.items():
                tip = f"{', '.join(each.title for each in SHELVES[name])} (S)"
                if widgets.button(f"{name}###shelf {name}", tip, name == self.shelf):
                    self.choose(kind)
                imgui.same_line(0, 1)
        elif widgets.drop_down(self.shelf, "lab shelves", "More tools (S)"):
            for name, kind in self._last_on.items():
                if widgets.choice(f"{name}###shelf {name}", chosen=name == self.shelf):
                    self.choose(kind)
            imgui.end_popup()
        imgui.same_line(0, 20 if spread else 10)

    def _views(self, room: Box) -> None:
        """Side by side or one above the other, whichever shows the world larger."""
        count = len(self.panes)
        columns, rows = self.tool.size
        if not count:
            with widgets.card("lab chart", room):
                self.tool.chart(0, room)
            return
        width, height = ((side - _GAP * (count - 1)) // count for side in room[2:])
        beside = min(width / columns, (room.height - HEADING_HEIGHT) / rows)
        above = min(room.width / columns, (height - HEADING_HEIGHT) / rows)
        for index, pane in enumerate(self.panes):
            if above > beside:
                pane.interface(room._replace(top=room.top + index * (height + _GAP), height=height))
            else:
                pane.interface(room._replace(left=room.left + index * (width + _GAP), width=width))

    def _side_card(self) -> None:
        with theme.bold(20):
            widgets.text(self.tool.title, palette.ACCENT)
        widgets.paragraph(self.tool.about, palette.TEXT_DIM)
        for part in (self._answer, self.tool.controls, self._legend):
            imgui.dummy((0, 8))
            part()

    def _answer(self) -> None:
        headings, *rows = self.tool.answer()
        if widgets.begin_table(f"answer {self.tool.short}", *headings):
            for row in rows:
                widgets.row(row[0], colour=palette.TEXT_DIM)
                with theme.bold():
                    widgets.row(*row[1:])
            imgui.end_table()

    def _legend(self) -> None:
        right = widgets.cursor()[0] + imgui.get_content_region_avail().x
        for index, (colour, words) in enumerate(self.tool.legend):
            if index and imgui.get_item_rect_max().x + 28 + imgui.calc_text_size(words).x < right:
                imgui.same_line(0, 12)
            widgets.legend(colour, words)

    def advance(self, seconds: float) -> float:
        return timed(lambda: self.tool.advance(min(seconds, _LONGEST_STEP_SECONDS)))[1]

    def fill(self, seconds: float) -> None:
        for pane in self.panes:
            pane.fill()

    def draw(self) -> None:
        for pane in self.panes:
            pane.draw()

    def open_file(self, path: Path) -> None:
        self._host.dialogs.notify("The Lab has its own maps. Drop the file on the Sandbox tab to open it.")

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        go_on()

    def close(self) -> None:
        """The Lab keeps nothing, and its errands end with the main thread."""
