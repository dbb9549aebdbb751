"""Lays out the Lab: the row of tools, the open tool's panes, and its cards."""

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
from game.lab.tools.avoidance import AvoidanceTool
from game.lab.tools.benchmark import BenchmarkTool
from game.lab.tools.boarding import BoardingTool
from game.lab.tools.corners import CornerTool
from game.lab.tools.crowds import FollowTool, FormationTool, HashTool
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

CATEGORIES: dict[str, tuple[type[Tool], ...]] = {
    "Paths": (AStarTool, HpaTool, FlowTool, HexFlowTool, GroupTool, CornerTool, BoardingTool, BenchmarkTool),
    "Steering": (SeekTool, FleeTool, ArriveTool, PursueTool, EvadeTool, WanderTool, FeelerTool),
    "Crowds": (AvoidanceTool, FollowTool, FormationTool, HashTool, ReservationTool),
}
"""The tools by category. The interface shows one category at a time, and calls it a shelf."""
TOOLS = tuple(tool_class for tools in CATEGORIES.values() for tool_class in tools)
_GAP = 10
_HINT_HEIGHT = 28
_CARD_WIDTH = 340
_CARD_HEIGHT = 148
_MIN_SIDE_CARD_WIDTH = 1000
"""In a narrower window the cards go under the map instead of beside it."""
_MAX_STEP_SECONDS = 0.05


class _ToolState(NamedTuple):
    tool: Tool
    camera: Camera
    panes: list[Pane]


def _tools_on_key(index: int) -> str:
    """Name the tools that a number key chooses, one from each category."""
    return ", ".join(
        tool_classes[index].short_title for tool_classes in CATEGORIES.values() if index < len(tool_classes)
    )


