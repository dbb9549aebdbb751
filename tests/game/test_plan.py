import math
import re

import numpy as np
import pytest

from assets_code import palette
from engine.battle import Battle
from engine.planners.protocol import Agenda, Candidate, Task
from engine.scenario import load
from engine.scenario.generators import generate
from game.sandbox import messages
from game.sandbox.forecast_record import ForecastRecord
from game.sandbox.schedule import Schedule
from game.sandbox.unit_report import report_on
from tests.support.scenes import scene


def _begun(scenario, planner, ticks=2):
    battle = Battle(scenario, planner)
    for _ in range(ticks):
        battle.step()
    return battle


@pytest.mark.parametrize("planner", ["classic", "fixed-price", "health-price", "army"])
def test_the_estimate_counts_everyone_bound_for_the_target(planner):
    battle = _begun(load("l-corner"), planner)
    told = battle.explain(0)
    assert battle.seconds + told.seconds == pytest.approx(battle.run().seconds, abs=0.5)


@pytest.mark.parametrize(
    ("planner", "verb"), [("fixed-price", "walking"), ("health-price", "breaking"), ("army", "breaking")]
)
def test_the_sentence_sets_walking_against_breaking(planner, verb):
    battle = _begun(load("l-corner"), planner)
    told = battle.explain(0)
    sentence = messages.explain_decision(battle, told)
    assert sentence.startswith(f"It is {verb}") and np.isfinite(told.field).any()
    assert re.findall(r"[\d.]+ s\b", sentence)[-2:] == [f"{way.seconds:.1f} s" for way in (told.plan, told.other_way)]


def test_candidates_with_one_goal_have_different_names():
    battle = _begun(load("l-corner"), "squad")
    goal = battle.explain(0).plan.target
    ways = [Candidate(goal, [], walls, [], 9.0) for walls in ([], [(1, 2), (3, 4)], [(1, 2), (3, 5)])]
    name = messages.name_at(battle, goal)
    assert messages.candidate_names(battle, ways) == [f"{name}, on foot", f"{name} via (3, 4)", f"{name} via (3, 5)"]


def test_a_building_keeps_its_number_whatever_the_plan():
    battle = _begun(generate("base", 1), "army", 30)
    numbers = {(building.x, building.y): index + 1 for index, building in enumerate(battle.scenario.buildings)}
    seen = {}
    while not battle.outcome:
        targets = Schedule(battle, battle.explain(0).agenda).targets
        assert all(target.number == numbers[cell] for cell, target in targets.items())
        seen |= targets
        battle.run(battle.seconds + 2)
    assert seen.keys() == numbers.keys()


def test_bars_do_not_hide_each_other_or_lie_in_the_past():
    battle = _begun(scene(".1.D.D.D", ("even", 0, 0)), "army", 30)
    overdue = Task(0, 9, (1, 0), True, 0.0, 0.5)
    first = Task(0, 5, (3, 0), False, 1.0, 4.0)
    meanwhile = Task(0, 2, (5, 0), False, 2.0, 5.0)
    afterwards = Task(0, 7, (7, 0), False, 4.5, 6.0)
    schedule = Schedule(battle, Agenda([overdue, first, meanwhile, afterwards], 6.0, [], False))
    assert schedule.rows == [(0, 7, [first, afterwards]), (0, 2, [meanwhile])]


def test_an_army_that_cannot_win_says_what_it_will_do_instead():
    battle = _begun(scene(".D.D.C", ("even", 0, 0)), "army")
    destroy = Task(group=0, units=1, target=(3, 0), is_wall=False, begins=1.0, ends=2.0)
    schedule = Schedule(battle, Agenda([destroy], math.inf, [], False, cannot_win=True, damaged={(5, 0): 0.998}))
    assert messages.describe_forecast(battle, schedule.agenda) == "cannot win"
    harm = "destroy depot 2, and take 99% off cannon 3"
    assert schedule.harm == f"Instead it expects to {harm}. That leaves 2 buildings standing."
    assert [target.number for target in schedule.targets.values()] == [2, 3]


@pytest.mark.parametrize("help_lands", [False, True])
def test_a_forecast_is_told_only_after_the_fall_and_not_from_before_a_landing(help_lands):
    battle = _begun(scene(".D", ("even", 0, 0), *[("even", 0, 0, 3, 2.0)] * help_lands), "solo", 3)
    record = ForecastRecord()
    while not battle.outcome:
        assert record.verdict == ""
        record.note(report_on(battle, 0))
        battle.step()
        record.update(battle)
    fell = messages.format_seconds(battle.seconds)
    made = "2.0 s" if help_lands else "0.1 s"
    assert record.verdict == f"Earlier, the depot fell at {fell}. At {made} it was forecast for {fell}."


def test_no_decision_is_left_showing_once_the_battle_is_won(start):
    player = start()
    player.press("d")
    player.wait(3, 0.25)
    assert all(panel.tracker.explanation for panel in player.tab.panels)
    player.finish()
    player.wait()
    assert not any(panel.tracker.explanation for panel in player.tab.panels)


def test_a_placeholder_is_not_drawn_as_the_first_forecast():
    battle = _begun(load("l-corner"), "army")
    schedule = Schedule(battle, Agenda([], 15.0, [(0.03, 0.0), (0.1, 21.0), (1.0, 15.0)], False))
    assert schedule.agenda.history == [(0.1, 21.0), (1.0, 15.0)]


def test_a_random_map_shows_its_plan_and_the_slider_sets_the_thinking(start, monkeypatch):
    monkeypatch.setattr("random.randrange", lambda _: 1)
    player = start()
    player.click("random", "Random base")
    assert player.session.scenario == generate("base", 1)
    player.click("page Plan", "debug")
    player.press("space")
    player.wait(3, 0.25)
    panel = player.tab.panels[1]
    first = next(iter(panel.tracker.schedule.targets.values()))
    pixels = np.asarray(player.window.screenshot())
    coloured = (pixels == palette.group_colour(first.group)).all(axis=2)
    x, y = map(round, player.tab.camera.to_screen(panel.box, *first.centre))
    y -= round(first.size * player.tab.camera.zoom / 2) + 12
    assert coloured[y - 8 : y + 8, x - 8 : x + 8].sum() > 120
    top_row = (pixels == palette.group_colour(panel.tracker.schedule.rows[0].group)).all(axis=2)
    assert top_row[round(panel.box.bottom) + 90 :, 800:].sum() > 100
    player.drag(player.at("Thinking", 0.99))
    assert player.session.scenario.settings.army_thinking == 4
