"""The row of tools, and the options of the chosen one."""

import functools

from imgui_bundle import imgui
from PIL import Image

from assets_code import buildings, tiles, units, walls
from engine.grid.kinds import BLOCKED, DEFAULT
from engine.scenario import Scenario
from engine.scenario.model import BUILDING_TYPES, UnitType
from game.operating_systems import key_names
from game.render.camera import Box
from game.sandbox import tools as toolbox
from game.sandbox.session import Session
from game.sandbox.tools import Tools
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures

_ONE_ROW_WIDTH = 1040
_NAMED_TOOLS_WIDTH = 1700
_ROW_HEIGHT = theme.CONTROL_HEIGHT + 6
_PICTURE_PX = 52
_MAX_BUTTONS = 7
_DROP_COUNTS = (1, 5, 25)
_TOOL_TIPS = [(tool, f"{tool.name} ({(index + 1) % 10}): {tool.tip}") for index, tool in enumerate(toolbox.TOOLS)]


def _tile_image(style: tiles.Style) -> Image.Image:
    return Image.fromarray(tiles.tile(style, DEFAULT.colour, tiles.ALL_JOINED, 1, False, _PICTURE_PX))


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
        _unit_options(tools, scenario, pictures)
    elif tool in (toolbox.WALL, toolbox.LIVE):
        _wall_options(tools, scenario, pictures)
    elif tool is toolbox.TERRAIN:
        _terrain_options(tools, scenario, pictures)
    elif tool is toolbox.BUILD:
        _building_options(tools, scenario, pictures)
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


def _overflow_menu(names: dict[str, str], chosen: str) -> str:
    """Show a menu of all the choices, for a map that defines more than the row has buttons for. Returns the choice."""
    if widgets.drop_down("All", "all choices", "Every choice on this map"):
        for key, name in names.items():
            if widgets.choice(f"{widgets.literal(name)}###{widgets.literal(key)}", chosen=key == chosen):
                chosen = key
        imgui.end_popup()
    imgui.same_line(0, 4)
    return chosen


@functools.lru_cache(maxsize=16)
def _unit_tip(name: str, unit_type: UnitType) -> str:
    return f"{name}: {unit_type.speed:g} cells a second, {unit_type.dps:g} damage a second, {unit_type.hp:g} hit points"


def _unit_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    for name, unit_type in list(scenario.unit_types.items())[:3]:
        tip = _unit_tip(name, unit_type)
        picture = pictures.of(units.unit_image, name, _PICTURE_PX)
        if widgets.picture_button(picture, widgets.literal(name), tip, name == tools.unit_type, widgets.literal(name)):
            tools.unit_type = name
        imgui.same_line(0, 4)
    if len(scenario.unit_types) > 3:
        tools.unit_type = _overflow_menu({name: name for name in scenario.unit_types}, tools.unit_type)
    imgui.dummy((8, 0))
    for count in _DROP_COUNTS:
        imgui.same_line(0, 4)
        if widgets.button(f"×{count}", f"Drop {count} at a time", count == tools.count):
            tools.count = count
    imgui.same_line()


def _wall_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    removing = tools.tool is toolbox.LIVE and tools.live_removes
    for kind in toolbox.wall_kinds(scenario):
        picture = pictures.of(walls.wall_image, kind.pattern, kind.colour, 0, _PICTURE_PX)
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
        picture = pictures.of(_tile_image, (kind.pattern, kind.colour))
        name = widgets.literal(kind.name)
        chosen = kind.letter == tools.terrain
        if widgets.picture_button(picture, f"{name} {ord(kind.letter)}", f"{name}: {effect}", chosen):
            tools.terrain = kind.letter
        imgui.same_line(0, 4)
    if len(kinds) > _MAX_BUTTONS:
        tools.terrain = _overflow_menu({kind.letter: kind.name for kind in kinds}, tools.terrain)


def _building_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    for name, building_type in list(scenario.building_types.items())[: len(BUILDING_TYPES)]:
        picture = pictures.of(
            buildings.building_image,
            name,
            building_type.size,
            0,
            _PICTURE_PX // building_type.size,
            building_type.range > 0,
        )
        tip = f"{name}: {building_type.size} × {building_type.size} cells, {building_type.hp:,g} hit points"
        shown = widgets.literal(name)
        if building_type.range > 0 and building_type.dps > 0:
            tip += f". It shoots the nearest unit within {building_type.range:g} cells"
            tip += f", for {building_type.dps:g} damage a second"
        if widgets.picture_button(picture, shown, tip, name == tools.building_type, shown):
            tools.building_type = name
        imgui.same_line(0, 4)
    if len(scenario.building_types) > len(BUILDING_TYPES):
        tools.building_type = _overflow_menu({name: name for name in scenario.building_types}, tools.building_type)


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
