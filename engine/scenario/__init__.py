"""Battles as data: the model, its TOML files and the ready maps. `editing` holds the editor's functions."""

from engine.scenario.errors import ScenarioError
from engine.scenario.files import load, ready_maps, save
from engine.scenario.model import Scenario
from engine.scenario.reading import loads
from engine.scenario.validation import validate
from engine.scenario.writing import dumps

__all__ = ["Scenario", "ScenarioError", "dumps", "load", "loads", "ready_maps", "save", "validate"]
