"""Maps from elsewhere: Moving AI's `.map` and `.scen`, and Tiled's `.tmx` and `.tmj`."""

from engine.scenario.importers.map_files import SUFFIXES as SUFFIXES
from engine.scenario.importers.map_files import import_scenario, read_map
from engine.scenario.importers.model import ImportedMap, LayerChoiceNeeded, Options
from engine.scenario.importers.movingai import Problem, read_problems

__all__ = [
    "ImportedMap",
    "LayerChoiceNeeded",
    "Options",
    "Problem",
    "import_scenario",
    "read_map",
    "read_problems",
]
