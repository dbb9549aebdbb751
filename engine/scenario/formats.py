"""What each version of the file format can say. Format 2 adds a few keys, and the built-in types that use them."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from engine.scenario.model import (
    BUILDING_TYPES,
    FORMAT_2_BUILDINGS,
    FORMAT_2_UNITS,
    UNIT_TYPES,
    Building,
    BuildingType,
    Scenario,
    UnitType,
)

_Type = TypeVar("_Type", bound=msgspec.Struct)

NEWEST_FORMAT = 2
FORMAT_1_UNIT_TYPES = {name: unit for name, unit in UNIT_TYPES.items() if name not in FORMAT_2_UNITS}
FORMAT_1_BUILDING_TYPES = {
    name: building for name, building in BUILDING_TYPES.items() if name not in FORMAT_2_BUILDINGS
}
FORMAT_2_KEYS: dict[type[msgspec.Struct], dict[str, object]] = {
    UnitType: {"range": 0.0, "wall_dps": None},
    BuildingType: {"min_range": 0.0, "splash": 0.0},
    Building: {"required": True},
}
"""The keys that format 1 lacks, each with the value that it has there."""
SAME_AS_DPS = "dps"
"""How a file spells a `wall_dps` of None, to undo that of a built-in type."""


def built_in_types(file_format: int) -> tuple[dict[str, UnitType], dict[str, BuildingType]]:
    """The unit types and building types that a file of this format has without defining them."""
    if file_format == 1:
        return FORMAT_1_UNIT_TYPES, FORMAT_1_BUILDING_TYPES
    return UNIT_TYPES, BUILDING_TYPES


def types_to_write(types: Mapping[str, _Type], built_in: Mapping[str, _Type]) -> dict[str, _Type]:
    """The types that a file must describe, because reading it would not bring them back."""
    return {name: record for name, record in types.items() if record != built_in.get(name)}


def oldest_format(scenario: Scenario) -> int:
    """The oldest format that can hold a valid scenario."""
    records: list[msgspec.Struct] = [*scenario.buildings]
    records += [scenario.building_types[name] for name in {building.type for building in scenario.buildings}]
    records += [scenario.unit_types[name] for name in {deployment.type for deployment in scenario.deployments}]
    records += types_to_write(scenario.building_types, BUILDING_TYPES).values()
    records += types_to_write(scenario.unit_types, UNIT_TYPES).values()
    return 2 if any(map(needs_format_2, records)) else 1


def needs_format_2(record: msgspec.Struct) -> bool:
    """Whether a type or a building has a value that format 1 cannot say."""
    keys = next(keys for record_class, keys in FORMAT_2_KEYS.items() if isinstance(record, record_class))
    return any(getattr(record, key) != default for key, default in keys.items())
