"""Reads a level from text. It is a scenario's file with a `[challenge]` table, and perhaps a `[solution]`."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from engine.challenges import limits
from engine.challenges.model import HOLD, STORM, Attempt, Challenge, Dial, Level, Order, Piece, Zone
from engine.challenges.validation import validate_level
from engine.scenario import values
from engine.scenario.errors import ScenarioError, entry_path, errors_prefixed_with, format_value, key_path
from engine.scenario.reading import parse, read_record, read_scenario, read_table, read_value
from engine.scenario.shapes import Cell
from engine.scenario.validation import check_known

_Entry = TypeVar("_Entry")
_CHALLENGE_TABLE = re.compile(r"""(?:^|\r)[ \t]*+(?:\[[ \t]*+)?["']?challenge["']?[ \t]*+[\].=]""", re.MULTILINE)


def is_level_text(text: str) -> bool:
    """Whether a file's text, sound or not, is meant as a level and not as a plain scenario."""
    return _CHALLENGE_TABLE.search(text) is not None


def loads_level(text: str, level_id: str, source: str = "") -> Level:
    """Read and validate a level. A `ScenarioError` calls the text `source`, or else by the level's id."""
    with errors_prefixed_with(source or level_id):
        values.check_count("size", len(text), limits.FILE_CHARACTERS, "characters")
        document = parse(text)
        if "challenge" not in document:
            raise ScenarioError('it is not a level: it has no [challenge] table with kind = "hold" or "storm"')
        challenge = _challenge(document.pop("challenge"))
        solution = _attempt(document.pop("solution")) if "solution" in document else None
        level = Level(level_id, read_scenario(document), challenge, solution)
        validate_level(level)
    return level


def _list(place: str, value: object, read_entry: Callable[[str, Any], _Entry]) -> tuple[_Entry, ...]:
    if not isinstance(value, list):
        raise ScenarioError(f"{place}: must be a list in square brackets, not {format_value(value)}")
    return tuple(read_entry(entry_path(place, index), entry) for index, entry in enumerate(value))


def _cell(place: str, value: object) -> Cell:
    if not isinstance(value, list) or len(value) != 2:
        raise ScenarioError(f"{place}: must be a cell, written [x, y], not {format_value(value)}")
    return read_value(place, value[0], int), read_value(place, value[1], int)


def _challenge(value: object) -> Challenge:
    table = dict(read_table("challenge", value))
    if "kind" in table:
        table["kind"] = read_value("challenge.kind", table["kind"], str).lower()
        check_known("challenge.kind", table["kind"], (HOLD, STORM), "kind of level")
    zones = _list("challenge.zones", table.pop("zones", []), lambda place, zone: read_record(place, zone, Zone))
    stars = _list("challenge.stars", table.pop("stars", []), lambda place, seconds: read_value(place, seconds, float))
    dial = read_record("challenge.dial", table.pop("dial"), Dial) if "dial" in table else None
    prices = {
        name.lower(): read_value(key_path("challenge.prices", name), price, int)
        for name, price in read_table("challenge.prices", table.pop("prices", {})).items()
    }
    challenge = read_record("challenge", table, Challenge)
    return msgspec.structs.replace(challenge, zones=zones, stars=stars, dial=dial, prices=prices)


def _piece(place: str, value: object) -> Piece:
    piece = read_record(place, value, Piece)
    return Piece(piece.type.lower(), piece.x, piece.y)


def _order(place: str, value: object) -> Order:
    table = dict(read_table(place, value))
    if "targets" in table:
        table["targets"] = _list(f"{place}.targets", table["targets"], _cell)
    return read_record(place, table, Order)


def _attempt(value: object) -> Attempt:
    table = dict(read_table("solution", value))
    pieces = _list("solution.pieces", table.pop("pieces", []), _piece)
    landings = _list("solution.landings", table.pop("landings", []), _cell)
    orders = _list("solution.orders", table.pop("orders", []), _order)
    attempt = read_record("solution", table, Attempt)
    return msgspec.structs.replace(attempt, pieces=pieces, landings=landings, orders=orders)