class Workbench:
    """The Lab's tab. A tool is built when it is first chosen, and keeps its state while another is open."""

    title = "Lab"
    moving_area = None

    def __init__(self, host: Host) -> None:
        self._host = host
        self._pictures = Pictures(host.stage.ctx)
        self.brush = Brush()
        self._tool_states: dict[type[Tool], _ToolState] = {}
        self._last_chosen = {name: tool_classes[0] for name, tool_classes in CATEGORIES.items()}
        self.choose(TOOLS[0])
        self.shortcuts = self._shortcuts()

    @property
    def caption(self) -> str:
        return f"{self.title}: {self.tool.title}"

    def choose(self, tool_class: type[Tool]) -> None:
        """Open a tool, building it first if need be."""
        if tool_class not in self._tool_states:
            tool = tool_class(self.brush)
            camera = Camera()
            tool.advance(0.0)
            panes = [Pane(self._host.stage, tool, index, camera) for index in range(len(tool_class.panes))]
            self._tool_states[tool_class] = _ToolState(tool, camera, panes)
        self.tool, self.camera, self.panes = self._tool_states[tool_class]
        self.category = next(name for name, tool_classes in CATEGORIES.items() if tool_class in tool_classes)
        self._last_chosen[self.category] = tool_class

    def _choose_by_index(self, index: int) -> None:
        tools = CATEGORIES[self.category]
        if index < len(tools):
            self.choose(tools[index])

    def _next_category(self) -> None:
        names = list(CATEGORIES)
        self.choose(self._last_chosen[names[(names.index(self.category) + 1) % len(names)]])

    def reset(self) -> None:
        """Replace the open tool with a fresh one."""
        self._tool_states.pop(type(self.tool)).tool.close()
        self.choose(type(self.tool))

    def _shortcuts(self) -> list[Shortcut]:
        return [
            *(
                Shortcut("Tools", str(index + 1), _tools_on_key(index), functools.partial(self._choose_by_index, index))
                for index in range(max(map(len, CATEGORIES.values())))
            ),
            Shortcut("Tools", "S", f"The next shelf: {', '.join(CATEGORIES)}", self._next_category),
            Shortcut("Lab", "Click, drag", "Paint, shoot, or move the start or a goal"),
            Shortcut("Lab", "Space", "Play or pause", lambda: self.tool.play_or_pause()),
            Shortcut("Lab", "R", "Back to the opening scene", self.reset),
            Shortcut("Lab", "Right drag", "Pan"),
            Shortcut("Lab", "Wheel", "Zoom"),
            Shortcut("Lab", "F", "Fit the map", lambda: self.camera.fit()),
        ]

    def top_bar(self, width: float) -> None:
        """Show the brushes, if the open tool uses them."""
        if not self.tool.uses_brush:
            return
        imgui.set_cursor_screen_pos((widgets.cursor()[0] + 10, widgets.cursor()[1]))
        for index in BRUSHES:
            kind = KINDS[index]
            picture = self._pictures.of(art.kind_image, index)
            price = f"costs {kind.cost:g}" if kind.access == PASSABLE else "blocks"
            label = f"{kind.name} ×{kind.cost:g}" if kind.access == PASSABLE else kind.name
            tip = f"Paint {kind.name}, which {price}"
            lit = index == self.brush.kind
            if widgets.picture_button(picture, f"brush {index}", tip, lit, label if width >= 700 else ""):
                self.brush.kind = index
            imgui.same_line(0, 4)

    def interface(self, box: Box) -> None:
        """Build the row of tools, the panes and the cards."""
        wide = box.width >= _MIN_SIDE_CARD_WIDTH
        self._tool_row(box, full_titles=box.width >= 1360)
        top = box.top + theme.CONTROL_HEIGHT + _HINT_HEIGHT + 4
        imgui.set_cursor_screen_pos((box.left + 2, top - _HINT_HEIGHT + 4))
        widgets.text(f"{icons.DEBUG}  {self.tool.hint}", palette.WARNING)
        area = Box(box.left, top, box.width, box.bottom - top)
        if wide:
            self._lay_out_panes(area._replace(width=area.width - _CARD_WIDTH - _GAP))
            with widgets.card("lab side", area._replace(left=area.right - _CARD_WIDTH, width=_CARD_WIDTH)):
                self._side_card()
            return
        self._lay_out_panes(area._replace(height=area.height - _CARD_HEIGHT - _GAP))
        left = Box(area.left, area.bottom - _CARD_HEIGHT, (area.width - _GAP) // 2, _CARD_HEIGHT)
        with widgets.card("lab answer", left):
            self._stats_table()
        with widgets.card("lab options", left._replace(left=left.right + _GAP)):
            self.tool.controls()
            self._legend()

    def _tool_row(self, box: Box, full_titles: bool) -> None:
        imgui.set_cursor_screen_pos(box[:2])
        self._category_buttons(as_buttons=box.width >= _MIN_SIDE_CARD_WIDTH)
        for index, tool_class in enumerate(CATEGORIES[self.category]):
            label = f"{tool_class.icon}  {tool_class.title}" if full_titles else tool_class.short_title
            if widgets.button(
                f"{label}###lab {tool_class.short_title}",
                f"{tool_class.description} ({index + 1})",
                type(self.tool) is tool_class,
            ):
                self.choose(tool_class)
            imgui.same_line(0, 4)
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        if widgets.icon_button(icons.RESET, "lab reset", "Back to the opening scene (R)"):
            self.reset()

    def _category_buttons(self, as_buttons: bool) -> None:
        if as_buttons:
            for name, tool_class in self._last_chosen.items():
                tip = f"{', '.join(each.title for each in CATEGORIES[name])} (S)"
                if widgets.button(f"{name}###shelf {name}", tip, name == self.category):
                    self.choose(tool_class)
                imgui.same_line(0, 1)
        elif widgets.drop_down(self.category, "lab shelves", "More tools (S)"):
            for name, tool_class in self._last_chosen.items():
                if widgets.choice(f"{name}###shelf {name}", chosen=name == self.category):
                    self.choose(tool_class)
            imgui.end_popup()
        imgui.same_line(0, 20 if as_buttons else 10)

    def _lay_out_panes(self, area: Box) -> None:
        """Lay the panes out side by side or one above the other, whichever shows the world larger."""
        count = len(self.panes)
        columns, rows = self.tool.size
        if not count:
            with widgets.card("lab chart", area):
                self.tool.draw_chart(0, area)
            return
        width, height = ((side - _GAP * (count - 1)) // count for side in area[2:])
        zoom_beside = min(width / columns, (area.height - HEADING_HEIGHT) / rows)
        zoom_above = min(area.width / columns, (height - HEADING_HEIGHT) / rows)
        for index, pane in enumerate(self.panes):
            if zoom_above > zoom_beside:
                pane.interface(area._replace(top=area.top + index * (height + _GAP), height=height))
            else:
                pane.interface(area._replace(left=area.left + index * (width + _GAP), width=width))

    def _side_card(self) -> None:
        with theme.bold(20):
            widgets.text(self.tool.title, palette.ACCENT)
        widgets.paragraph(self.tool.description, palette.TEXT_DIM)
        for part in (self._stats_table, self.tool.controls, self._legend):
            imgui.dummy((0, 8))
            part()

    def _stats_table(self) -> None:
        headings, *rows = self.tool.stats()
        if widgets.begin_table(f"answer {self.tool.short_title}", *headings):
            for row in rows:
                widgets.row(row[0], colour=palette.TEXT_DIM)
                with theme.bold():
                    widgets.row(*row[1:])
            imgui.end_table()

    def _legend(self) -> None:
        right = widgets.cursor()[0] + imgui.get_content_region_avail().x
        for index, (colour, label) in enumerate(self.tool.legend):
            if index and imgui.get_item_rect_max().x + 28 + imgui.calc_text_size(label).x < right:
                imgui.same_line(0, 12)
            widgets.legend(colour, label)

    def advance(self, seconds: float) -> float:
        return timed(lambda: self.tool.advance(min(seconds, _MAX_STEP_SECONDS)))[1]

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
        """Close every tool, so that a running benchmark does not hold up the exit. The Lab has nothing to save."""
        for state in self._tool_states.values():
            state.tool.close()
