"""What only `army` promises."""

import numpy as np
import pytest

from engine.analysis.forecast_accuracy import forecast_errors
from engine.battle import Battle
from engine.scenario import editing, loads
from engine.scenario.generators import generate, skirmish


def scenario(rows, buildings, units, stacking=True):
    """Buildings are (type, x, y), and units (type, x, y, count)."""
    text = f"format = 1\nstacking = {str(stacking).lower()}\nmap = '''\n{rows}\n'''\n"
    made = loads(text)
    for building in buildings:
        made = editing.place_building(made, *building)
    for name, x, y, count in units:
        made = editing.deploy(made, name, x, y, count=count)
    return made


def yards(units, stacking):
    rows = ["." * 30] * 2 + ["...22222....33333....22222...."] + ["...2...2....3...3....2...2...."] * 3
    rows += [rows[2]] + ["." * 30] * 5
    buildings = [("depot", 5, 4), ("tower", 13, 3), ("depot", 23, 4)]
    army_of = [("fast", 1, 11, units // 2), ("heavy", 15, 11, units - units // 2)]
    return scenario("\n".join(rows), buildings, army_of, stacking)


def test_two_units_split_for_two_depots():
    battle = Battle(scenario("." * 21, [("depot", 0, 0), ("depot", 20, 0)], [("balanced", 10, 0, 2)]), "army")
    assert battle.run().seconds == pytest.approx(9 / 2.5 + 300 / 50, abs=0.1)


def test_the_far_end_of_a_row_comes_last_although_the_middle_is_nearest():
    made = scenario("." * 40, [("depot", 0, 0), ("depot", 39, 0)], [("heavy", 6, 0, 1)])
    made = editing.set_hp(made, 0, 0, 1500)  # solo is drawn to the cheap far depot, and must come all the way back
    made = editing.set_hp(editing.place_building(made, "depot", 10, 0), 10, 0, 150)
    assert Battle(made, "army").run().seconds == pytest.approx((5 + 37) / 1.5 + (1500 + 150 + 300) / 150, abs=0.2)
    assert Battle(made, "solo").run().seconds > 44


def test_without_stacking_a_strong_unit_takes_a_weak_ones_position():
    made = scenario(".....4..", [("depot", 7, 0)], [("fast", 0, 0, 1), ("heavy", 0, 0, 1)], stacking=False)
    heavy_alone = 4 / 1.5 + 1000 / 150 + 2 / 1.5 + 300 / 150
    assert Battle(made, "army").run().seconds < heavy_alone + 0.1
    assert Battle(made, "squad").run().seconds > 50


def test_a_wall_is_never_forecast_as_passed_before_it_falls():
    """Naming a far cell to attack from once made a unit "late" for a wall, and so let it through at once."""
    rows = "\n".join(["....3...."] * 9)
    battle = Battle(scenario(rows, [("depot", 7, 4)], [("heavy", 2, 4, 1), ("fast", 1, 4, 3)]), "army")
    result = battle.run()
    assert result.seconds < 6.5
    assert min(finish for _, finish in battle.planner.agenda().history) == pytest.approx(result.seconds, abs=0.2)


@pytest.mark.parametrize("units", [2, 150, 500])
def test_an_unreachable_building_ends_in_stuck_within_a_second(units):
    battle = Battle(scenario("....#..", [("depot", 2, 0), ("depot", 6, 0)], [("heavy", 0, 0, units)]), "army")
    result = battle.run(30)
    assert (result.outcome, battle.world.site.buildings.standing) == ("stuck", 1)
    assert result.ticks - battle.events["tick"][-1] <= 30


@pytest.mark.parametrize("stacking", [True, False])
@pytest.mark.parametrize("units", [10, 200, 2500])
def test_every_size_of_army_moves_at_once_wins_and_restores(units, stacking):
    battle = Battle(yards(units, stacking), "army")
    battle.step()
    troops = battle.world.troops
    assert np.all((troops.x != troops.last_x) | (troops.y != troops.last_y))
    battle.run(1)
    snapshot, told = battle.snapshot(), battle.explain(0)
    assert {(5, 4), (13, 3), (23, 4)} <= {task.target for task in told.agenda.tasks}
    result = battle.run(200)
    assert result.outcome == "won"
    assert result.seconds <= Battle(yards(units, stacking), "squad").run().seconds
    fresh = Battle(yards(units, stacking), "army")
    fresh.restore(snapshot)
    assert fresh.run(200) == result


def test_a_wave_that_outgrows_its_district_is_planned_anew_and_restores():
    made = editing.deploy(yards(6, True), "balanced", 29, 0, time=1, count=400)
    battle = Battle(made, "army")
    battle.run(0.5)
    early = battle.snapshot()
    result = battle.run()
    assert result.outcome == "won"
    assert result.seconds < Battle(yards(6, True), "army").run().seconds
    battle.restore(early)
    assert battle.run() == result


def test_the_search_converges_and_a_landing_restarts_it():
    battle = Battle(editing.deploy(yards(2, True), "fast", 29, 11, time=3), "army")
    battle.run(2.9)
    assert not battle.planner.agenda().thinking
    assert battle.planner.context.search.work < 5000
    battle.run(3)
    assert battle.planner.agenda().thinking


@pytest.mark.parametrize("seed", range(12))
def test_it_is_no_slower_than_the_other_planners_on_skirmishes(seed):
    made = editing.set_stacking(skirmish(seed), seed % 2 == 0)
    best = min(Battle(made, other).run().seconds for other in ("classic", "solo", "squad"))
    assert Battle(made, "army").run().seconds <= best * 1.02 + 0.1


@pytest.mark.parametrize(
    ("family", "seed", "stacking"),
    [
        ("fort", 2, True),
        ("base", 2, False),
        ("fort", 2, False),
        ("city", 1, False),
        ("plain", 2, True),
        ("gates", 4, True),
    ],
)
def test_a_frozen_plan_finishes_near_its_forecast(family, seed, stacking):
    """The traps: a position reached the long way round, two units that swap, and a cluster forecast as one unit."""
    assert forecast_errors([editing.set_stacking(generate(family, seed), stacking)]).worst < 0.05
