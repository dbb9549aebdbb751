"""The referee must catch a doctored trace, or its silence elsewhere means nothing."""

import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.scenario.model import BuildingType, UnitType
from tests.support.referee import Foul, judge, record
from tests.support.scenes import scene, with_types

LANE = "...1..D"


def lane(drawing=LANE, unit="even", **options):
    return scene(drawing, (unit, 0, 0, 2), **options)


@pytest.fixture
def trace():
    honest = record(Battle(lane(), "solo"))
    judge(lane(), honest)
    return honest


@pytest.mark.parametrize(
    ("column", "tick", "value", "foul"),
    [
        ("x", 5, 1.4, "too fast"),
        ("y", 5, 0.53, "off the lines"),
        ("x", 5, np.nan, "missing"),
        ("hit", 5, 3, "walked and hit"),
        ("hit", 30, 6, "from afar"),
        ("hit", 30, 1, "cannot be broken"),
        ("x", 30, 2.6, "walked and hit"),
        ("hit", 30, -1, "solid cell"),
    ],
)
def test_a_doctored_entry_is_caught(trace, column, tick, value, foul):
    getattr(trace, column)[tick, 0] = value
    with pytest.raises(Foul, match=foul):
        judge(lane(), trace)


@pytest.mark.parametrize(
    ("other", "foul"),
    [
        (lane("...2..D"), "solid cell"),
        (lane(".f.1..D"), "too fast"),
        (lane(edits=[(0, 1, 0, "~")]), "solid cell"),
        (lane(stacking=False), "shared a cell"),
        (lane(unit="scout"), "harmless"),
        (lane("...1..C"), "after death"),
        (scene(LANE, ("even", 0, 0, 2, 1.0)), "before landing"),
    ],
)
def test_an_honest_trace_of_another_battle_is_caught(trace, other, foul):
    trace.hp = None  # Wounds would give the other battle away before the rule in question does.
    with pytest.raises(Foul, match=foul):
        judge(other, trace)


@pytest.mark.parametrize("lie", [{"outcome": "lost"}, {"walls_destroyed": 0}, {"units_lost": 1}, {"ticks": 9}])
def test_a_doctored_result_is_caught(trace, lie):
    trace.result = dataclasses.replace(trace.result, **lie)
    with pytest.raises(Foul, match="wrong"):
        judge(lane(), trace)


def test_a_cut_corner_is_caught():
    diagonal = record(Battle(scene("... ... ..D", ("even", 0, 0)), "solo"))
    with pytest.raises(Foul, match="cut a corner"):
        judge(scene(".#. ... ..D", ("even", 0, 0)), diagonal)


def test_giving_up_before_a_wall_is_caught():
    given_up = record(Battle(lane("...#..D"), "solo"))
    with pytest.raises(Foul, match="falsely stuck"):
        judge(lane(), given_up)


ARCHER = UnitType(speed=3, dps=30, hp=1000, range=3, wall_dps=60)
MORTAR = BuildingType(size=1, hp=300, range=8, dps=30, min_range=3, splash=1)


def shelled(archer=ARCHER, mortar=MORTAR, optional=((9, 0),)):
    """Two archers break a wall and shoot a depot, under a mortar. A scout stands in its dead zone."""
    battle = scene(".1...D#.#C", ("even", 0, 0, 2), ("scout", 7, 0))
    return with_types(battle, optional, even=archer, cannon=mortar)


@pytest.mark.parametrize(
    ("other", "foul"),
    [
        (shelled(archer=replace(ARCHER, range=2.9)), "from afar"),
        (shelled(archer=replace(ARCHER, wall_dps=0)), "harmless"),
        (shelled(archer=replace(ARCHER, dps=0)), "harmless"),
        (shelled(archer=replace(ARCHER, wall_dps=None)), "solid cell"),
        (shelled(archer=replace(ARCHER, wall_dps=90)), "cannot be broken"),
        (shelled(mortar=replace(MORTAR, min_range=2)), "wrong hit points"),
        (shelled(mortar=replace(MORTAR, splash=0)), "wrong hit points"),
        (shelled(mortar=replace(MORTAR, splash=5)), "wrong hit points"),
        (shelled(optional=()), "wrong about the win"),
    ],
)
def test_an_honest_trace_under_other_arms_is_caught(other, foul):
    honest = record(Battle(shelled(), "solo"))
    judge(shelled(), honest)
    with pytest.raises(Foul, match=foul):
        judge(other, honest)


def test_a_doctored_wound_is_caught(trace):
    trace.hp[40, 1] -= 0.01
    with pytest.raises(Foul, match="wrong hit points"):
        judge(lane(), trace)


def test_playing_on_for_an_optional_building_is_caught():
    both = scene(".D.D", ("even", 0, 0))
    with pytest.raises(Foul, match="after the win"):
        judge(with_types(both, optional=[(3, 0)]), record(Battle(both, "solo")))


def test_giving_up_within_range_is_caught():
    moat = scene("..~~D", ("even", 0, 0))
    short_sighted = with_types(moat, even=replace(ARCHER, range=2.9))
    given_up = record(Battle(short_sighted, "solo"))
    judge(short_sighted, given_up)
    with pytest.raises(Foul, match="falsely stuck"):
        judge(with_types(moat, even=ARCHER), given_up)


def test_giving_up_before_an_optional_building_is_caught():
    given_up = record(Battle(scene("..#.D", ("even", 0, 0)), "solo"))
    with pytest.raises(Foul, match="falsely stuck"):
        judge(with_types(scene("..D.D", ("even", 0, 0)), optional=[(2, 0)]), given_up)
