"""Checks on single values and records. Each takes `place`, the path that its error message names."""

import math
from numbers import Integral, Real
from typing import Any

from engine.grid.kinds import PASSABLE, is_map_letter, registered_kinds
from engine.scenario import limits
from engine.scenario.errors import ScenarioError, format_value
from engine.scenario.model import BuildingType, Settings, Terrain, UnitType


def check_class(place: str, value: object, wanted: type) -> None:
    if not isinstance(value, wanted):
        raise ScenarioError(f"{place}: must be a {wanted.__name__}, not {format_value(value)}")


def check_count(place: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ScenarioError(f"{place}: {count:,} {things} is over the limit of {limit:,}")


def check_text(place: str, value: str, longest: int = limits.NAME_CHARACTERS) -> None:
    check_class(place, value, str)
    check_count(place, len(value), longest, "characters")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ScenarioError(
            f"{place}: {format_value(value)} holds half a surrogate pair, which no file can store"
        ) from None


def check_number(place: str, value: Any, least: float, most: float) -> None:
    if type(value) not in (float, int) and (isinstance(value, bool) or not isinstance(value, Real)):
        raise ScenarioError(f"{place}: must be a number, not {format_value(value)}")
    if not -math.inf < value < math.inf:
        raise ScenarioError(f"{place}: must be a finite number, not {format_value(value)}")
    if value < least:
        raise ScenarioError(f"{place}: {format_value(value)} is under the lower limit of {least:g}")
    if value > most:
        raise ScenarioError(f"{place}: {format_value(value)} is over the limit of {most:,.0f}")


def check_integer(place: str, value: object) -> None:
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise ScenarioError(f"{place}: must be a whole number, not {format_value(value)}")


def check_whole(place: str, value: int, most: int) -> None:
    """A whole number from 1 up."""
    check_integer(place, value)
    check_number(place, value, 1, most)


def check_positive(place: str, value: float, most: float = limits.HP) -> None:
    check_number(place, value, -math.inf, most)
    if value <= 0:
        raise ScenarioError(f"{place}: must be above 0, not {format_value(value)}")


def check_time(place: str, seconds: float) -> None:
    check_number(place, seconds, 0, limits.SECONDS)


def check_wall_hp(place: str, hp: float, settings: Settings) -> None:
    check_positive(place, hp)
    if hp * settings.wall_hp_multiplier == 0:
        raise ScenarioError(f"{place}: {format_value(hp)} times wall_hp_multiplier rounds to 0")


def _check_dps(place: str, dps: float) -> None:
    check_number(place, dps, 0, limits.DPS)
    if 0 < dps < limits.MIN_RATE:
        raise ScenarioError(
            f"{place}: {format_value(dps)} is under the lower limit of {limits.MIN_RATE}; use 0 for no damage"
        )


def check_type_name(place: str, name: str) -> None:
    check_text(place, name)
    if not name or name != name.lower():
        raise ScenarioError(f"{place}: a type needs a name in lower case, not {format_value(name)}")


def check_unit_type(place: str, unit: UnitType) -> None:
    check_class(place, unit, UnitType)
    check_number(f"{place}.speed", unit.speed, limits.MIN_RATE, limits.MAX_RATE)
    _check_dps(f"{place}.dps", unit.dps)
    check_positive(f"{place}.hp", unit.hp)
    check_number(f"{place}.range", unit.range, 0, limits.UNIT_RANGE)
    if unit.wall_dps is not None:
        _check_dps(f"{place}.wall_dps", unit.wall_dps)


def check_building_type(place: str, building: BuildingType) -> None:
    check_class(place, building, BuildingType)
    check_whole(f"{place}.size", building.size, limits.BUILDING_SIZE)
    check_positive(f"{place}.hp", building.hp)
    check_number(f"{place}.range", building.range, 0, limits.CELLS)
    _check_dps(f"{place}.dps", building.dps)
    check_number(f"{place}.min_range", building.min_range, 0, limits.CELLS)
    if building.min_range > building.range:
        raise ScenarioError(
            f"{place}.min_range: the dead zone of {format_value(building.min_range)} is wider than "
            f"the range of {format_value(building.range)}; lower min_range or raise range"
        )
    check_number(f"{place}.splash", building.splash, 0, limits.CELLS)


def check_terrain_letter(place: str, letter: str) -> None:
    if not is_map_letter(letter):
        raise ScenarioError(
            f'{place}: {format_value(letter)} cannot be a map letter; use one visible character, not " or \\'
        )
    taken = registered_kinds().get(letter)
    if taken and taken.access != PASSABLE:
        raise ScenarioError(
            f"{place}: {format_value(letter)} already stands for {taken.name}, which cannot be walked on "
            "and so cannot be redefined; choose another letter"
        )


def check_terrain(place: str, letter: str, terrain: Terrain) -> None:
    check_terrain_letter(place, letter)
    check_class(place, terrain, Terrain)
    check_text(f"{place}.name", terrain.name)
    check_number(f"{place}.cost", terrain.cost, limits.MIN_RATE, limits.MAX_RATE)


def check_settings(settings: Settings) -> None:
    check_class("settings", settings, Settings)
    if settings.classic_max_walk is not None:
        check_number("settings.classic_max_walk", settings.classic_max_walk, 0, limits.CELLS)
    check_number("settings.squad_radius", settings.squad_radius, 0, limits.CELLS)
    check_whole("settings.max_candidates", settings.max_candidates, limits.CANDIDATES)
    check_number("settings.army_thinking", settings.army_thinking, *limits.ARMY_THINKING)
    check_positive("settings.wall_hp_multiplier", settings.wall_hp_multiplier, limits.WALL_HP_MULTIPLIER)


def check_map_size(width: int, height: int) -> None:
    check_whole("map width", width, limits.MAP_SIDE)
    check_whole("map height", height, limits.MAP_SIDE)
