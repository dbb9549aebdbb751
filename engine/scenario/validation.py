"""The check on a whole scenario. What passes here can be handed to compiled kernels, which check nothing."""

from collections.abc import Collection, Iterator
from typing import TypeVar

import numpy as np

from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Ints
from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError, entry_path, format_value, key_path, suggest
from engine.scenario.formats import FORMAT_1_BUILDING_TYPES, FORMAT_1_UNIT_TYPES
from engine.scenario.landing import Landings
from engine.scenario.model import (
    FORMAT_2_BUILDINGS,
    FORMAT_2_UNITS,
    Building,
    Deployment,
    Edit,
    Scenario,
    Spawn,
    WallHp,
)

_Placed = TypeVar("_Placed", bound=Building | Deployment | Edit | Spawn | WallHp)


def validate(scenario: Scenario) -> None:
    """Check a scenario that was built in code. The time that it takes is linear in the scenario's size.

    Args:
        scenario: The scenario to check.

    Raises:
        ScenarioError: The message names the first thing that is wrong.
    """
    values.check_class("scenario", scenario, Scenario)
    values.check_text("name", scenario.name)
    values.check_text("description", scenario.description, limits.DESCRIPTION_CHARACTERS)
    values.check_class("stacking", scenario.stacking, bool)
    values.check_settings(scenario.settings)
    check_types(scenario)
    _check_terrain(scenario)
    _check_map(scenario)
    owners = _check_buildings(scenario)
    _check_wall_hp(scenario)
    _check_edits(scenario, owners)
    _check_deployments(scenario, owners)
    for _ in _on_map(scenario, "spawns", scenario.spawns, Spawn):
        pass


def check_known(place: str, name: str, known: Collection[str], what: str) -> None:
    """A type's name or a map letter must be one that the scenario has."""
    values.check_class(place, name, str)
    if name not in known:
        raise ScenarioError(f"{place}: unknown {what} {format_value(name)}; {suggest(name, known)}")


def check_types(scenario: Scenario) -> None:
    _check_type_names("unit_types", scenario.unit_types, FORMAT_1_UNIT_TYPES, FORMAT_2_UNITS)
    for name, unit in scenario.unit_types.items():
        values.check_unit_type(key_path("unit_types", name), unit)
    _check_type_names("building_types", scenario.building_types, FORMAT_1_BUILDING_TYPES, FORMAT_2_BUILDINGS)
    for name, building in scenario.building_types.items():
        values.check_building_type(key_path("building_types", name), building)


def _check_type_names(
    key: str, names: Collection[str], built_in: Collection[str], not_counted: Collection[str]
) -> None:
    values.check_class(key, names, dict)
    values.check_count(key, sum(name not in not_counted for name in names), limits.TYPES, "types")
    for name in names:
        values.check_type_name(key, name)
    for name in built_in:
        if name not in names:  # A file cannot say that a built-in type is gone.
            raise ScenarioError(f"{key}: the built-in type {name!r} is missing; add to the built-in types")


def _check_terrain(scenario: Scenario) -> None:
    values.check_class("terrain", scenario.terrain, dict)
    values.check_count("terrain", len(scenario.terrain), limits.TERRAINS, "terrains")
    for letter, terrain in scenario.terrain.items():
        values.check_class("terrain", letter, str)
        values.check_terrain(key_path("terrain", letter), letter, terrain)
    values.check_count("terrain", len(scenario.kinds()), limits.KINDS, "cell kinds")


def _check_map(scenario: Scenario) -> None:
    values.check_class("map", scenario.rows, tuple)
    if not scenario.rows:
        raise ScenarioError("map: has no rows")
    values.check_count("map", scenario.height, limits.MAP_SIDE, "rows")
    letters = scenario.kinds()
    without_letters = dict.fromkeys(map(ord, letters))
    for y, row in enumerate(scenario.rows):
        place = f"map row {y + 1}"
        values.check_class(place, row, str)
        values.check_count(place, len(row), limits.MAP_SIDE, "cells")
        if not row:
            raise ScenarioError(f"{place}: is blank; remove blank lines inside the map")
        if unknown := row.translate(without_letters):
            letter = unknown[0]
            x = row.index(letter)
            advice = (
                "write the cells with no space between them"
                if letter.isspace()
                else f"use one of {' '.join(letters)} or define it in [{key_path('terrain', letter)}]"
            )
            raise ScenarioError(f"{place}, column {x + 1} (x = {x}, y = {y}): unknown letter {letter!r}; {advice}")
    # Blame the row that differs from the majority, even if it is the first.
    usual = int(np.bincount([len(row) for row in scenario.rows]).argmax())
    if sum(len(row) == usual for row in scenario.rows) * 2 <= scenario.height:
        usual = scenario.width
    for y, row in enumerate(scenario.rows):
        if len(row) != usual:
            raise ScenarioError(f"map row {y + 1} (y = {y}): has {len(row)} cells where other rows have {usual}")


