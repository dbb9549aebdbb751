"""Reading any map file, for the library or as a scenario."""

import os
from pathlib import Path

import numpy as np

from engine.grid.kinds import registered_kinds
from engine.scenario import limits
from engine.scenario.errors import ScenarioError
from engine.scenario.importers.model import ImportedMap, Options
from engine.scenario.importers.movingai import read_grid
from engine.scenario.importers.tiled import read_tiled
from engine.scenario.model import Scenario, Terrain
from engine.scenario.validation import validate

SUFFIXES = (".map", ".tmx", ".tmj", ".json")
_SPARE_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def read_map(path: str | os.PathLike[str], options: Options | None = None) -> ImportedMap:
    """Read a Moving AI or Tiled map, of squares or hexes. Call `nav_grid` on the result to search it.

    Args:
        path: A `.map`, `.tmx`, `.tmj` or `.json` file of at most 32 MiB and 2,048 cells a side.
        options: What is solid in a Tiled map, where its own properties do not say.

    Raises:
        LayerChoiceNeeded: Nothing says which tiles are solid.
        ScenarioError: The file cannot be read. This is a `ValueError`.
    """
    return _read(Path(path), options or Options(), squares_only=False)


def _read(path: Path, options: Options, squares_only: bool) -> ImportedMap:
    try:
        if path.suffix.lower() not in SUFFIXES:
            raise ScenarioError(f"is not a map to import; those end in {', '.join(SUFFIXES)}")
        if path.suffix.lower() != ".map":
            return read_tiled(path, options, squares_only)
        if options.wall_layers or options.rock_layers or options.wall_tiles or options.rock_tiles:
            raise ScenarioError("a Moving AI map has no layers or tiles to choose")
        return read_grid(path)
    except ScenarioError as error:
        error.args = (f"{path}: {error}",)  # Changing it in place keeps its class and its `layers`.
        raise


def import_scenario(path: str | os.PathLike[str], options: Options | None = None) -> Scenario:
    """Read a map of square cells as a scenario that has no buildings or units yet.

    Args:
        path: A map file, as for `read_map`.
        options: What is solid in a Tiled map, where its own properties do not say.

    Raises:
        LayerChoiceNeeded: Nothing says which tiles are solid.
        ScenarioError: The file cannot be read, or is a hex map.
    """
    imported = _read(Path(path), options or Options(), squares_only=True)
    registered = registered_kinds()
    own = [kind for kind in imported.kinds if kind != registered[kind.letter]]
    spare = [letter for letter in _SPARE_LETTERS if letter not in registered]
    if len(own) > len(spare):
        raise ScenarioError(f"{path}: its tiles have {len(own)} different costs, over the limit of {len(spare)}")
    letter_of = dict(zip(own, spare, strict=False))
    letters = np.array([letter_of.get(kind, kind.letter) for kind in imported.kinds])[imported.cells]
    scenario = Scenario(
        rows=tuple(letters.view(f"U{letters.shape[1]}").ravel().tolist()),
        name="".join(filter(str.isprintable, Path(path).stem))[: limits.NAME_CHARACTERS],
        terrain={letter: Terrain(kind.name, kind.cost) for kind, letter in letter_of.items()},
    )
    validate(scenario)
    return scenario
