"""Battles as data: the model, its TOML files and the ready maps."""

from engine.scenario.errors import ScenarioError
from engine.scenario.files import load, ready_maps, save
from engine.scenario.model import (
    BUILDING_TYPES,
    UNIT_TYPES,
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
from engine.scenario.reading import loads
from engine.scenario.validation import validate
from engine.scenario.writing import dumps

__all__ = [
    "BUILDING_TYPES",
    "UNIT_TYPES",
    "Building",
    "BuildingType",
    "Deployment",
    "Edit",
    "Scenario",
    "ScenarioError",
    "Settings",
    "Spawn",
    "Terrain",
    "UnitType",
    "WallHp",
    "dumps",
    "load",
    "loads",
    "ready_maps",
    "save",
    "validate",
]
