"""From a base or a result to its code, and back. A code is untrusted, so all that comes out of one is checked."""

import importlib.metadata
import zlib
from typing import Annotated

import msgspec
from msgspec.structs import replace

from engine.challenges.catalogue import LEVEL_IDS, built_in
from engine.challenges.model import Attempt, Level
from engine.challenges.reading import loads_level
from engine.challenges.validation import check_attempt
from engine.challenges.writing import dumps_level
from engine.planners.registry import is_built_in
from engine.scenario import Scenario, ScenarioError, dumps, loads, values
from engine.scenario.errors import errors_prefixed_with, format_value
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sharing import envelope, limits
from engine.sharing.model import BATTLE_REVISION, Finish, Shared, SharedLevel, SharedMap

FORMAT = 1
_PANELS = 2
_QUOTED_CHARACTERS = 120


class _Heading(msgspec.Struct, rename={"format": "f", "release": "v"}):
    """What a code of any format begins with. Keys have one letter, to keep codes short."""

    format: int
    release: Annotated[str, msgspec.Meta(pattern=r"^[0-9][0-9A-Za-z.+]{0,30}\Z")]


class _Contents(_Heading, omit_defaults=True, forbid_unknown_fields=True):
    """Exactly one of `map_text`, `level_text` and `level_id` is given."""

    revision: int = msgspec.field(name="r")
    map_text: str = msgspec.field(default="", name="m")
    level_text: str = msgspec.field(default="", name="l")
    level_id: str = msgspec.field(default="", name="i")
    level_checksum: int = msgspec.field(default=0, name="c")
    attempt: Attempt = msgspec.field(default=Attempt(), name="a")
    planners: tuple[str, ...] = msgspec.field(default=(), name="p")
    finishes: tuple[Finish, ...] = msgspec.field(default=(), name="t")


def encode(shared: Shared) -> str:
    """The code of a base or a result. What `decode` would refuse raises `ScenarioError` here."""
    contents = _Contents(FORMAT, importlib.metadata.version("breachline"), BATTLE_REVISION, finishes=shared.finishes)
    if isinstance(shared, SharedMap):
        contents.map_text = dumps(shared.scenario)
        _check_map(shared)
        contents.planners = shared.planners
    else:
        level = shared.level
        check_attempt(level, shared.attempt)
        contents.attempt = shared.attempt
        if is_built_in_level(level):
            contents.level_id = level.id
            contents.level_checksum = _checksum(level)
        else:  # A daily level too, since making one takes a while, and depends on the planners.
            contents.level_text = dumps_level(_without_solution(level))
    return envelope.pack(msgspec.json.encode(contents))


def decode(text: str) -> Shared:
    """What the code in a text stands for. It plays no battle, so a `ScenarioError` comes at once."""
    contents = _read_contents(envelope.unpack(text))
    if sum(map(bool, (contents.map_text, contents.level_text, contents.level_id))) != 1:
        raise ScenarioError("the code must hold one map or one level")
    other_release = contents.release if contents.revision != BATTLE_REVISION else ""
    if contents.map_text:
        scenario = loads(contents.map_text, "the code's map")
        shared = SharedMap(scenario, contents.planners, contents.finishes, other_release)
        _check_map(shared)
        return shared
    values.check_count("the code", len(contents.finishes), 1, "results")
    level = _level_of(contents)
    if contents.level_id and contents.level_checksum != _checksum(level):
        other_release = contents.release
    source = f"the code is from Breachline {other_release}, and its attempt does not fit this release's level"
    with errors_prefixed_with(source if other_release else "the code's attempt breaks the level's rules"):
        check_attempt(level, contents.attempt)
    return SharedLevel(level, contents.attempt, contents.finishes, other_release)


def is_built_in_level(level: Level) -> bool:
    """A player's own file may have a built-in level's id, so the id alone does not tell."""
    return level.id in LEVEL_IDS and level == built_in(level.id)


def _read_contents(data: bytes) -> _Contents:
    try:
        heading = msgspec.json.decode(data, type=_Heading)
        if heading.format != FORMAT:
            raise ScenarioError(f"the code is from Breachline {heading.release}, and needs that release or a later one")
        return msgspec.json.decode(data, type=_Contents)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        cause = repr(str(error)[:_QUOTED_CHARACTERS])[1:-1]  # It may quote a key, with any characters in it.
        raise ScenarioError(f"the code is whole, but Breachline did not make it: {cause}") from None


def _level_of(contents: _Contents) -> Level:
    if contents.level_text:
        # The id comes from the text, so a code cannot pass its level off as a built-in one, or touch that one's record.
        level_id = f"shared-{zlib.crc32(contents.level_text.encode()):08x}"
        return loads_level(contents.level_text, level_id, "the code's level")
    if contents.level_id not in LEVEL_IDS:
        raise ScenarioError(
            f"the code is for the level {format_value(contents.level_id)} of Breachline {contents.release}, "
            "which this release does not have"
        )
    return built_in(contents.level_id)


def _without_solution(level: Level) -> Level:
    scenario = replace(level.scenario, name=level.name)
    return Level(level.id, scenario, replace(level.challenge, guided=False))


def _checksum(level: Level) -> int:
    """A checksum of all that decides a level's battles, which leaves out its words and its stars."""
    scenario = replace(level.scenario, name="", description="")
    challenge = replace(level.challenge, hint="", guided=False, stars=())
    return zlib.crc32(msgspec.json.encode((scenario, challenge), order="deterministic"))


def _check_map(shared: SharedMap) -> None:
    scenario = shared.scenario
    values.check_count("a code's map", scenario.width * scenario.height, limits.MAP_CELLS, "cells")
    values.check_count("a code's map", scenario.unit_count, limits.UNITS, "units")
    guns = sum(scenario.building_types[building.type].shoots for building in scenario.buildings)
    values.check_count("a code's map", guns * scenario.unit_count, limits.UNITS_TIMES_GUNS, "units times guns")
    if len(shared.planners) != len(shared.finishes) or len(shared.planners) not in (0, _PANELS):
        raise ScenarioError(f"a result must have {_PANELS} planners, each with its time")
    for planner in shared.planners:
        if not is_built_in(planner):  # A code must never choose which of another package's code is run.
            raise ScenarioError(f"a result can only be of built-in planners, and {format_value(planner)} is not one")
    if shared.finishes and not (scenario.deployments and scenario.buildings):
        raise ScenarioError("a result needs a map with units and buildings")
    if any(finish.ticks > longest_replay(scenario) for finish in shared.finishes):
        seconds = longest_replay(scenario) / TICKS_PER_SECOND
        raise ScenarioError(f"the battle is too long to replay: on this map the limit is {seconds:,.0f} s")


def longest_replay(scenario: Scenario) -> int:
    """The most ticks of a sandbox battle that are played to check a result."""
    return int(limits.REPLAY_TICKS / max(scenario.settings.army_thinking, 1))
