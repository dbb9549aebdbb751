"""The referee must catch a doctored trace, or its silence elsewhere means nothing."""

import dataclasses

import numpy as np
import pytest

from engine.battle import Battle
from tests.support.referee import Foul, judge, record
from tests.support.scenes import scene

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
