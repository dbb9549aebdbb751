"""Army against exhaustive searches, against its own forecast, and on the ready maps that show it off."""

import statistics

import pytest

from engine.analysis.forecast_accuracy import forecast_errors
from engine.analysis.optimum import gap_to_optimum, ticks_alone, ticks_together
from engine.battle import Battle
from engine.scenario import editing, load
from engine.scenario.generators import generate
from engine.scenario.generators.small import puzzle
from engine.sim.events import Event
from tests.support.referee import record
from tests.support.scenes import scene

RIVALS = ("classic", "fixed-price", "health-price", "solo", "squad")


@pytest.mark.parametrize(
    ("drawing", "start", "ticks"),
    [
        ("...1..D", 0, 20 + 100 + 30 + 300),
        ("D.....D...D", 4, 30 + 300 + 40 + 300 + 40 + 300),  # west first, though the middle one is nearer
        (".1.D .1.. ....", 0, 20 + 20 + 10 + 300),  # round the wall, cutting no corner
    ],
)
def test_the_exact_search_on_worked_examples(drawing, start, ticks):
    assert ticks_alone(scene(drawing, ("even", start, 0))) == ticks


def test_the_itineraries_include_splitting_and_joining():
    assert ticks_together(scene("D.....D", ("even", 3, 0, 2))) == 20 + 300
    assert ticks_together(scene("...1..D", ("even", 0, 0, 2))) == 20 + 50 + 30 + 150


@pytest.mark.parametrize("seed", range(8))
def test_no_planner_beats_the_exact_search(seed):
    scenario = puzzle(seed, 1)
    assert ticks_alone(scenario) <= min(Battle(scenario, name).run().ticks for name in (*RIVALS, "army"))


@pytest.mark.parametrize(("units", "maps", "stacking"), [(1, 6, True), (2, 5, True), (2, 5, False), (3, 2, False)])
def test_army_is_close_to_the_optimum(units, maps, stacking):
    gap = gap_to_optimum(range(maps), units, stacking)
    assert gap.mean <= 0.01 and gap.worst <= 0.05


@pytest.mark.parametrize("stacking", [True, False])
def test_the_forecast_is_within_2_percent(stacking):
    counts = {"skirmish": 6, "base": 3, "battery": 2, "fort": 3}
    maps = [editing.set_stacking(generate(name, seed), stacking) for name in counts for seed in range(counts[name])]
    assert forecast_errors(maps).mean <= 0.02


def falls(name, planner, event=Event.BUILDING_FELL):
    battle = Battle(load(name), planner)
    assert battle.run().outcome == "won"
    return battle.events[battle.events["event"] == event]


@pytest.mark.parametrize("name", ["building-order", "split-up", "open-the-gate"])
def test_army_is_clearly_quickest_on_its_own_maps(name):
    assert falls(name, "army")["tick"][-1] < 0.85 * min(falls(name, rival)["tick"][-1] for rival in RIVALS)


def test_army_does_not_leave_the_western_depot_to_the_end():
    army, squad = (falls("building-order", planner)["x"].tolist() for planner in ("army", "squad"))
    assert army[0] == squad[-1] == 3


def test_army_attacks_the_three_yards_at_once():
    assert falls("split-up", "army", Event.BUILDING_STRUCK)["tick"].max() < falls("split-up", "army")["tick"].min()


def test_the_heavies_open_the_gate_and_the_fast_run_through():
    scenario, (gate,) = load("open-the-gate"), falls("open-the-gate", "army", Event.WALL_FELL)
    trace = record(Battle(scenario, "army"))
    assert (trace.hit[gate["tick"] - 2, 4:] == gate["y"] * scenario.width + gate["x"]).all()
    assert trace.x[-1, 4:].max() < gate["x"] < statistics.median(trace.x[-1, :4])


def test_ten_thousand_take_their_city_within_70_seconds():
    scenario = load("ten-thousand")
    assert (scenario.unit_count, scenario.width) == (10_000, 256)
    assert Battle(scenario, "army").run(70).outcome == "won"
