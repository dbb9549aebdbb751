"""Worked examples. An `even` unit walks 3 cells a second and deals 30 damage, so a depot takes it 10 s."""

import math

import numpy as np
import pytest

from engine import NavGrid
from engine.battle import Battle
from engine.raid import Action, Raid
from engine.scenario import load
from engine.scenario.generators import generate
from tests.support.host_game import Building, HostGame, Raider, Weakest, game_on
from tests.support.scenes import scene

EVEN = ("even", 0, 0)
DEPOT_SECONDS = 10
WALL_SECONDS = 100 / 30


def about(seconds):
    return pytest.approx(seconds, abs=0.25)


def walk(cells):
    """A unit acts as soon as it enters a cell, which is half a cell short of the centre."""
    return (cells - 0.5) / 3


def test_a_unit_walks_breaks_a_wall_and_brings_the_target_down(planner):
    game = game_on("...1..D", EVEN, planner=planner)
    assert game.run() == about(walk(5) + WALL_SECONDS + DEPOT_SECONDS)
    assert game.fell_at[3, 0] == about(walk(2) + WALL_SECONDS)


def test_a_plug_in_chooses_the_targets():
    game = game_on("..D..... ........", EVEN, planner=Weakest)
    game.build(Building(7, 0, 1, hp=30))
    game.run()
    assert list(game.fell_at) == [(7, 0), (2, 0)]


def test_orders_have_a_row_for_each_unit_asked_about_in_that_order():
    raid = Raid(NavGrid(np.ones((3, 9))), "solo")
    raid.add_target((6, 0), size=3, hp=100)
    walker, hitter, harmless = raid.add_units([(0.2, 1.9), (5.1, 2.5), (5.5, 0.5)], speed=2, dps=[50, 50, 0])
    assert raid.orders([walker, hitter]).action.tolist() == [Action.WAIT] * 2
    raid.think(0.1)
    orders = raid.orders([hitter, harmless, walker])
    assert orders.action.tolist() == [Action.ATTACK, Action.WAIT, Action.MOVE]
    assert orders.waypoint.tolist() == [[5.1, 2.5], [5.5, 0.5], [1.5, 1.5]]
    assert orders.cell.tolist() == [[6, 2], [-1, -1], [-1, -1]]
    assert orders.objective.tolist() == [[6, 0]] * 3
    assert raid.routes([hitter, walker])[-1].tolist() == [[x, 1] for x in range(1, 6)]
    assert not any(column.flags.writeable for column in vars(orders).values())


def test_an_attack_gives_the_id_of_its_target_and_none_for_a_wall():
    wall_hp = np.zeros((1, 9))
    wall_hp[0, 2] = 100
    raid = Raid(NavGrid(np.ones((1, 9)), wall_hp), "solo")
    fallen = raid.add_target((8, 0), hp=100)
    raid.set_target_hp(fallen, 0)
    rebuilt = raid.add_target((8, 0), hp=100)
    units = raid.add_units([(1.5, 0.5), (4.5, 0.5), (7.5, 0.5)], speed=2, dps=50)
    raid.think(0.1)
    orders = raid.orders(units)
    assert orders.action.tolist() == [Action.ATTACK, Action.MOVE, Action.ATTACK]
    assert orders.target.tolist() == [-1, -1, rebuilt]


def test_the_number_of_an_order_changes_only_with_its_route():
    game = game_on(".........D ..........", EVEN, planner="solo")
    game.step()
    first = game.orders.number[0]
    game.play(1)
    assert game.orders.number[0] == first
    game.set_cell((6, 0), math.inf)
    game.step()
    assert game.orders.number[0] > first
    assert [6, 1] in game.raid.routes(0)[0].tolist()


def test_units_go_round_mud(planner):
    game = game_on(".mmmmm.D ........", EVEN, planner=planner)
    assert game.run() < walk(7) + DEPOT_SECONDS + 0.25


@pytest.mark.parametrize("name", ["solo", "squad", "army"])
def test_a_road_laid_in_mid_raid_is_taken(name):
    game = game_on(f"{'.' * 30}D .{'#' * 29}. {'.' * 31}", EVEN, planner=name)
    game.step()
    for x in range(31):
        game.set_cell((x, 2), 0.25)
    assert game.run() == pytest.approx((2 + 30 * 0.25 + 0.5) / 3 + DEPOT_SECONDS, abs=0.5)


