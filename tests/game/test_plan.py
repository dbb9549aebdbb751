import numpy as np
import pytest

from assets_code import palette
from engine.battle import Battle
from engine.planners.protocol import Agenda, Candidate
from engine.scenario import load
from engine.scenario.generators import generate
from game.sandbox import messages
from game.sandbox.schedule import Schedule


def _begun(scenario, planner, ticks=2):
    battle = Battle(scenario, planner)
    for _ in range(ticks):
        battle.step()
    return battle


@pytest.mark.parametrize("planner", ["classic", "fixed-price", "army"])
def test_the_estimate_counts_everyone_bound_for_the_target(planner):
    battle = _begun(load("l-corner"), planner)
    told = battle.explain(0)
    assert battle.seconds + told.plan.seconds == pytest.approx(battle.run().seconds, abs=0.5)


@pytest.mark.parametrize(
    ("planner", "verb"), [("fixed-price", "Walks"), ("health-price", "Breaks"), ("army", "Breaks")]
)
def test_the_sentence_sets_walking_against_breaking(planner, verb):
    battle = _begun(load("l-corner"), planner)
    told = battle.explain(0)
    sentence = messages.explain_decision(battle, told)
    assert sentence.startswith(verb) and np.isfinite(told.field).any()
    assert all(messages.format_seconds(way.seconds) in sentence for way in (told.best_walk, told.best_break))


def test_candidates_with_one_goal_have_different_names():
    battle = _begun(load("l-corner"), "squad")
    goal = battle.explain(0).plan.target
    ways = [Candidate(goal, [], walls, [], 9.0) for walls in ([], [(1, 2), (3, 4)], [(1, 2), (3, 5)])]
    name = messages.name_at(battle, goal)
    assert messages.candidate_names(battle, ways) == [f"{name}, on foot", f"{name} via (3, 4)", f"{name} via (3, 5)"]


def test_targets_are_numbered_on_from_those_that_have_fallen():
    battle = _begun(generate("base", 1), "army")
    total = len(battle.scenario.buildings)
    while battle.world.site.buildings.standing > total - 2:
        battle.step()
    targets = list(Schedule(battle, battle.explain(0).agenda).targets.values())
    fallen = total - battle.world.site.buildings.standing
    assert [target.number for target in targets] == list(range(fallen + 1, total + 1))
    assert [target.ends for target in targets] == sorted(target.ends for target in targets)


def test_a_placeholder_is_not_told_as_the_first_forecast():
    battle = _begun(load("l-corner"), "army")
    schedule = Schedule(battle, Agenda([], 15.0, [(0.03, 0.0), (0.1, 21.0), (1.0, 15.0)], False))
    assert messages.describe_forecast(battle, schedule.agenda) == "finish at 15.0 s, at first 21.0 s"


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
    coloured = (np.asarray(player.window.screenshot()) == palette.group_colour(first.group)).all(axis=2)
    x, y = map(round, player.tab.camera.to_screen(panel.box, *first.centre))
    y -= round(first.size * player.tab.camera.zoom / 2) + 4
    assert coloured[y - 8 : y + 8, x - 8 : x + 8].sum() > 120
    assert coloured[round(panel.box.bottom) + 90 :, 800:].sum() > 100
    player.drag(player.at("Thinking", 0.99))
    assert player.session.scenario.settings.army_thinking == 4
