"""Parses TOML text into a scenario, checking its syntax, keys and types. `validation` then checks the values."""

import io
import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec

from engine.grid.kinds import registered_kinds
from engine.scenario import limits, values
from engine.scenario.errors import ScenarioError, entry_path, errors_prefixed_with, format_value, key_path, suggest
from engine.scenario.format_1_check import refuse_format_2
from engine.scenario.formats import NEWEST_FORMAT, SAME_AS_DPS, built_in_types
from engine.scenario.model import (
    FORMAT_2_BUILDINGS,
    FORMAT_2_UNITS,
    Building,
    BuildingType,
    Deployment,
    Edit,
    Scenario,
    Settings,
    Spawn,
    Terrain,
    UnitType,
    WallHp,
)
from engine.scenario.size_check import check_text_size
from engine.scenario.validation import validate

_Record = TypeVar("_Record", bound=msgspec.Struct)

_PLAIN_KEYS = ("format", "name", "description", "stacking", "map", *limits.ENTRIES)
_KEYS = (*_PLAIN_KEYS, "settings", "unit_types", "building_types", "terrain")
_TYPE_NAMES: dict[object, str] = {int: "a whole number", str: "text in quotes", bool: "true or false"}


def loads(text: str, source: str = "<text>") -> Scenario:
    """Read and validate a scenario from text.

    Args:
        text: TOML of at most 32 × 2**20 characters.
        source: What error messages call the text, such as its file's name.

    Raises:
        ScenarioError: The text is not a valid scenario.

    >>> loads("format = 1")
    Traceback (most recent call last):
    engine.scenario.errors.ScenarioError: <text>: the key 'map' is missing
    """
    with errors_prefixed_with(source):
        return read_scenario(parse(text))