def test_a_target_added_after_the_last_has_fallen_is_attacked(planner):
    game = game_on("..D......", EVEN, planner=planner)
    first = game.run()
    game.play(1)
    assert game.orders.action.tolist() == [Action.WAIT]
    game.build(Building(8, 0, 1, hp=60))
    assert game.run() == about(first + 1 + 6 / 3 + 2)


def test_a_target_added_across_the_way_is_solid_until_it_falls(planner):
    game = game_on("........D", EVEN, planner=planner)
    game.play(0.5)
    game.build(Building(5, 0, 1, hp=60))
    assert game.run() == about(walk(7) + 2 + DEPOT_SECONDS)


def test_more_targets_than_army_plans_for_one_by_one_can_be_added_in_mid_raid():
    game = game_on(" ".join(["." * 16] * 16), ("even", 0, 0, 8), frame_seconds=0.1)
    for index in range(60):
        game.build(Building(1 + index % 8 * 2, 1 + index // 8 * 2, 1, hp=600))
        game.step()
    assert len(game.buildings) > 50
    assert game.run() < 2 * 60 * 600 / (8 * 30)


@pytest.mark.parametrize("stacking", [True, False])
def test_a_hitter_walks_up_to_a_smaller_target_that_takes_the_place_of_its_own(planner, stacking):
    game = game_on("H.... ..... .....", ("even", 3, 2), planner=planner, stacking=stacking)
    game.play(1)
    game.demolish(0)
    game.build(Building(0, 0, 1, hp=30))
    assert game.run() < 1 + 1 + 1


def test_a_fallen_target_leaves_what_the_grid_says():
    game = game_on("..1..D", EVEN, planner="solo")
    game.build(Building(2, 0, 1, hp=30))
    assert game.run() == about(walk(4) + 1 + WALL_SECONDS + DEPOT_SECONDS)


def test_a_wall_built_across_the_only_way_is_broken(planner):
    game = game_on("........D", EVEN, planner=planner)
    game.play(0.5)
    game.set_cell((5, 0), wall_hp=60)
    assert game.run() == about(walk(7) + 2 + DEPOT_SECONDS)


@pytest.mark.parametrize("name", ["classic", "health-price", "solo", "squad", "army"])
def test_a_strong_wall_built_across_the_way_is_walked_round(name):
    game = game_on("........D .........", EVEN, planner=name)
    game.play(0.5)
    game.set_cell((5, 0), wall_hp=5000)
    assert game.run() < walk(8) + DEPOT_SECONDS
    assert game.grid.wall_hp_at((5, 0)) == 5000


@pytest.mark.parametrize("name", ["solo", "squad", "army"])
@pytest.mark.parametrize("other_edits", [0, 2000])
def test_a_hitter_takes_a_gap_that_the_game_opens(name, other_edits):
    """The grid logs only its last 1,024 edits."""
    game = game_on("..3..D ..3... ..3...", EVEN, planner=name)
    game.play(1)
    game.set_cell((2, 2))
    for edit in range(other_edits):
        game.set_cell((0, 2), 2 - edit % 2)
    assert game.run() < 1 + 2 + DEPOT_SECONDS


@pytest.mark.parametrize("name", ["solo", "squad", "army"])
def test_a_hitter_leaves_a_wall_that_is_made_far_stronger(name):
    game = game_on("..1..D ..2...", EVEN, planner=name)
    game.play(1)
    game.set_cell((2, 0), wall_hp=9000)
    game.run()
    assert list(game.fell_at) == [(2, 1), (5, 0)]


@pytest.mark.parametrize("name", ["solo", "squad", "army"])
def test_two_gates_that_open_in_turn_do_not_lead_a_unit_back_and_forth_for_ever(name):
    def open_the_far_gate(game):
        x, y = game.raiders[0].cell
        near, far = ((2, 0), (2, 12)) if y < 6 else ((2, 12), (2, 0))
        if x < 2 and abs(y - 6) > 2 and game.is_open(near) and not game.fell_at:
            game.set_cell(near, wall_hp=900)
            game.set_cell(far)

    game = game_on(f"..... {'..#.. ' * 5} ..#.D {'..#.. ' * 5} .....", ("even", 0, 6), planner=name)
    assert game.run(each_frame=open_the_far_gate) < 100


def test_units_wait_for_a_target_that_is_cut_off_until_a_way_opens(planner):
    game = game_on("...#.D", EVEN, planner=planner)
    game.play(2)
    assert game.orders.action.tolist() == [Action.WAIT]
    game.set_cell((3, 0))
    assert game.run() == about(2 + walk(4) + DEPOT_SECONDS)


def test_a_unit_that_the_game_carries_over_a_barrier_sets_off(planner):
    game = game_on("...#...D", EVEN, planner=planner)
    game.play(2)
    game.raiders[0].x = 4.5
    assert game.run() == about(2 + walk(2) + DEPOT_SECONDS)


@pytest.mark.parametrize("cell", [(1.0, 500), (math.inf, 0)], ids=["wall", "rock"])
def test_a_unit_that_is_built_over_steps_out(planner, cell):
    game = game_on("......D", EVEN, planner=planner)
    game.play(0.6)
    game.set_cell(game.raiders[0].cell, *cell)
    assert game.run() == about(walk(5) + DEPOT_SECONDS)


def test_a_unit_that_is_buried_waits_until_it_is_dug_out(planner):
    game = game_on("##...D", planner=planner)
    game.spawn(Raider(0.5, 0.5, 3, 30, 100))
    game.play(1)
    assert game.orders.action.tolist() == [Action.WAIT]
    game.set_cell((1, 0))
    assert game.run() == about(1 + walk(4) + DEPOT_SECONDS)


@pytest.mark.parametrize(("stacking", "hitters"), [(True, 6), (False, 3)])
def test_without_stacking_each_hitter_has_a_cell_of_its_own(planner, stacking, hitters):
    game = game_on(".....# .....D .....#", ("even", 0, 1, 6), planner=planner, stacking=stacking)
    game.buildings[0].hp = 3000
    game.raid.set_target_hp(0, 3000)
    game.play(5)
    cells = [game.raiders[unit].cell for unit in np.flatnonzero(game.orders.action == Action.ATTACK)]
    assert len(cells) == hitters
    assert stacking or len(set(cells)) == hitters


def test_a_removed_hitter_leaves_its_cell_to_one_that_waits(planner):
    game = game_on("...D", ("even", 0, 0, 2), planner=planner, stacking=False)
    game.play(2)
    game.remove([game.orders.action.tolist().index(Action.ATTACK)])
    assert game.run() == pytest.approx(walk(2) + DEPOT_SECONDS, abs=0.5)


def test_army_plans_again_when_half_of_it_is_removed():
    """It sends half each way. Of the two that are left, one goes on and the other turns back."""
    game = game_on(f"D{'.' * 39}D", ("even", 20, 0, 4))
    game.play(2)
    west = [unit for unit, raider in game.raiders.items() if raider.x < 20]
    assert len(west) == 2
    game.remove(west)
    assert game.run() == about(2 + walk(6 + 19) + DEPOT_SECONDS)
    assert sorted(raider.cell for raider in game.raiders.values()) == [(1, 0), (39, 0)]


def test_army_walks_round_a_wall_that_those_who_are_left_would_be_slow_to_break():
    game = game_on(f"......2.D {'#####.#.# ' * 5}#####...#", ("even", 0, 0, 6))
    game.play(0.5)
    assert [task.cell for task in game.raid.plan()] == [(6, 0), (8, 0)]
    game.remove([0, 1, 2, 3, 4])
    game.run()
    assert list(game.fell_at) == [(8, 0)]


def test_army_loses_fewer_units_to_guns_than_solo():
    army, solo = (HostGame(load("under-the-guns"), name, 1 / 30) for name in ("army", "solo"))
    assert army.run() < math.inf
    solo.run(max_seconds=100)
    assert army.deaths < solo.deaths


def test_army_keeps_out_of_the_range_of_a_gun_that_is_built_in_mid_raid():
    """The gun stands on a rock beside the short way, where nothing can get at it."""
    game = game_on(f"{'#' * 21} {'#' * 21} {'.' * 20}D {('.' * 21 + ' ') * 5}", ("even", 0, 2))
    game.play(0.5)
    game.build(Building(10, 0, 1, hp=100, range=4, dps=500))
    game.play(20)
    assert (game.deaths, list(game.fell_at)) == (0, [(20, 2)])


@pytest.mark.parametrize(("wound", "losses"), [(0, 0), (42, 1)])
def test_army_forecasts_with_the_wounds_that_it_is_told_of(wound, losses):
    """Two units bring the gun down in 2 s, and it deals about 70 damage in all."""
    game = game_on("......", ("even", 0, 0, 2))
    game.build(Building(5, 0, 1, hp=120, range=2, dps=32))
    game.play(0.2)
    for raider in game.raiders.values():
        raider.hp -= wound
    game.play(0.6)
    assert game.raid.forecast().losses == losses
    game.run()
    assert game.deaths == losses


@pytest.mark.parametrize("frames_per_s", [5, 24, 60, 144, 500])
def test_the_frame_rate_hardly_changes_the_time(frames_per_s):
    scenario = load("l-corner")
    seconds = HostGame(scenario, "army", 1 / frames_per_s).run()
    assert seconds == pytest.approx(Battle(scenario, "army").run().seconds, abs=0.5 + 5 / frames_per_s)


def test_thinking_for_no_time_follows_the_units_but_makes_no_plan():
    game = game_on("....D", EVEN)
    for _ in range(100):
        game.raid.think(0)
    assert game.raid.orders(0).action.tolist() == [Action.WAIT]
    game.step()
    game.raid.update_units(0, (3.5, 0.5))
    game.raid.think(0)
    assert game.raid.orders(0).action.tolist() == [Action.ATTACK]


@pytest.mark.parametrize("stacking", [True, False])
def test_shoved_units_find_their_way_back(planner, stacking):
    def shove_one(game):
        if game.random.random() < 0.1:
            game.shove(game.random.choice(list(game.raiders.values())), 2)

    drawing = "....1...... ....1..111. ....1..1D1. ....1..111. ....1...... ....1.....D"
    calm, rough = (game_on(drawing, ("even", 0, 2, 4), planner=planner, stacking=stacking) for _ in range(2))
    assert rough.run(each_frame=shove_one) < 2 * calm.run() < math.inf


@pytest.mark.parametrize("pace", [0.3, 3])
def test_units_at_another_pace_than_promised_do_not_turn_back(planner, pace):
    game = game_on(f"D{'.' * 19}D", ("even", 9, 0), planner=planner)
    game.raiders[0].pace = pace
    assert game.run() == pytest.approx((walk(8) + 17 / 3) / pace + 2 * DEPOT_SECONDS, abs=0.5)


def test_the_same_calls_give_the_same_orders(planner):
    games = [HostGame(generate("base", 1), planner) for _ in range(2)]
    for _ in range(120):
        for game in games:
            game.shove(game.random.choice(list(game.raiders.values())), 0.5)
            game.step()
        assert games[0].last_orders() == games[1].last_orders()


def test_the_raid_never_edits_the_grid(planner):
    grid = NavGrid([[1, 3, 1, 1, 1, 1]], [[0, 0, 100, 0, 50, 0]])
    before = (grid.cost.tolist(), grid.wall_hp.tolist())
    raid = Raid(grid, planner)
    targets = [raid.add_target((x, 0), hp=10) for x in (4, 5)]
    units = raid.add_units([(1.5, 0.5)], speed=3, dps=30)
    raid.think(2)
    assert raid.orders(units).action.tolist() == [Action.ATTACK]
    assert (grid.cost.tolist(), grid.wall_hp.tolist()) == before
    raid.set_target_hp(targets[0], 0)
    raid.think(2)
    assert (grid.cost.tolist(), grid.wall_hp.tolist()) == before


def test_costs_and_hit_points_beyond_the_planners_limits_are_clipped(planner):
    raid = Raid(NavGrid([[1e-30, 1e30, 1, 1, 1]], [[0, 0, 1e30, 0, 0]]), planner)
    raid.add_target((4, 0), hp=10)
    units = raid.add_units([(0.5, 0.5), (1.5, 0.5)], speed=3, dps=30)
    raid.think(1)
    assert raid.orders(units).action.tolist() == [Action.MOVE, Action.ATTACK]


def test_a_raid_with_no_units_and_no_targets_takes_every_call(planner):
    raid = HostGame(scene("..."), planner).raid
    none = raid.add_units([], speed=1, dps=1)
    raid.update_units(none, [], hp=[])
    for call in (raid.remove_units, raid.command_wait, raid.hand_back):
        call([])
    raid.command_move([], (0, 0))
    raid.think(1)
    orders = raid.orders([])
    assert (orders.action.shape, orders.waypoint.shape, orders.cell.shape) == ((0,), (0, 2), (0, 2))
    assert (len(raid.routes([])), raid.plan(), raid.units.tolist()) == (0, [], [])
