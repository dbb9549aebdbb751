import itertools
import math

import numpy as np
import pytest

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.grid.kinds import BREAKABLE
from engine.sim.unit_table import DEAD
from tests.support.budgets import set_budget
from tests.support.scenes import random_scene, scene, with_types


def living(battle):
    return np.flatnonzero(battle.world.troops.state > DEAD).tolist()


def check_sound(battle, unit):
    told, graph = battle.explain(unit), battle.world.site.graph
    assert told.unit == unit and unit in told.members and set(told.members) <= set(living(battle))
    assert told.field.shape == (graph.height, graph.width) and (told.field >= 0).all()
    for route in (told.route, *(way.route for way in told.candidates)):
        assert all(0 < math.dist(*step) < 1.5 for step in itertools.pairwise(route))
    assert all(unpad(graph, graph.access)[y, x] == BREAKABLE for x, y in told.breaks)
    seconds = [way.seconds for way in told.candidates]
    assert seconds == sorted(seconds) and all(estimate > 0 for estimate in seconds)
    assert told.plan is None or (told.plan.in_use and told.plan in told.candidates)
    if told.other_way:
        assert told.other_way.target == told.plan.target and bool(told.other_way.walls) != bool(told.plan.walls)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("budget", [None, 20])
def test_asking_on_every_tick_gets_sound_answers_and_changes_nothing(planner, seed, budget):
    asked, left_alone = battles = [Battle(random_scene(seed), planner) for _ in range(2)]
    for battle in battles if budget else ():
        set_budget(battle, budget)
    while asked.goes_on(6):
        asked.step()
        if units := living(asked):
            check_sound(asked, units[asked.tick % len(units)])
    assert asked.run(30) == left_alone.run(30)


def test_asking_leaves_the_planners_search_and_the_route_pool_alone(planner):
    battle = Battle(scene("...1..D", ("even", 0, 0)), planner)
    battle.run(max_seconds=1 / 30)
    search = battle.planner.context.search
    routes = battle.world.routes
    before = (search.costs.tolist(), search.work, routes.batch)
    battle.explain(0)
    assert (search.costs.tolist(), search.work, routes.batch) == before


def test_the_explanation_of_a_worked_example(planner):
    battle = Battle(scene("...1..D", ("even", 0, 0)), planner)
    battle.run(max_seconds=1 / 30)
    told = battle.explain(0)
    assert told.breaks == [(3, 0)] and told.other_way is None
    ticks_off = 2.01 if planner == "army" else 1e-6  # its forecast counts an average rounding at each arrival and fall
    stages = 1 if planner == "classic" else 2  # its order ends at the wall
    assert told.seconds == pytest.approx(sum((19 + 100, 30 + 300)[:stages]) / 30, abs=ticks_off / 30)
    assert told.plan.positions == [[(2, 0)], [(5, 0)]][:stages]


@pytest.mark.parametrize("unit", [-1, 0, 1, 2])
def test_a_unit_that_is_not_on_the_field_is_refused(unit):
    battle = Battle(scene(".C", ("scout", 0, 0), ("even", 0, 0, 1, 9)), "solo")
    battle.run(max_seconds=3)
    with pytest.raises(ValueError, match="not on the field"):
        battle.explain(unit)


@pytest.mark.parametrize("planner", ["solo", "squad", "army"])
def test_ground_that_leads_only_to_an_optional_building_shows_its_real_time(planner):
    battle = Battle(with_types(scene("......D#..D", ("even", 0, 0)), [(10, 0)]), planner)
    battle.step()
    field = battle.explain(0).field
    assert field[0, 8] == pytest.approx(field[0, 4])