def parse(text: str) -> dict[str, Any]:
    """The keys and values of a TOML text."""
    values.check_count("size", len(text), limits.FILE_BYTES, "characters")
    text = io.StringIO(text.removeprefix("\ufeff"), newline=None).read()  # This normalises line ends.
    check_text_size(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ScenarioError(f"not valid TOML: {_with_line(str(error), text)}") from None
    except RecursionError:
        raise ScenarioError("brackets are nested past the limit of the TOML reader") from None
    except ValueError:
        raise ScenarioError("a number has more digits than the limit of the TOML reader") from None


def _with_line(cause: str, text: str) -> str:
    """Quote the line that tomllib names, which also shows up characters that an editor hides."""
    if found := re.search(r"\(at line (\d+), column \d+\)$", cause):
        line = text.split("\n", int(found[1]))[int(found[1]) - 1].strip(" \t\r")
        return f"{cause}: {format_value(line)}"
    last_line = text.rstrip().count("\n") + 1
    return cause.replace("at end of document", f"at line {last_line}, the end: is a quote or bracket open?")


def read_scenario(document: dict[str, Any]) -> Scenario:
    """The valid scenario that a parsed file describes."""
    # The format comes first, since a later format's keys would be unknown here.
    file_format = read_value("format", document.get("format", NEWEST_FORMAT), int)
    if not 1 <= file_format <= NEWEST_FORMAT:
        raise ScenarioError(
            f"format: {format_value(document['format'])} is not known; this version reads formats 1 and {NEWEST_FORMAT}"
        )
    if "challenge" in document:
        raise ScenarioError("it is a level of Challenges, not a scenario; open it in that tab")
    for key in document:
        if key in Settings.__struct_fields__:
            raise ScenarioError(f"the key {key!r} belongs under a [settings] header")
        if key not in _KEYS:
            raise ScenarioError(f"unknown key {format_value(key)}; {suggest(key, _KEYS)}")
    if file_format == 1:
        refuse_format_2(document)
    built_in_units, built_in_buildings = built_in_types(file_format)
    scenario = Scenario(
        rows=_rows(read_value("map", document.get("map", ""), str)),
        name=read_value("name", document.get("name", ""), str),
        description=read_value("description", document.get("description", ""), str),
        stacking=read_value("stacking", document.get("stacking", True), bool),
        buildings=_entries(document, "buildings", Building),
        deployments=_entries(document, "deployments", Deployment),
        spawns=_entries(document, "spawns", Spawn),
        wall_hp=_entries(document, "wall_hp", WallHp),
        edits=_entries(document, "edits", Edit),
        settings=read_record("settings", document.get("settings", {}), Settings),
        unit_types=_types(document, "unit_types", UnitType, built_in_units),
        building_types=_types(document, "building_types", BuildingType, built_in_buildings),
        terrain=_terrain(document),
    )
    # These come last: a key that seems to be missing has often slipped under a header, and that was reported above.
    if "format" not in document:
        raise ScenarioError(f"the key 'format' is missing; a scenario starts with the line: format = {NEWEST_FORMAT}")
    if "map" not in document:
        raise ScenarioError("the key 'map' is missing")
    validate(scenario)
    return scenario


def _rows(text: str) -> tuple[str, ...]:
    text = text.strip()
    values.check_count("map", text.count("\n") + 1, limits.MAP_SIDE, "rows")
    return tuple(row.strip() for row in text.split("\n")) if text else ()


def read_value(place: str, value: object, wanted: Any) -> Any:
    if wanted is int and isinstance(value, float) and value.is_integer():
        return int(value)
    try:
        return msgspec.convert(value, wanted)
    except msgspec.ValidationError:
        if type(value) is int and wanted not in _TYPE_NAMES:
            raise ScenarioError(f"{place}: {format_value(value)} is over the limit") from None
        raise ScenarioError(
            f"{place}: must be {_TYPE_NAMES.get(wanted, 'a number')}, not {format_value(value)}"
        ) from None


def read_table(place: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ScenarioError(f"{place}: must be a table of keys and values, not {format_value(value)}")
    return value


def _refuse_misplaced_key(place: str, key: str) -> None:
    """TOML puts every key after a header into that header's table, which surprises people."""
    if key in _PLAIN_KEYS:
        raise ScenarioError(
            f"{place}: {key!r} is not a key of this table; if it is the scenario's, move it above the first [header]"
        )


@cache
def _fields(record: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(record)}


def read_record(
    place: str, value: object, record: type[_Record], defaults: Mapping[str, object] | None = None
) -> _Record:
    table = {**(defaults or {}), **read_table(place, value)}
    try:
        return msgspec.convert(table, record)
    except msgspec.ValidationError:
        pass  # Go through it key by key, to forgive `x = 3.0` or to say what is wrong in this format's own words.
    fields = _fields(record)
    for key in table:
        if key not in fields:
            _refuse_misplaced_key(place, key)
            raise ScenarioError(f"{place}: unknown key {format_value(key)}; {suggest(key, fields)}")
    for key, field in fields.items():
        if field.required and key not in table:
            raise ScenarioError(f"{place}: the key {key!r} is missing")
    return record(**{key: read_value(key_path(place, key), given, fields[key].type) for key, given in table.items()})


def _entries(document: dict[str, Any], key: str, record: type[_Record]) -> tuple[_Record, ...]:
    tables = document.get(key, [])
    if not isinstance(tables, list):
        raise ScenarioError(
            f"{key}: must be a list, not {format_value(tables)}; write {key} = [{{ ... }}] or [[{key}]]"
        )
    values.check_count(key, len(tables), limits.ENTRIES[key], "entries")
    for table in tables:
        if isinstance(table, dict) and isinstance(table.get("type"), str):
            table["type"] = table["type"].lower()
    return tuple(read_record(entry_path(key, index), table, record) for index, table in enumerate(tables))


def _named_tables(document: dict[str, Any], key: str, limit: int, fields: Collection[str]) -> dict[str, Any]:
    tables = read_table(key, document.get(key, {}))
    counted = tables.keys() - {*FORMAT_2_UNITS, *FORMAT_2_BUILDINGS}
    values.check_count(key, len(counted), limit, "entries")
    for name, table in tables.items():
        if not isinstance(table, dict):
            if name in fields:
                raise ScenarioError(f"{key}: the header must say what {name!r} is for, as in [{key}.NAME]")
            _refuse_misplaced_key(key, name)
    return tables


def _types(
    document: dict[str, Any], key: str, record: type[_Record], built_in: dict[str, _Record]
) -> dict[str, _Record]:
    types = dict(built_in)
    spellings: dict[str, str] = {}
    for spelling, table in _named_tables(document, key, limits.TYPES, record.__struct_fields__).items():
        name = spelling.lower()
        if (first := spellings.setdefault(name, spelling)) != spelling:
            raise ScenarioError(
                f"{key}: {format_value(first)} and {format_value(spelling)} are one type, since names ignore case"
            )
        defaults = msgspec.structs.asdict(built_in[name]) if name in built_in else None
        if isinstance(table, dict) and table.get("wall_dps") == SAME_AS_DPS:
            table["wall_dps"] = None
        try:
            types[name] = read_record(key_path(key, spelling), table, record, defaults)
        except ScenarioError as error:
            # A few values under an unknown name were most likely meant for a built-in type.
            if defaults is None and isinstance(table, dict) and table.keys() < set(record.__struct_fields__):
                raise ScenarioError(f"{error}; to change a built-in type, {suggest(name, built_in)}") from None
            raise
    return types


def _terrain(document: dict[str, Any]) -> dict[str, Terrain]:
    kinds = registered_kinds()
    terrain = {}
    for letter, table in _named_tables(document, "terrain", limits.TERRAINS, Terrain.__struct_fields__).items():
        kind = kinds.get(letter)
        defaults = msgspec.structs.asdict(Terrain(kind.name, kind.cost)) if kind else {"name": letter}
        place = key_path("terrain", letter)
        values.check_terrain_letter(place, letter)
        terrain[letter] = read_record(place, table, Terrain, defaults)
    return terrain
