import numpy as np
import pytest
from scipy import ndimage

from engine.battle import Battle
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.scenario import ScenarioError, dumps, loads
from engine.scenario.generators import FAMILIES, city, generate


def is_winnable(scenario):
    """Whether straight steps over what is open or can be broken join every landing to every building."""
    open_or_breakable = np.array([kind.access != BLOCKED for kind in scenario.kinds().values()])[scenario.kind_ids()]
    regions, _ = ndimage.label(open_or_breakable)
    places = {regions[thing.y, thing.x] for thing in (*scenario.buildings, *scenario.deployments, *scenario.spawns)}
    return bool(scenario.buildings and scenario.deployments) and len(places) == 1 and 0 not in places


@pytest.mark.parametrize("family", FAMILIES)
def test_every_seed_gives_its_own_valid_map_that_can_be_won(family):
    maps = [generate(family, seed) for seed in range(-5, 5 if family == "plain" else 95)]
    assert len({scenario.rows for scenario in maps}) == len(maps)
    assert [scenario.name for scenario in maps if not is_winnable(scenario)] == []
    assert all(loads(dumps(scenario), "text") == scenario for scenario in maps)
    assert generate(family.upper(), 0) == maps[5]


@pytest.mark.parametrize("family", ["base", "fort", "city"])
def test_some_maps_have_a_later_wave_and_some_do_not(family):
    waves = {any(landing.time for landing in generate(family, seed).deployments) for seed in range(15)}
    assert waves == {False, True}


@pytest.mark.parametrize(("units", "side"), [(1, 48), (7, 48), (1_000, 81), (10_000, 256), (250_000, 512)])
def test_a_city_is_sized_to_its_army(units, side):
    scenario = city(3, units=units)
    assert (scenario.unit_count, scenario.width, scenario.height) == (units, side, side)
    assert is_winnable(scenario)


@pytest.mark.parametrize("units", [0, -1, 250_001])
def test_a_city_refuses_an_army_past_the_limits(units):
    with pytest.raises(ScenarioError, match="from 1 to 250,000"):
        city(0, units)


def test_a_mistyped_family_gets_a_hint():
    with pytest.raises(ScenarioError, match="fort"):
        generate("frot", 0)


def test_every_battery_has_a_cannon():
    assert all("cannon" in [building.type for building in generate("battery", seed).buildings] for seed in range(40))


@pytest.mark.parametrize("family", ["tunnels", "rooms", "outposts", "village", "plain", "trickle", "gates"])
def test_a_simple_planner_wins_on_a_map_without_cannons(family):
    assert Battle(generate(family, 0), "fixed-price").run().outcome == "won"


def test_every_battle_of_arms_mixes_them_all():
    for seed in range(40):
        scenario = generate("arms", seed)
        assert {"archer", "sapper", "catapult", "balanced"} <= {landing.type for landing in scenario.deployments}
        assert {"mortar", "cannon", "hq"} <= {building.type for building in scenario.buildings}
        assert {building.required for building in scenario.buildings} == {False, True}


def test_a_village_has_many_buildings_and_few_units():
    villages = [generate("village", seed) for seed in range(20)]
    assert all(60 <= len(village.buildings) <= 300 and village.unit_count <= 10 for village in villages)


def test_a_trickle_lands_no_more_than_two_units_at_once():
    for seed in range(20):
        landings = generate("trickle", seed).deployments
        assert len({landing.time for landing in landings}) == len(landings) >= 12
        assert max(landing.count for landing in landings) <= 2


def test_gates_both_open_and_shut_during_the_battle():
    for seed in range(20):
        scenario = generate("gates", seed)
        access = {kind.letter: kind.access for kind in scenario.kinds().values()}
        assert {access[edit.cell] for edit in scenario.edits if edit.time > 0} == {PASSABLE, BREAKABLE}