def _on_map(
    scenario: Scenario, key: str, entries: tuple[_Placed, ...], wanted: type[_Placed]
) -> Iterator[tuple[str, _Placed]]:
    """Check that each entry's cell is on the map, and yield the entry with its path for messages."""
    values.check_class(key, entries, tuple)
    values.check_count(key, len(entries), limits.ENTRIES[key], "entries")
    width, height = scenario.width, scenario.height
    for index, item in enumerate(entries):
        place = entry_path(key, index)
        values.check_class(place, item, wanted)
        for axis, value, cells in (("x", item.x, width), ("y", item.y, height)):
            values.check_integer(key_path(place, axis), value)
            if not 0 <= value < cells:
                raise ScenarioError(
                    f"{key_path(place, axis)}: {format_value(value)} is off the map, "
                    f"where {axis} runs from 0 to {cells - 1}"
                )
        yield place, item


def _format_cell(x: int, y: int) -> str:
    return f"x = {x}, y = {y}"


def _building_named(scenario: Scenario, index: int) -> str:
    return f"the {format_value(scenario.buildings[index].type)} of {entry_path('buildings', index)}"


def _check_buildings(scenario: Scenario) -> Ints:
    """Returns the building on each cell, as an array [y, x]."""
    kinds = list(scenario.kinds().values())
    ids = scenario.kind_ids()
    solid = np.array([kind.access != PASSABLE for kind in kinds])[ids]
    owners = np.full(ids.shape, NONE, np.int32)
    for index, (place, building) in enumerate(_on_map(scenario, "buildings", scenario.buildings, Building)):
        check_known(f"{place}.type", building.type, scenario.building_types, "building type")
        if building.hp is not None:
            values.check_positive(f"{place}.hp", building.hp)
        values.check_class(f"{place}.required", building.required, bool)
        x, y = int(building.x), int(building.y)
        size = int(scenario.building_types[building.type].size)
        subject = f"{place}: the {size}x{size} {format_value(building.type)} at {_format_cell(x, y)}"
        if x + size > scenario.width or y + size > scenario.height:
            raise ScenarioError(f"{subject} reaches past the edge of the {scenario.width}x{scenario.height} map")
        footprint = np.s_[y : y + size, x : x + size]
        if solid[footprint].any():
            row, column = np.argwhere(solid[footprint])[0] + (y, x)
            name = kinds[ids[row, column]].name
            raise ScenarioError(
                f"{subject} covers {name} at {_format_cell(column, row)}; a building needs passable cells"
            )
        if (other := int(owners[footprint].max())) != NONE:
            raise ScenarioError(f"{subject} overlaps {_building_named(scenario, other)}")
        owners[footprint] = index
    if scenario.buildings and not any(building.required for building in scenario.buildings):
        raise ScenarioError("buildings: none is required, so there is nothing to win; make at least one required")
    return owners


def _check_wall_hp(scenario: Scenario) -> None:
    kinds = scenario.kinds()
    seen: dict[tuple[int, int], str] = {}
    for place, wall in _on_map(scenario, "wall_hp", scenario.wall_hp, WallHp):
        values.check_wall_hp(f"{place}.hp", wall.hp, scenario.settings)
        kind = kinds[scenario.rows[wall.y][wall.x]]
        if kind.access != BREAKABLE:
            raise ScenarioError(
                f"{place}: the cell at {_format_cell(wall.x, wall.y)} is {format_value(kind.name)}, not a wall"
            )
        if (first := seen.setdefault((wall.x, wall.y), place)) != place:
            raise ScenarioError(
                f"{place}: the wall at {_format_cell(wall.x, wall.y)} already has its hit points from {first}"
            )


def _check_edits(scenario: Scenario, owners: Ints) -> None:
    letters = scenario.kinds()
    for place, edit in _on_map(scenario, "edits", scenario.edits, Edit):
        values.check_time(f"{place}.time", edit.time)
        check_known(f"{place}.cell", edit.cell, letters, "letter")
        if (owner := owners[edit.y, edit.x]) != NONE:
            building = _building_named(scenario, owner)
            raise ScenarioError(
                f"{place}: the cell at {_format_cell(edit.x, edit.y)} is under {building} and cannot change"
            )


def _check_deployments(scenario: Scenario, owners: Ints) -> None:
    landings = Landings(scenario)
    units = 0
    for place, deployment in _on_map(scenario, "deployments", scenario.deployments, Deployment):
        check_known(f"{place}.type", deployment.type, scenario.unit_types, "unit type")
        values.check_time(f"{place}.time", deployment.time)
        values.check_whole(f"{place}.count", deployment.count, limits.UNITS)
        units += int(deployment.count)
        values.check_count(f"{place}.count", units, limits.UNITS, "units in all")
        x, y = deployment.x, deployment.y
        time = deployment.time
        owner = int(owners[y, x])
        if not landings.allows(x, y, time, on_building=owner != NONE):
            obstacle = landings.kind_at(x, y, time).name if owner == NONE else _building_named(scenario, owner)
            raise ScenarioError(
                f"{place}: {format_value(deployment.type)} cannot land on {obstacle} at {_format_cell(x, y)}"
            )
