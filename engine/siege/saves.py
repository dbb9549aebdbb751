"""Reads and writes the saved game and the best scores. Both are JSON, checked on reading and written atomically."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, ScenarioError, dumps, editing, loads, validate
from engine.scenario.errors import errors_prefixed_with
from engine.scenario.model import Building
from engine.scenario.saved_files import SavedFile, read_saved, write_saved
from engine.siege import rules
from engine.siege.campaign import OWN_MAP, Campaign, Ruin, level_name
from engine.siege.map_import import MAX_BUILDINGS, MAX_CELLS, to_siege_map
from engine.siege.map_queries import Cell, can_stand, is_wall
from engine.siege.maps import BUILT_IN_MAPS
from engine.siege.rulebook import VERSION_1_0
from engine.siege.upgrades import MAX_REPEATS, upgraded_map

GAME_FORMAT = 2
SCORES_FORMAT = 1
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
_MAX_PLACED = msgspec.Meta(max_length=MAX_CELLS)


class _SavedGame(SavedFile, forbid_unknown_fields=True):
    """The fields of a `Campaign`, under their keys in the file. The maps are the text of scenario files.

    Format 1 lacks the fields that have defaults, and the defaults describe its games.
    """

    seed: Annotated[int, msgspec.Meta(ge=0, le=rules.MAX_SEED)]
    level: str
    wave: Annotated[int, msgspec.Meta(ge=0, lt=rules.MAX_WAVES)]
    gold: _Count
    allies: Annotated[int, msgspec.Meta(ge=0, le=rules.MAX_ALLIES)]
    score: _Count
    kills: _Count
    ticks: _Count
    commander_cell: Cell = msgspec.field(name="post")
    ruins: Annotated[tuple[Ruin, ...], _MAX_PLACED]
    original_map: str = msgspec.field(name="land")
    map: str = msgspec.field(name="fort")
    rulebook_name: str = msgspec.field(name="rules", default=VERSION_1_0)
    map_kind: str = OWN_MAP
    endless: bool = False
    is_ranked: bool = msgspec.field(name="ranked", default=True)
    upgrades: Annotated[tuple[str, ...], msgspec.Meta(max_length=rules.MAX_WAVES)] = ()
    gates: Annotated[tuple[Cell, ...], _MAX_PLACED] = ()
    wrecks: Annotated[tuple[Building, ...], _MAX_PLACED] = ()


class _SavedScores(SavedFile, forbid_unknown_fields=True):
    best: dict[str, _Count]
    """By `Campaign.record_key`."""


def _saved_fields(source: Campaign | _SavedGame) -> dict[str, Any]:
    """The fields that a campaign and a saved game have in common."""
    return {name: getattr(source, name) for name in _SavedGame.__struct_fields__ if name != "format"}


def save_game(campaign: Campaign, path: Path) -> None:
    """Write a game to a file. On failure it raises `ScenarioError`, and the earlier save is unharmed."""
    fields = _saved_fields(campaign)
    fields["original_map"] = dumps(campaign.original_map)
    fields["map"] = dumps(campaign.map)
    write_saved(path, _SavedGame(GAME_FORMAT, **fields))


def load_game(path: Path) -> Campaign:
    """Read a saved game. On failure it raises `ScenarioError`, which names the file and the cause."""
    with errors_prefixed_with(str(path)):
        saved = read_saved(path, _SavedGame, GAME_FORMAT)
        fields = _saved_fields(saved)
        fields["original_map"] = to_siege_map(loads(saved.original_map, "land"), saved.rulebook_name)
        fields["map"] = loads(saved.map, "fort")
        fields["level"] = level_name(saved.level)
        campaign = Campaign(**fields)
        _check_progress(campaign)
        campaign = _with_fort_on_its_land(campaign)
        _check_places(campaign)
        return campaign


def _check_progress(campaign: Campaign) -> None:
    if campaign.wave >= campaign.wave_count:
        raise ScenarioError(f"it is damaged: it is past wave {campaign.wave_count}, the last")
    if campaign.map_kind not in (*BUILT_IN_MAPS, OWN_MAP):
        raise ScenarioError("it is damaged: its map_kind is none of Siege's")
    upgrades = campaign.upgrades
    are_known = all(name in campaign.rulebook.upgrades and upgrades.count(name) <= MAX_REPEATS for name in upgrades)
    if not are_known or len(upgrades) > campaign.wave:
        raise ScenarioError("it is damaged: it has upgrades that it cannot have chosen")


def _outline(scenario: Scenario) -> tuple[object, ...]:
    """The parts of a map that no purchase and no wave can change."""
    base = [(building.type, building.x, building.y) for building in scenario.buildings[:1]]
    return scenario.width, scenario.height, base, scenario.spawns, scenario.terrain


def _with_fort_on_its_land(campaign: Campaign) -> Campaign:
    """Take the cells and the buildings from the saved fort, and all else from the land and the upgrades."""
    fort = campaign.map
    if _outline(fort) != _outline(campaign.original_map) or len(fort.buildings) > MAX_BUILDINGS:
        raise ScenarioError("it is damaged: its fort does not fit its land")
    built = replace(campaign.original_map, rows=fort.rows, buildings=fort.buildings, wall_hp=fort.wall_hp)
    with errors_prefixed_with("it is damaged: its fort does not fit its land"):
        validate(built)
    return replace(campaign, map=upgraded_map(replace(campaign, map=built)))


def _check_places(campaign: Campaign) -> None:
    """Raise `ScenarioError` if play could not have put things where they are, in a way that would break a wave."""
    scenario = campaign.map
    starting_cells = [campaign.commander_cell, *((camp.x, camp.y) for camp in scenario.spawns)]
    if not all(can_stand(scenario, cell) for cell in starting_cells):
        raise ScenarioError("it is damaged: the Commander or a camp is not on open ground")
    wall_letters = {letter for letter, kind in scenario.kinds().items() if kind.access == BREAKABLE}
    taken = set(starting_cells[1:])
    for ruin in campaign.ruins:
        if ruin.letter not in wall_letters or not _claim_ground(scenario, [(ruin.x, ruin.y)], taken):
            raise ScenarioError(f"it is damaged: no wall can have fallen at ({ruin.x}, {ruin.y})")
    ruined = {(ruin.x, ruin.y) for ruin in campaign.ruins}
    for x, y in campaign.gates:
        if not is_wall(scenario, (x, y)) and (x, y) not in ruined:
            raise ScenarioError(f"it is damaged: there is no wall for the gate at ({x}, {y})")
    for wreck in campaign.wrecks:
        is_gun = wreck.type in campaign.rulebook.on_sale() and wreck == Building(wreck.type, wreck.x, wreck.y)
        if not is_gun or not _claim_ground(scenario, editing.footprint(scenario, wreck), taken):
            raise ScenarioError(f"it is damaged: no gun can have fallen at ({wreck.x}, {wreck.y})")


def _claim_ground(scenario: Scenario, cells: list[Cell], taken: set[Cell]) -> bool:
    """Add cells to those taken. Returns whether all were plain, open ground that was not taken before."""
    are_free = taken.isdisjoint(cells)
    taken.update(cells)
    return are_free and all(can_stand(scenario, (x, y)) and scenario.rows[y][x] == DEFAULT.letter for x, y in cells)


def save_scores(best_scores: dict[str, int], path: Path) -> None:
    """Write the records."""
    write_saved(path, _SavedScores(SCORES_FORMAT, best_scores))


def load_scores(path: Path) -> dict[str, int]:
    """Read the records."""
    with errors_prefixed_with(str(path)):
        return read_saved(path, _SavedScores, SCORES_FORMAT).best
