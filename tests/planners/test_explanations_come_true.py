"""What an explanation says is checked against the battle, by playing on or by playing the way that it names."""

import math
import statistics

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import ndimage

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.planners.plain import Order, PlainPlanner
from engine.planners.reasons import reason_for
from engine.scenario import editing, load
from engine.scenario.generators import generate
from engine.scenario.ticks import TICKS_PER_SECOND
from tests.support.scenes import scene

FAMILIES = ("skirmish", "base", "tunnels", "rooms")
MAPS = [(family, seed) for family in FAMILIES for seed in range(3)]


def without_surprises(family, seed):
    """A map on which nothing lands after the start, since no forecast can know of that."""
    scenario = generate(family, seed)
    return replace(scenario, deployments=tuple(wave for wave in scenario.deployments if wave.time == 0))


def with_one_unit(family, seed):
    scenario = generate(family, seed)
    return replace(scenario, deployments=(replace(scenario.deployments[0], type="balanced", count=1, time=0),))


def fall_of(battle, cell):
    """Play on until the wall or building on a cell falls, and return the clock, or inf if the battle ends first."""
    graph = battle.world.site.graph
    while unpad(graph, graph.hp)[cell[::-1]] > 0:
        if not battle.goes_on(3600):
            return math.inf
        battle.step()
    return battle.tick / TICKS_PER_SECOND


def seconds_when_played(scenario, way):
    """When the way's target falls, if the one unit takes that way from the start."""

    class Obedient(PlainPlanner):
        def decide(self, unit):
            return Order(way.route if way.route[0] == unit.cell else [unit.cell, *way.route], way.target)

    return fall_of(Battle(scenario, Obedient), way.target)


@pytest.mark.parametrize(("family", "seed"), MAPS)
def test_every_way_takes_one_unit_as_long_as_is_said(planner, family, seed):
    scenario = with_one_unit(family, seed)
    battle = Battle(scenario, planner)
    battle.step()
    told = battle.explain(0)
    assert told.candidates
    for way in told.candidates:
        assert told.clock + way.seconds == pytest.approx(seconds_when_played(scenario, way), abs=0.15)


@pytest.mark.parametrize(("family", "seed"), MAPS)
def test_there_is_no_way_round_only_if_there_is_none(planner, family, seed):
    battle = Battle(with_one_unit(family, seed), planner)
    graph = battle.world.site.graph
    while battle.run(battle.seconds + 7).outcome == "timeout":
        told = battle.explain(0)
        if told.plan and told.plan.walls and not told.plan.target_is_wall:
            regions, _ = ndimage.label(unpad(graph, graph.access) == PASSABLE)
            own_region = regions == regions[told.plan.route[0][::-1]]
            buildings = unpad(graph, battle.world.site.building_at)
            in_reach = ndimage.binary_dilation(buildings == buildings[told.plan.target[::-1]], np.ones((3, 3)))
            assert ("There is no way round" in reason_for(told, str)) == (not (own_region & in_reach).any())


@pytest.mark.parametrize("stacking", [True, False])
def test_a_units_target_falls_about_when_it_is_said_to(planner, stacking):
    errors = []
    for family, seed in MAPS:
        battle = Battle(editing.set_stacking(without_surprises(family, seed), stacking), planner)
        battle.run(1)
        if planner == "army":
            battle.planner.hold_plan()
        while not battle.outcome:
            told = battle.explain(battle.tick % battle.world.troops.count)
            if told.plan:
                real_seconds = fall_of(battle, told.plan.target) - told.clock
                errors.append(abs(told.seconds - real_seconds) / max(real_seconds, 1))
            battle.run(battle.seconds + 0.5)
    assert len(errors) > 15
    # No estimate knows of the orders that will be given later, so now and then one is far out.
    assert statistics.median(errors) < 0.01 and statistics.quantiles(errors, n=4)[-1] < 0.08


def test_a_unit_that_will_die_first_is_not_said_to_bring_its_target_down(planner):
    battle = Battle(scene("....C", ("fast", 0, 0)), planner)
    battle.run(0.5)
    assert "which it is not expected to bring down" in reason_for(battle.explain(0), str)
    assert battle.run().outcome == "lost"


def test_walking_is_set_against_breaking_for_one_target_and_the_other_target_is_named(planner):
    battle = Battle(scene("..1.D.............D ..1................ ...................", ("even", 1, 0)), planner)
    battle.step()
    told = battle.explain(0)
    walking_round = told.plan
    breaking_in = told.other_way
    assert (walking_round.target, breaking_in.target, told.other_target.target) == ((4, 0), (4, 0), (18, 0))
    assert reason_for(told, str) == (
        f"It is walking to (4, 0), which should fall in {walking_round.seconds:.1f} s. "
        f"Breaking 1 wall to get there would take {breaking_in.seconds:.1f} s. "
        f"It chose this target over (18, 0), which would take {told.other_target.seconds:.1f} s."
    )


def test_a_planner_that_passes_over_the_quickest_way_says_why():
    battle = Battle(load("l-corner"), "fixed-price")
    battle.run(0.1)
    told = battle.explain(0)
    assert told.other_way.seconds < told.plan.seconds
    assert reason_for(told, str).endswith("It goes by distance and a set price for walls, not by time.")
