"""Tells what kind of file a map or a saved file is, and whether the game can read it. Nothing is written."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from engine.scenario import ScenarioError, load
from engine.scenario.errors import naming
from engine.scenario.files import read_text
from engine.scenario.importers import SUFFIXES, Options, read_map, read_problems
from engine.siege import saves
from game.settings import Settings, read_settings

_JSON_KEY = re.compile(r'"(\w+)"\s*:')
_TELLING_KEYS = {
    "map": {"layers", "tilesets", "tiledversion"},
    "siege-game": {"wave", "gold", "land", "fort"},
    "siege-scores": {"best"},
    "settings": set(Settings.__struct_fields__),
}
"""By kind, keys that none of the kinds below it has."""


@dataclass(frozen=True)
class Verdict:
    kind: str
    error: str = ""
    """Why the file is not sound; empty if it is."""
    facts: dict[str, int] = field(default_factory=dict)


def _kind_of(path: Path) -> str:
    """By the contents, so that a renamed file is known, or one cut short. The name decides where they say nothing."""
    suffix = path.suffix.lower()
    if suffix in SUFFIXES and suffix != ".json":
        return "map"
    if suffix == ".scen":
        return "problems"
    text = ""
    with contextlib.suppress(ScenarioError):  # The file's own reader will say why.
        text = read_text(path)
    is_json = text.lstrip().startswith("{")
    if not is_json and suffix != ".json":
        return "scenario"
    keys = set(_JSON_KEY.findall(text))
    by_keys = (kind for kind, telling in _TELLING_KEYS.items() if keys & telling)
    by_name = (kind for kind in _TELLING_KEYS if path.name.lower().startswith(kind))
    return next(by_keys, None) or next(by_name, "unknown")


def _scenario(file: str) -> dict[str, int]:
    load(file)
    return {}


def _map(file: str) -> dict[str, int]:
    read_map(file, Options(open_ground=True))  # Which layers are walls is asked later.
    return {}


def _problems(file: str) -> dict[str, int]:
    read_problems(file)
    return {}


def _settings(file: str) -> dict[str, int]:
    with naming(file):
        read_text(Path(file))  # To the game a missing file is no fault, but here it is.
        _, fault = read_settings(Path(file))
        if fault:
            raise ScenarioError(fault)
    return {}


def _siege_game(file: str) -> dict[str, int]:
    game = saves.load_game(Path(file))
    return {"wave": game.wave, "gold": game.gold, "score": game.score}


def _siege_scores(file: str) -> dict[str, int]:
    saves.load_scores(Path(file))
    return {}


def _unknown(file: str) -> dict[str, int]:
    with naming(file):
        read_text(Path(file))
        raise ScenarioError("it is not a Tiled map, the settings, or a game or the scores of Siege")


_READERS: dict[str, Callable[[str], dict[str, int]]] = {
    "scenario": _scenario,
    "map": _map,
    "problems": _problems,
    "settings": _settings,
    "siege-game": _siege_game,
    "siege-scores": _siege_scores,
    "unknown": _unknown,
}


def check_file(file: str) -> Verdict:
    """Read a file, or a ready map, with the reader that the game itself would use."""
    kind = _kind_of(Path(file))
    try:
        return Verdict(kind, facts=_READERS[kind](file))
    except ScenarioError as error:
        return Verdict(kind, str(error))
