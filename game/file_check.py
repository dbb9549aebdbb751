"""Works out what kind of file a map or a saved file is, and whether the game can read it. Nothing is written."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.challenges.catalogue import load_level
from engine.challenges.progress import load_records
from engine.challenges.reading import is_level_text
from engine.scenario import ScenarioError, load
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.files import read_text
from engine.scenario.importers import SUFFIXES, Options, read_map, read_problems
from engine.sharing.files import is_code_file, read_code_file
from engine.siege import saves
from game.settings import Settings, read_settings

_JSON_KEY = re.compile(r'"(\w+)"\s*:')
_IDENTIFYING_KEYS = {
    "map": {"layers", "tilesets", "tiledversion"},
    "siege-game": {"wave", "ruins", "land", "fort"},
    "siege-scores": {"best"},
    "challenge-progress": {"records"},
    "settings": set(Settings.__struct_fields__),
}
"""The JSON keys that identify each kind. They are tried in order, and no later kind has an earlier one's keys."""


@dataclass(frozen=True)
class CheckResult:
    """What `check_file` found out about a file."""

    kind: str
    error: str = ""
    """Why the file cannot be read, or empty if it can."""
    facts: dict[str, int] = field(default_factory=dict)


def _kind_of(path: Path) -> str:
    """Identify a file by its contents, so that a renamed or truncated one is recognised, or else by its name."""
    suffix = path.suffix.lower()
    if suffix in SUFFIXES and suffix != ".json":
        return "map"
    if suffix == ".scen":
        return "problems"
    if is_code_file(path):
        return "code"
    text = ""
    with contextlib.suppress(ScenarioError):  # The file's own reader will say why.
        text = read_text(path)
    is_json = text.lstrip().startswith("{")
    if not is_json and suffix != ".json":
        return "level" if is_level_text(text) else "scenario"
    keys = set(_JSON_KEY.findall(text))
    by_keys = (kind for kind, identifying in _IDENTIFYING_KEYS.items() if keys & identifying)
    by_name = (kind for kind in _IDENTIFYING_KEYS if path.name.lower().startswith(kind))
    return next(by_keys, None) or next(by_name, "unknown")


def _check_scenario(file: str) -> dict[str, int]:
    load(file)
    return {}


def _check_map(file: str) -> dict[str, int]:
    read_map(file, Options(open_ground=True))  # Which layers are walls is asked later.
    return {}


def _check_problems(file: str) -> dict[str, int]:
    read_problems(file)
    return {}


def _check_settings(file: str) -> dict[str, int]:
    with errors_prefixed_with(file):
        read_text(Path(file))  # The game accepts a missing settings file, but the check should report it.
        _, fault = read_settings(Path(file))
        if fault:
            raise ScenarioError(fault)
    return {}


class _SiegeProgress(NamedTuple):
    wave: int
    gold: int
    score: int


def _check_siege_game(file: str) -> dict[str, int]:
    game = saves.load_game(Path(file))
    return _SiegeProgress(game.wave, game.gold, game.score)._asdict()


def _check_siege_scores(file: str) -> dict[str, int]:
    saves.load_scores(Path(file))
    return {}


def _check_level(file: str) -> dict[str, int]:
    load_level(file)
    return {}


def _check_challenge_progress(file: str) -> dict[str, int]:
    records = load_records(Path(file))
    return {"levels": len(records), "stars": sum(record.stars for record in records.values())}


def _check_code(file: str) -> dict[str, int]:
    read_code_file(Path(file))
    return {}


def _check_unknown(file: str) -> dict[str, int]:
    with errors_prefixed_with(file):
        read_text(Path(file))
        raise ScenarioError("it is not a Tiled map, the settings, the progress in Challenges, or a file of Siege")


_CHECKS: dict[str, Callable[[str], dict[str, int]]] = {
    "scenario": _check_scenario,
    "map": _check_map,
    "problems": _check_problems,
    "settings": _check_settings,
    "siege-game": _check_siege_game,
    "siege-scores": _check_siege_scores,
    "level": _check_level,
    "challenge-progress": _check_challenge_progress,
    "code": _check_code,
    "unknown": _check_unknown,
}


def check_file(file: str) -> CheckResult:
    """Read a file, or a ready map, with the reader that the game itself would use."""
    kind = _kind_of(Path(file))
    try:
        return CheckResult(kind, facts=_CHECKS[kind](file))
    except ScenarioError as error:
        return CheckResult(kind, str(error))
