"""`army` uses combined arms, in a skirmish and with hundreds of units in a town of many buildings alike."""

import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.scenario.model import BuildingType, UnitType
from tests.support.large_scenes import field, hurried, plots, ring
from tests.support.scenes import with_types

PACE = 4
SIZES = [(2, 6), (8, 300), (56, 400)]
at_every_size = pytest.mark.parametrize(("buildings", "units"), SIZES)
with_and_without_stacking = pytest.mark.parametrize("stacking", [True, False])


def played(scenario, planner="army"):
    battle = Battle(hurried(scenario, PACE), planner)
    assert battle.run(150).outcome == "won"
    return battle


def yards(buildings, waves, stacking):
    """Depots, each inside a wall of 1,000 hit points a cell."""
    centres = plots(buildings, seed=0)
    walls = {cell: letter for x, y in centres for cell, letter in ring(x, y, 2, "4").items()}
    return field(72, centres[-1][1] + 6, [("depot", x, y) for x, y in centres], waves, walls, stacking)


@at_every_size
@with_and_without_stacking
def test_sappers_open_the_way_for_units_that_cannot_break_walls(buildings, units, stacking):
    sappers = max(units // 10, 1)
    scenario = yards(buildings, [("raider", 12, 0, units - sappers), ("sapper", 12, 0, sappers)], stacking)
    battle = played(with_types(scenario, raider=UnitType(3, 50, 100, wall_dps=0), sapper=UnitType(3, 0, 100, 0, 500)))
    assert buildings <= battle.result().walls_destroyed <= 4 * buildings  # One gap for each side of a yard.
    # One party that went from yard to yard would walk 10 cells, open a wall and take a depot in 7 s or so.
    assert PACE * battle.seconds < 8 + 7 * buildings / min(sappers, 4)


@pytest.mark.parametrize(("buildings", "units", "stacking"), [(2, 6, False), (8, 300, True), (56, 400, False)])
def test_archers_shoot_over_walls(buildings, units, stacking):
    scenario = yards(buildings, [("archer", 12, 0, units)], stacking)
    battle = played(scenario)
    assert battle.result().walls_destroyed <= buildings // 20  # A rare gap may be a short cut between two yards.
    assert battle.seconds <= 1.02 * min(played(scenario, rival).seconds for rival in ("solo", "squad"))


@pytest.mark.parametrize(
    ("buildings", "units", "stacking"), [(2, 6, True), (2, 6, False), (56, 400, True), (8, 300, False)]
)
def test_engines_outrange_guns(buildings, units, stacking):
    # A cannon reaches 7 cells and a catapult 9, so the town can be taken from its edge inwards with no loss.
    centres = plots(buildings, seed=0)
    cannons = [("cannon", x, y + 12) for x, y in centres]
    scenario = field(72, centres[-1][1] + 18, cannons, [("catapult", 12, 0, units)], stacking=stacking)
    battle = played(with_types(scenario, cannon=BuildingType(2, 900, range=7, dps=300)))
    assert battle.result().units_lost <= 0.03 * units


def test_a_lone_runner_goes_straight_into_a_dead_zone():
    scenario = field(30, 13, [("cannon", 22, 5)], [("fast", 4, 5)])
    mortar = BuildingType(2, 500, range=9, dps=40, min_range=3)
    result = Battle(with_types(scenario, cannon=mortar, fast=UnitType(3, 50, 120, range=5)), "army").run()
    straight_in_seconds = 16 / 3 + 500 / 50
    assert result.outcome == "won" and result.seconds < 1.08 * straight_in_seconds


@at_every_size
def test_a_force_spreads_out_under_splash(buildings, units):
    # The mortar cannot be reached. It kills all who keep together in 14 s, sooner than they could finish.
    centres = plots(buildings, seed=0, pitch=4)
    hp = 12 * 50 * units / buildings
    targets = [("depot", x + 1, y + 4, hp) for x, y in centres]
    scenario = field(44, centres[-1][1] + 10, [*targets, ("mortar", 43, 0)], [("balanced", 8, 0, units)])
    scenario = replace(scenario, rows=(scenario.rows[0][:-2] + "#.", scenario.rows[1][:-2] + "##", *scenario.rows[2:]))
    mortar = BuildingType(1, 700, range=100, dps=14, splash=1)
    scenario = with_types(scenario, optional=[(43, 0)], mortar=mortar)
    assert Battle(scenario, "squad").run().outcome == "lost"
    assert played(scenario).result().units_lost < units


def guarded(buildings, units, gun):
    """Depots that take the army 20 s of hitting, and an optional gun near where it lands."""
    centres = plots(buildings, seed=0, pitch=4)
    targets = [("depot", x, y + 8, 20 * 50 * units / buildings) for x, y in centres]
    scenario = field(44, centres[-1][1] + 12, [*targets, ("cannon", 16, 2)], [("balanced", 8, 0, units)])
    return with_types(scenario, optional=[(16, 2)], cannon=gun)


@pytest.mark.parametrize(("buildings", "units"), [(2, 6), (56, 6), (30, 400)])
def test_an_optional_gun_that_would_kill_the_army_is_taken(buildings, units):
    gun = BuildingType(1, hp=20 * units, range=100, dps=10, splash=100)
    scenario = guarded(buildings, units, gun)
    assert Battle(scenario, "solo").run().outcome == "lost"
    assert played(scenario).building_hp[-1] == 0


@at_every_size
def test_an_optional_gun_that_does_little_harm_is_left(buildings, units):
    gun = BuildingType(1, hp=1000 * units, range=100, dps=1)
    assert played(guarded(buildings, units, gun)).building_hp[-1] == gun.hp
