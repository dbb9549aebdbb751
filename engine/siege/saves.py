"""The saved game and the best scores. Both are JSON, checked when read and replaced in one step when written."""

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
from engine.siege.construction import can_stand
from engine.siege.maps import MOST_BUILDINGS, adopt

FORMAT = 1
_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class _Header(msgspec.Struct):
    format: int


class _Game(_Header, forbid_unknown_fields=True):
    seed: Annotated[int, msgspec.Meta(ge=0, le=rules.LARGEST_SEED)]
    level: str
    wave: Annotated[int, msgspec.Meta(ge=0, lt=len(rules.WAVES))]
    gold: _Count
    allies: Annotated[int, msgspec.Meta(ge=0, le=rules.ALLIES)]
    score: _Count
    kills: _Count
    ticks: _Count
    post: tuple[int, int]
    ruins: tuple[Ruin, ...]
    land: str
    fort: str
    """Both as scenario files."""


class _Scores(_Header, forbid_unknown_fields=True):
    best: dict[str, _Count]


_File = TypeVar("_File", _Game, _Scores)


def _read(path: Path, shape: type[_File]) -> _File:
    text = read_text(path)
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise ScenarioError(f"it is in format {found}, and this version of Breachline reads format {FORMAT}")
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ScenarioError(f"it is damaged: {error}") from None


def _write(path: Path, contents: _Header) -> None:
    with errors_prefixed_with(f"{path}: not saved"):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(contents)))
        except OSError as error:
            raise ScenarioError(cause_of(error)) from None


def save_game(game: Campaign, path: Path) -> None:
    """If this fails, `ScenarioError` is raised and the earlier save is still whole."""
    fields: dict[str, Any] = {name: getattr(game, name) for name in _Game.__struct_fields__[1:]}
    fields |= {"land": dumps(game.land), "fort": dumps(game.fort)}
    _write(path, _Game(FORMAT, **fields))


def load_game(path: Path) -> Campaign:
    """Raises `ScenarioError`, naming the file and the cause. The file is left as it is."""
    with errors_prefixed_with(str(path)):
        saved = _read(path, _Game)
        fields: dict[str, Any] = {name: getattr(saved, name) for name in _Game.__struct_fields__[1:]}
        land = adopt(loads(saved.land, "land"))
        fort = loads(saved.fort, "fort")
        _check_fort(saved, land, fort)
        fields |= {"level": level_name(saved.level), "land": land, "fort": fort}
        return Campaign(**fields)


def _check_fort(saved: _Game, land: Scenario, fort: Scenario) -> None:
    def setting(scenario: Scenario) -> tuple[object, ...]:
        base = [(building.type, building.x, building.y) for building in scenario.buildings[:1]]
        rest = msgspec.structs.replace(scenario, rows=(), buildings=(), wall_hp=())
        return scenario.width, scenario.height, base, rest

    if setting(fort) != setting(land) or len(fort.buildings) > MOST_BUILDINGS:
        raise ScenarioError("it is damaged: its fort does not fit its land")
    if not all(can_stand(fort, cell) for cell in (saved.post, *((camp.x, camp.y) for camp in fort.spawns))):
        raise ScenarioError("it is damaged: the Commander or a camp is not on open ground")
    walls = {letter for letter, kind in fort.kinds().items() if kind.access == BREAKABLE}
    for ruin in saved.ruins:
        on_ground = can_stand(fort, (ruin.x, ruin.y)) and fort.rows[ruin.y][ruin.x] == DEFAULT.letter
        if ruin.letter not in walls or not on_ground:
            raise ScenarioError(f"it is damaged: no wall can have fallen at ({ruin.x}, {ruin.y})")


def save_scores(best: dict[str, int], path: Path) -> None:
    _write(path, _Scores(FORMAT, best))


def load_scores(path: Path) -> dict[str, int]:
    """The best score by level."""
    with errors_prefixed_with(str(path)):
        return _read(path, _Scores).best


def set_aside(path: Path, why: str) -> Path:
    """Move a file to a name that nothing writes to, and return that."""
    number = 1
    while (kept := path.with_name(f"{path.stem}-{why}-{number}{path.suffix}")).exists():
        number += 1
    return path.rename(kept)
