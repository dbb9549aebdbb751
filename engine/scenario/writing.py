"""From a scenario to TOML text that looks typed by hand and diffs line by line."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec
import tomli_w

from engine.scenario import limits
from engine.scenario.formats import SAME_AS_DPS, built_in_types, oldest_format, types_to_write
from engine.scenario.model import BUILDING_TYPES, UNIT_TYPES, Scenario
from engine.scenario.validation import validate


def dumps(scenario: Scenario) -> str:
    """Write a scenario as TOML text, which `loads` reads back as an equal scenario.

    The text is in format 1 whenever that can hold the scenario.

    Args:
        scenario: The scenario to write.

    Raises:
        ScenarioError: The scenario is not valid.
    """
    validate(scenario)
    file_format = oldest_format(scenario)
    built_in_units, built_in_buildings = built_in_types(file_format)
    lines = [f"format = {file_format}"]
    for key, default in (("name", ""), ("description", ""), ("stacking", True)):
        if (value := getattr(scenario, key)) != default:
            lines.append(f"{key} = {literal(value)}")
    lines += ['map = """', *scenario.rows, '"""']  # No map letter needs escaping.
    for key in limits.ENTRIES:
        if entries := getattr(scenario, key):
            lines += [f"{key} = [", *(f"  {{ {', '.join(_pairs(item))} }}," for item in entries), "]"]
    if settings := _pairs(scenario.settings):
        lines += ["", "[settings]", *settings]
    lines += _tables("unit_types", types_to_write(scenario.unit_types, UNIT_TYPES), built_in_units)
    lines += _tables("building_types", types_to_write(scenario.building_types, BUILDING_TYPES), built_in_buildings)
    lines += _tables("terrain", scenario.terrain, {})
    return "\n".join(lines) + "\n"


def _tables(key: str, records: Mapping[str, msgspec.Struct], built_in: Mapping[str, msgspec.Struct]) -> Iterator[str]:
    for name, record in records.items():
        header = tomli_w.dumps({key: {name: {}}}).rstrip("\n")
        yield from ("", header, *_pairs(record, built_in.get(name)))


def _pairs(record: msgspec.Struct, base: msgspec.Struct | None = None) -> list[str]:
    """`key = value` for each field that differs from the base, or else from its default."""
    keys = record.__struct_fields__
    if base is None:
        defaults = dict(zip(reversed(keys), reversed(record.__struct_defaults__), strict=False))
    else:
        defaults = msgspec.structs.asdict(base)
    return [
        f"{key} = {literal(value)}"
        for key, value in zip(keys, msgspec.structs.astuple(record), strict=True)
        if key not in defaults or value != defaults[key]
    ]


@lru_cache(maxsize=1024, typed=True)
def literal(value: Any) -> str:
    """A number, a text or a truth value as TOML."""
    if value is None:  # Only a `wall_dps` can be None where its base is not.
        value = SAME_AS_DPS
    if not isinstance(value, str | bool):
        value = int(value) if float(value).is_integer() else float(value)
    return tomli_w.dumps({"key": value}).removeprefix("key = ").removesuffix("\n")
