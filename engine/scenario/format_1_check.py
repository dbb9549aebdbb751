"""Tells the author of a format 1 file when it uses a key or a built-in type of format 2."""

from collections.abc import Collection
from typing import Any

import msgspec

from engine.scenario.errors import ScenarioError, entry_path, key_path
from engine.scenario.formats import FORMAT_2_KEYS
from engine.scenario.model import FORMAT_2_BUILDINGS, FORMAT_2_UNITS, Building, BuildingType, UnitType

_ADVICE = "write format = 2 at the top of the file"


def refuse_format_2(document: dict[str, Any]) -> None:
    """Check a parsed file. Whatever has the wrong shape is passed over, since the reader reports it."""
    for place, table in _entries(document, "buildings"):
        _refuse_keys(place, table, Building)
    own_units = _check_types(document, "unit_types", UnitType, FORMAT_2_UNITS)
    own_buildings = _check_types(document, "building_types", BuildingType, FORMAT_2_BUILDINGS)
    _refuse_types(document, "deployments", set(FORMAT_2_UNITS) - own_units)
    _refuse_types(document, "buildings", set(FORMAT_2_BUILDINGS) - own_buildings)


def _entries(document: dict[str, Any], key: str) -> list[tuple[str, dict[str, Any]]]:
    """The tables of a list, each with its path for messages."""
    tables = document.get(key)
    if not isinstance(tables, list):
        return []
    return [(entry_path(key, index), table) for index, table in enumerate(tables) if isinstance(table, dict)]


def _refuse_keys(place: str, table: dict[str, Any], record: type[msgspec.Struct]) -> None:
    for key in FORMAT_2_KEYS[record]:
        if key in table:
            raise ScenarioError(f"{place}: the key {key!r} is not in format 1; {_ADVICE}")


def _check_types(document: dict[str, Any], key: str, record: type[msgspec.Struct], newer: Collection[str]) -> set[str]:
    """Returns the names of the types that the file describes."""
    tables = document.get(key)
    if not isinstance(tables, dict):
        return set()
    needed = [field.name for field in msgspec.structs.fields(record) if field.required]
    for name, table in tables.items():
        if not isinstance(table, dict):
            continue
        place = key_path(key, name)
        _refuse_keys(place, table, record)
        missing = [field for field in needed if field not in table]
        if missing and name.lower() in newer:
            raise ScenarioError(
                f"{place}: the key {missing[0]!r} is missing; to change the built-in {name.lower()}, {_ADVICE}"
            )
    return {name.lower() for name in tables}


def _refuse_types(document: dict[str, Any], key: str, undefined: Collection[str]) -> None:
    for place, table in _entries(document, key):
        name = table.get("type")
        if isinstance(name, str) and name.lower() in undefined:
            raise ScenarioError(f"{place}.type: the built-in {name.lower()!r} is not in format 1; {_ADVICE}")
