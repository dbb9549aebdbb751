"""The toolbar's choice of a unit type or a building type."""

import functools
from collections.abc import Callable, Collection

from imgui_bundle import imgui

from engine.scenario import BuildingType, Scenario, UnitType
from game.render.type_pictures import building_picture, unit_picture
from game.sandbox.tools import Tools
from game.ui import icons, widgets
from game.ui.pictures import Pictures

PICTURE_PX = 52
_MAX_BUTTONS = 6
_DROP_COUNTS = (1, 5, 25)
_CAPTIONED_BUTTON_WIDTH = 50
"""A button with a picture is this much wider than its caption."""
_WIDTH_AFTER_TYPES = 300
"""The room that the buttons after the types need, up to and including Undo and Redo."""


def overflow_menu(names: dict[str, str], chosen: str) -> str:
    """Show a menu of all the choices, for a map that defines more than the row has buttons for. Returns the choice."""
    if widgets.drop_down("All", "all choices", "Every choice on this map"):
        for key, name in names.items():
            if widgets.choice(f"{widgets.literal(name)}###{widgets.literal(key)}", chosen=key == chosen):
                chosen = key
        imgui.end_popup()
    imgui.same_line(0, 4)
    return chosen


@functools.lru_cache(maxsize=16)
def unit_tip(name: str, unit_type: UnitType) -> str:
    tip = f"{name}: {unit_type.speed:g} cells a second, {unit_type.dps:g} damage a second, {unit_type.hp:g} hit points"
    if unit_type.wall_dps == 0:
        tip += ". It cannot break walls"
    elif unit_type.wall_dps is not None:
        tip += f". It deals {unit_type.wall_dps:g} a second to walls"
    if unit_type.range > 0:
        tip += f". It shoots over everything, from up to {unit_type.range:g} cells"
    return tip


@functools.lru_cache(maxsize=16)
def building_tip(name: str, building_type: BuildingType) -> str:
    tip = f"{name}: {building_type.size} × {building_type.size} cells, {building_type.hp:,g} hit points"
    if not building_type.shoots:
        return tip
    nearest = f"from {building_type.min_range:g} to" if building_type.min_range else "within"
    tip += f". It shoots the nearest unit {nearest} {building_type.range:g} cells"
    tip += f", for {building_type.dps:g} damage a second"
    if building_type.splash:
        tip += f" to all within {building_type.splash:g} cells of that unit"
    return tip


@functools.lru_cache(maxsize=16)
def _width_with_captions(names: tuple[str, ...]) -> float:
    return sum(imgui.calc_text_size(widgets.literal(name)).x + _CAPTIONED_BUTTON_WIDTH for name in names)


def _type_buttons(
    names: Collection[str], chosen: str, picture_and_tip: Callable[[str], tuple[imgui.ImTextureRef, str]]
) -> str:
    """Show a button for each of the first types, and for the chosen one. Returns the choice."""
    shown = list(names)[:_MAX_BUTTONS]
    if chosen not in shown:
        shown[-1] = chosen
    has_room = _width_with_captions(tuple(shown)) + _WIDTH_AFTER_TYPES <= imgui.get_content_region_avail().x
    for name in shown:
        picture, tip = picture_and_tip(name)
        label = widgets.literal(name)
        if widgets.picture_button(picture, label, tip, name == chosen, label if has_room else ""):
            chosen = name
        imgui.same_line(0, 4)
    if len(names) > _MAX_BUTTONS:
        chosen = overflow_menu({name: name for name in names}, chosen)
    return chosen


def unit_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    def picture_and_tip(name: str) -> tuple[imgui.ImTextureRef, str]:
        unit_type = scenario.unit_types[name]
        return pictures.of(unit_picture, name, unit_type, PICTURE_PX), unit_tip(name, unit_type)

    tools.unit_type = _type_buttons(scenario.unit_types, tools.unit_type, picture_and_tip)
    if widgets.icon_button(icons.PLUS, "add type", "Add a unit type of your own"):
        tools.wants_new_type = True
    imgui.same_line(0, 4)
    imgui.dummy((8, 0))
    for count in _DROP_COUNTS:
        imgui.same_line(0, 4)
        if widgets.button(f"×{count}", f"Drop {count} at a time", count == tools.count):
            tools.count = count
    imgui.same_line()


def building_options(tools: Tools, scenario: Scenario, pictures: Pictures) -> None:
    def picture_and_tip(name: str) -> tuple[imgui.ImTextureRef, str]:
        building_type = scenario.building_types[name]
        picture = pictures.of(building_picture, name, building_type, PICTURE_PX)
        return picture, building_tip(name, building_type)

    tools.building_type = _type_buttons(scenario.building_types, tools.building_type, picture_and_tip)
    if widgets.icon_button(icons.PLUS, "add type", "Add a building type of your own"):
        tools.wants_new_type = True
    imgui.same_line(0, 16)
    tip = "Place buildings that need not fall for the attackers to win"
    if widgets.button("Optional###place optional", tip, tools.places_optional):
        tools.places_optional = not tools.places_optional
    imgui.same_line()
