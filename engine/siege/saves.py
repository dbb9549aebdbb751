"""Reads and writes the saved game and the best scores. Both are JSON, checked on reading and written atomically."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, ScenarioError, dumps, loads
from engine.scenario.atomic_write import replacing
from engine.scenario.errors import cause_of, errors_prefixed_with
from engine.scenario.files import read_text
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin, level_name
from engine.siege.map_import import MAX_BUILDINGS, to_siege_map
from engine.siege.map_queries import can_stand
from engine.siege.waves import WAVES

FORMAT = 1
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Header(msgspec.Struct):
    format: int


class _SavedGame(_Header, forbid_unknown_fields=True):
    """The fields of a `Campaign`, under their keys in the file. The maps are the text of scenario files."""

    seed: Annotated[int, msgspec.Meta(ge=0, le=rules.MAX_SEED)]
    level: str
    wave: Annotated[int, msgspec.Meta(ge=0, lt=len(WAVES))]
    gold: _Count
    allies: Annotated[int, msgspec.Meta(ge=0, le=rules.MAX_ALLIES)]
    score: _Count
    kills: _Count
    ticks: _Count
    commander_cell: tuple[int, int] = msgspec.field(name="post")
    ruins: tuple[Ruin, ...]
    original_map: str = msgspec.field(name="land")
    map: str = msgspec.field(name="fort")


class _SavedScores(_Header, forbid_unknown_fields=True):
    best: dict[str, _Count]


_Contents = TypeVar("_Contents", _SavedGame, _SavedScores)


def _read(path: Path, contents_type: type[_Contents]) -> _Contents:
    text = read_text(path)
    try:
        file_format = msgspec.json.decode(text, type=_Header).format
        if file_format != FORMAT:
            raise ScenarioError(f"it is in format {file_format}, and this version of Breachline reads format {FORMAT}")
        return msgspec.json.decode(text, type=contents_type)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ScenarioError(f"it is damaged: {error}") from None


def _write(path: Path, contents: _Header) -> None:
    with errors_prefixed_with(f"{path}: not saved"):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_bytes(msgspec.json.format(msgspec.json.encode(contents)))
        except OSError as error:
            raise ScenarioError(cause_of(error)) from None


def _saved_fields(source: Campaign | _SavedGame) -> dict[str, Any]:
    """The fields that a campaign and a saved game have in common."""
    return {name: getattr(source, name) for name in _SavedGame.__struct_fields__ if name != "format"}


def save_game(campaign: Campaign, path: Path) -> None:
    """Write a game to a file. On failure it raises `ScenarioError`, and the earlier save is unharmed."""
    fields = _saved_fields(campaign)
    fields["original_map"] = dumps(campaign.original_map)
    fields["map"] = dumps(campaign.map)
    _write(path, _SavedGame(FORMAT, **fields))


def load_game(path: Path) -> Campaign:
    """Read a saved game. On failure it raises `ScenarioError`, which names the file and the cause."""
    with errors_prefixed_with(str(path)):
        saved = _read(path, _SavedGame)
        fields = _saved_fields(saved)
        fields["original_map"] = to_siege_map(loads(saved.original_map, "land"))
        fields["map"] = loads(saved.map, "fort")
        fields["level"] = level_name(saved.level)
        campaign = Campaign(**fields)
        _check_consistency(campaign)
        return campaign


def _unchangeable_parts(scenario: Scenario) -> tuple[object, ...]:
    """The parts of a map that no purchase and no wave can change."""
    base = [(building.type, building.x, building.y) for building in scenario.buildings[:1]]
    rest = msgspec.structs.replace(scenario, rows=(), buildings=(), wall_hp=())
    return scenario.width, scenario.height, base, rest


def _check_consistency(campaign: Campaign) -> None:
    """Raise `ScenarioError` if play could not have led to this campaign, in a way that would break a wave."""
    scenario = campaign.map
    fits_original = _unchangeable_parts(scenario) == _unchangeable_parts(campaign.original_map)
    if not fits_original or len(scenario.buildings) > MAX_BUILDINGS:
        raise ScenarioError("it is damaged: its fort does not fit its land")
    starting_cells = [campaign.commander_cell, *((camp.x, camp.y) for camp in scenario.spawns)]
    if not all(can_stand(scenario, cell) for cell in starting_cells):
        raise ScenarioError("it is damaged: the Commander or a camp is not on open ground")
    wall_letters = {letter for letter, kind in scenario.kinds().items() if kind.access == BREAKABLE}
    for ruin in campaign.ruins:
        is_on_ground = can_stand(scenario, (ruin.x, ruin.y)) and scenario.rows[ruin.y][ruin.x] == DEFAULT.letter
        if ruin.letter not in wall_letters or not is_on_ground:
            raise ScenarioError(f"it is damaged: no wall can have fallen at ({ruin.x}, {ruin.y})")


def save_scores(best_scores: dict[str, int], path: Path) -> None:
    """Write the best score of each level."""
    _write(path, _SavedScores(FORMAT, best_scores))


def load_scores(path: Path) -> dict[str, int]:
    """Read the best score of each level."""
    with errors_prefixed_with(str(path)):
        return _read(path, _SavedScores).best


def set_aside(path: Path, reason: str) -> Path:
    """Rename a file so that no save overwrites it, as in `siege-game-damaged-1.json`. Returns the new path."""
    number = 1
    while (new_path := path.with_name(f"{path.stem}-{reason}-{number}{path.suffix}")).exists():
        number += 1
    return path.rename(new_path)
