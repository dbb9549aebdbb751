"""The row of tools, and the options of the chosen one."""

from imgui_bundle import imgui

from engine.grid.kinds import BLOCKED
from engine.scenario import Scenario
from game.operating_systems import key_names
from game.render.camera import Box
from game.render.type_pictures import cell_picture
from game.sandbox import tools as toolbox
from game.sandbox.session import Session
from game.sandbox.tools import Tools
from game.sandbox.type_options import PICTURE_PX, building_options, overflow_menu, unit_options
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures

_ONE_ROW_WIDTH = 1040
_NAMED_TOOLS_WIDTH = 1700
_ROW_HEIGHT = theme.CONTROL_HEIGHT + 6
_MAX_BUTTONS = 7
_TOOL_TIPS = [(tool, f"{tool.name} ({(index + 1) % 10}): {tool.tip}") for index, tool in enumerate(toolbox.TOOLS)]


def toolbar(box: Box, tools: Tools, session: Session, pictures: Pictures) -> float:
    """Build the toolbar at the top of the box, and return the height that it took."""
    one_row = box.width >= _ONE_ROW_WIDTH
    imgui.set_cursor_screen_pos((box.left, box.top))
    for tool, tip in _TOOL_TIPS:
        lit = tool is tools.tool
        if lit or box.width >= _NAMED_TOOLS_WIDTH:
            pressed = widgets.button(f"{tool.icon}  {tool.name}###{tool.name}", tip, lit)
        else:
            pressed = widgets.icon_button(tool.icon, tool.name, tip)
        if pressed:
            tools.choose(tool)
        imgui.same_line(0, 4)
    options = (widgets.cursor()[0] + 20, box.top) if one_row else (box.left, box.top + _ROW_HEIGHT)
    imgui.set_cursor_screen_pos((box.right - 2 * widgets.ICON_WIDTH - 6, box.top))
    if widgets.icon_button(icons.UNDO, "undo", key_names("Undo (Ctrl+Z)"), enabled=bool(session.document.undo_stack)):
        session.undo()
    imgui.same_line()
    if widgets.icon_button(icons.REDO, "redo", key_names("Redo (Ctrl+Y)"), enabled=bool(session.document.redo_stack)):
        session.redo()
    tools.reset_invalid_choices()
    imgui.set_cursor_screen_pos(options)
    _options(tools, session.scenario, pictures)
    imgui.dummy((0, 0))
    return _ROW_HEIGHT * (1 if one_row else 2)


def _options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    tool = tools.tool
    if tool is toolbox.DROP:
        unit_options(tools, scenario, pictures)
    elif tool in (toolbox.WALL, toolbox.LIVE):
        _wall_options(tools, scenario, pictures)
    elif tool is toolbox.TERRAIN:
        _terrain_options(tools, scenario, pictures)
    elif tool is toolbox.BUILD:
        building_options(tools, scenario, pictures)
    elif tool is toolbox.SELECT:
        _copy_options(tools)
    elif not tool.paints:
        widgets.label(f"{tool.tip}.")
    if tool.paints:
        imgui.dummy((8, 0))
        for shape, icon in toolbox.SHAPES.items():
            imgui.same_line(0, 4)
            if widgets.icon_button(icon, shape, shape, highlighted=shape == tools.shape):
                tools.shape = shape
        imgui.same_line()


def _wall_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    removing = tools.tool is toolbox.LIVE and tools.live_removes
    for kind in toolbox.wall_kinds(scenario):
        picture = pictures.of(cell_picture, kind, PICTURE_PX)
        tip = f"{kind.name} wall: {kind.hp * scenario.settings.wall_hp_multiplier:,g} hit points"
        if widgets.picture_button(picture, kind.name, tip, kind.letter == tools.wall and not removing):
            tools.wall = kind.letter
            tools.live_removes = False
        imgui.same_line(0, 4)
    if tools.tool is toolbox.LIVE:
        if widgets.icon_button(icons.ERASER, "remove walls", "Remove walls", removing):
            tools.live_removes = True
        imgui.same_line(0, 4)


def _terrain_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    kinds = toolbox.terrain_kinds(scenario)
    for kind in kinds[:_MAX_BUTTONS]:
        effect = "cannot be crossed" if kind.access == BLOCKED else f"takes {kind.cost:g}× the time to cross"
        picture = pictures.of(cell_picture, kind, PICTURE_PX)
        name = widgets.literal(kind.name)
        chosen = kind.letter == tools.terrain
        if widgets.picture_button(picture, f"{name} {ord(kind.letter)}", f"{name}: {effect}", chosen):
            tools.terrain = kind.letter
        imgui.same_line(0, 4)
    if len(kinds) > _MAX_BUTTONS:
        tools.terrain = overflow_menu({kind.letter: kind.name for kind in kinds}, tools.terrain)


def _copy_options(tools: Tools) -> None:
    tip = key_names("Copy the selected region (Ctrl+C)")
    if widgets.button("Copy###copy region", tip, enabled=tools.selection is not None):
        tools.copy()
    imgui.same_line()
    tip = key_names("Paste it with a click (Ctrl+V)")
    if widgets.button("Paste", tip, tools.pasting, enabled=tools.clipboard is not None):
        tools.paste()
    imgui.same_line()
    widgets.label("Click to paste." if tools.pasting else "Drag over a region to select it.")
