"""Reads and writes the saved game and the best scores. Both are JSON, checked on reading and written atomically."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, ScenarioError, dumps, loads
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.saved_files import SavedFile, read_saved, write_saved
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin, level_name
from engine.siege.map_import import MAX_BUILDINGS, to_siege_map
from engine.siege.map_queries import can_stand
from engine.siege.waves import WAVES

FORMAT = 1
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _SavedGame(SavedFile, forbid_unknown_fields=True):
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


class _SavedScores(SavedFile, forbid_unknown_fields=True):
    best: dict[str, _Count]


def _saved_fields(source: Campaign | _SavedGame) -> dict[str, Any]:
    """The fields that a campaign and a saved game have in common."""
    return {name: getattr(source, name) for name in _SavedGame.__struct_fields__ if name != "format"}


def save_game(campaign: Campaign, path: Path) -> None:
    """Write a game to a file. On failure it raises `ScenarioError`, and the earlier save is unharmed."""
    fields = _saved_fields(campaign)
    fields["original_map"] = dumps(campaign.original_map)
    fields["map"] = dumps(campaign.map)
    write_saved(path, _SavedGame(FORMAT, **fields))


def load_game(path: Path) -> Campaign:
    """Read a saved game. On failure it raises `ScenarioError`, which names the file and the cause."""
    with errors_prefixed_with(str(path)):
        saved = read_saved(path, _SavedGame, FORMAT)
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
    write_saved(path, _SavedScores(FORMAT, best_scores))


def load_scores(path: Path) -> dict[str, int]:
    """Read the best score of each level."""
    with errors_prefixed_with(str(path)):
        return read_saved(path, _SavedScores, FORMAT).best
