"""The checks on a level and on an attempt. What passes here can be played."""

import itertools
import math

from engine.challenges import limits
from engine.challenges.hold import Plot, kinds_for_sale
from engine.challenges.model import HOLD, MAX_STARS, STORM, Attempt, Challenge, Dial, Level, Zone
from engine.challenges.storm import check_attack
from engine.challenges.zones import landing_cells
from engine.scenario import values
from engine.scenario.errors import ScenarioError, entry_path, errors_prefixed_with, key_path
from engine.scenario.model import Scenario
from engine.scenario.validation import check_known, validate

_HOLD_KEYS = ("budget", "prices", "stars", "dial")


def validate_level(level: Level) -> None:
    """Raise `ScenarioError`, naming the first thing that is wrong with a level."""
    challenge = level.challenge
    _check_size(level.scenario)
    validate(level.scenario)
    check_known("challenge.kind", challenge.kind, (HOLD, STORM), "kind of level")
    values.check_text("challenge.hint", challenge.hint, limits.HINT_CHARACTERS)
    values.check_number("challenge.time_limit", challenge.time_limit, 1, limits.SECONDS)
    values.check_count("challenge.zones", len(challenge.zones), limits.ZONES, "zones")
    for index, zone in enumerate(challenge.zones):
        _check_zone(entry_path("challenge.zones", index), zone, level.scenario)
    if level.kind == HOLD:
        _check_hold(level)
    else:
        _check_storm(level)
    if level.solution is not None:
        with errors_prefixed_with("solution"):
            check_attempt(level, level.solution)
    elif challenge.guided:
        raise ScenarioError("challenge.guided: a guided level needs a [solution] to point out")


def check_attempt(level: Level, attempt: Attempt) -> None:
    """Raise `ScenarioError` if an attempt breaks a rule of a valid level."""
    if level.kind == HOLD:
        Plot(level).check(attempt)
    else:
        check_attack(level, attempt)


def _check_size(scenario: Scenario) -> None:
    for key, entries in (("buildings", scenario.buildings), ("deployments", scenario.deployments)):
        if not entries:
            raise ScenarioError(f"{key}: a level needs at least one")
    longest_side = max([len(scenario.rows), *map(len, scenario.rows)])
    values.check_count("a level's map", longest_side, limits.MAP_SIDE, "cells a side")
    values.check_count("a level's deployments", scenario.unit_count, limits.UNITS, "units")
    values.check_count("a level's buildings", len(scenario.buildings), limits.BUILDINGS, "buildings")
    values.check_count("a level's edits", len(scenario.edits), limits.EDITS, "edits")
    values.check_number("settings.army_thinking", scenario.settings.army_thinking, 0, limits.ARMY_THINKING)


def _check_zone(place: str, zone: Zone, scenario: Scenario) -> None:
    values.check_number(f"{place}.x", zone.x, 0, scenario.width - 1)
    values.check_number(f"{place}.y", zone.y, 0, scenario.height - 1)
    values.check_whole(f"{place}.width", zone.width, limits.MAP_SIDE)
    values.check_whole(f"{place}.height", zone.height, limits.MAP_SIDE)
    if zone.x + zone.width > scenario.width or zone.y + zone.height > scenario.height:
        raise ScenarioError(f"{place}: reaches past the edge of the {scenario.width}x{scenario.height} map")


def _check_hold(level: Level) -> None:
    challenge = level.challenge
    values.check_number("challenge.budget", challenge.budget, 0, limits.COINS)
    values.check_count("challenge.prices", len(challenge.prices), limits.PRICES, "things on sale")
    for_sale = [*kinds_for_sale(level.scenario), *level.scenario.building_types]
    for name, price in challenge.prices.items():
        check_known("challenge.prices", name, for_sale, "wall, terrain or building type")
        values.check_whole(key_path("challenge.prices", name), price, limits.COINS)
    if challenge.dial:
        _check_dial(level, challenge.dial)
    elif not challenge.prices:
        raise ScenarioError("challenge: a Hold level needs prices or a dial, as in prices = { stone = 2 }")
    _check_stars(challenge)


def _check_dial(level: Level, dial: Dial) -> None:
    _check_zone("challenge.dial", dial, level.scenario)
    for key in ("least", "most", "step"):
        values.check_whole(f"challenge.dial.{key}", getattr(dial, key), limits.COINS)
    values.check_number("challenge.dial.price", dial.price, 0, limits.COINS)
    if dial.most <= dial.least or (dial.most - dial.least) % dial.step:
        raise ScenarioError("challenge.dial.most: must be a whole number of steps above least")
    if not Plot(level).dial_walls:
        raise ScenarioError("challenge.dial: there is no wall in this rectangle")


def _check_stars(challenge: Challenge) -> None:
    if len(challenge.stars) != MAX_STARS:
        raise ScenarioError("challenge.stars: give the seconds for one, two and three stars, as in [20, 25, 30]")
    for index, seconds in enumerate(challenge.stars):
        if seconds != math.inf:
            values.check_positive(entry_path("challenge.stars", index), seconds, challenge.time_limit)
    if any(earlier >= later for earlier, later in itertools.pairwise(challenge.stars)):
        raise ScenarioError("challenge.stars: each must be longer than the one before")


def _check_storm(level: Level) -> None:
    for key in _HOLD_KEYS:
        if getattr(level.challenge, key):
            raise ScenarioError(f"challenge.{key}: is only for a Hold level")
    values.check_count("a Storm level's deployments", len(level.scenario.deployments), limits.GROUPS, "groups")
    allowed = landing_cells(level)
    for index, wave in enumerate(level.scenario.deployments):
        if (wave.x, wave.y) not in allowed:
            raise ScenarioError(
                f"{entry_path('deployments', index)}: x = {wave.x}, y = {wave.y} is not open ground in a landing "
                "zone, and the planners must land where the player can"
            )
