"""What docs/library.md promises under "Saving with pickle", for `pickle` and for `copy.deepcopy`."""

import copy
import inspect
import math
import pickle

import numpy as np
import pytest

from engine import Boarders, BoarderState, Jump, Layout, NavGrid, Platforms, RequestQueue, read_map
from engine.battle import Battle, Event
from engine.crowd import Crowd
from engine.raid import Action, PlannerError, Raid, UnknownPlanner
from engine.scenario import Edit, Scenario, ScenarioError, Settings, Terrain, WallHp, load
from engine.scenario.importers import LayerChoiceNeeded, Options, Problem
from tests.support import surface
from tests.support.samples import SAMPLES

SIDE = 48
START = (1, 2)
GOAL = (46, 44)
GAP = (24, 5)
"""One of two gaps in a barrier. The cheapest path takes it, so blocking it changes every answer."""


@pytest.fixture(params=[copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))], ids=["deepcopy", "pickle"])
def duplicate(request):
    return request.param


@pytest.fixture
def grid():
    cost = np.random.default_rng(0).uniform(1, 2, (SIDE, SIDE))
    cost[:, 24] = math.inf
    cost[5:7, 24] = 1
    cost[47, 24] = 200
    return NavGrid(cost)


def block_the_gap(grid):
    x, y = GAP
    grid.set_cell((x, y), math.inf)
    grid.set_cell((x, y + 1), math.inf)


def field_answers(field):
    vectors = field.vectors([(3.2, 4.7), (30.5, 9.1)])
    return [array.tolist() for array in (field.costs, field.directions, field.nearest_goal, vectors)]


def route_answers(route):
    return route.waypoints, route.cost, [route.leg(index) for index in range(len(route.waypoints) - 1)]


def search_answers(search):
    search.step(200)
    return search.done, search.expanded, search.open_cells, search.closed_cells, search.path


def crowd_answers(crowd):
    for _ in range(100):
        crowd.step(0.1)
    return crowd.positions.tolist(), crowd.chokepoints.tolist(), crowd.seconds_since_replan.tolist()


def busy_crowd(grid):
    crowd = Crowd(grid, seed=3)
    units = crowd.add(np.random.default_rng(1).uniform(2, 12, (40, 2)))
    crowd.add_chokepoint(GAP, units_per_s=3)
    crowd.travel(units[:10], GOAL)
    crowd.flow(units[10:20], grid.flow_field([GOAL]))
    crowd.follow(units[20:30], grid.find_path(START, GOAL))
    crowd.wander(units[30:])
    return crowd


ON_A_GRID = {
    "NavGrid": (lambda grid: grid, lambda grid: (grid.find_path(START, GOAL), grid.regions().tolist())),
    "for_size": (lambda grid: grid.for_size(2), lambda wide: wide.find_path(START, GOAL)),
    "FlowField": (lambda grid: grid.flow_field([GOAL, (40, 40)], speed=2), field_answers),
    "CornerGraph": (lambda grid: grid.corners, lambda corners: corners.find_path(START, GOAL)),
    "Route": (lambda grid: grid.hierarchy.route(START, GOAL), route_answers),
    "PathGroup": (lambda grid: grid.path_group(), lambda group: group.find_path(START, GOAL)),
    "SlicedSearch": (lambda grid: grid.search(START, GOAL), search_answers),
    "Crowd": (busy_crowd, crowd_answers),
}
"""How to make each thing, and how to use it and read its answers."""


@pytest.mark.parametrize("name", ON_A_GRID)
def test_a_copy_answers_alike_and_follows_only_its_own_grid(duplicate, grid, name):
    make, answers = ON_A_GRID[name]
    thing = make(grid)
    answers(thing)
    copied_grid, copied = duplicate((grid, thing))
    unedited = duplicate(thing)
    assert answers(copied) == answers(thing) == answers(unedited)

    block_the_gap(copied_grid)
    assert grid.cost[GAP[::-1]] == 1
    block_the_gap(grid)
    assert answers(copied) == answers(thing) != answers(unedited)


@pytest.mark.parametrize("name", ON_A_GRID)
def test_a_copy_sees_an_edit_that_its_original_had_not_caught_up_with(duplicate, grid, name):
    make, answers = ON_A_GRID[name]
    thing = make(grid)
    answers(thing)
    block_the_gap(grid)
    assert answers(duplicate(thing)) == answers(thing)


def test_a_copied_search_runs_to_the_same_end(duplicate, grid):
    search = grid.search(START, GOAL)
    while not search.done:
        copied = duplicate(search)
        assert search_answers(copied) == search_answers(search)
    assert duplicate(search).path == search.path == grid.find_path(START, GOAL)


def test_a_copied_grid_builds_its_own_clusters(duplicate, grid):
    path = grid.find_path(START, GOAL, "hpa")
    assert duplicate(grid).find_path(START, GOAL, "hpa") == path


@pytest.mark.parametrize("name", ["FlowField", "CornerGraph", "SlicedSearch", "Crowd"])
def test_a_pickle_leaves_out_scratch_and_caches(grid, name):
    make, answers = ON_A_GRID[name]
    thing = Crowd(grid) if name == "Crowd" else make(grid)  # A busy crowd's fields are not scratch.
    answers(thing)
    bytes_per_cell = (len(pickle.dumps((grid, thing))) - len(pickle.dumps(grid))) / SIDE**2
    assert bytes_per_cell < 20


def test_copied_platforms_and_boarders_move_alike(duplicate):
    platforms = Platforms()
    ship = platforms.add(np.ones((2, 4)), (0, 0), velocity=(0.2, 0))
    fort = platforms.add(np.ones((2, 6)), (9, 0))
    boarders = Boarders(platforms, ship, [(0, 0), (1, 1)], goal=(fort, (5, 1)))

    def play(platforms, boarders, ticks):
        trail = []
        for _ in range(ticks):
            platforms.step(1 / 30)
            boarders.step(1 / 30)
            trail.append((platforms.positions.tolist(), boarders.positions.tolist(), boarders.states.tolist()))
        return trail

    play(platforms, boarders, 10)
    copied = duplicate((platforms, boarders))
    assert play(*copied, 20) == play(platforms, boarders, 20)
    for each in (platforms, copied[0]):
        each.break_tile(fort, (0, 0))
    assert play(*copied, 200) == play(platforms, boarders, 200)
    assert (copied[1].states == BoarderState.ARRIVED).all()


def test_pickled_platforms_leave_out_their_scratch():
    platforms = Platforms()
    platforms.add(np.ones((SIDE, SIDE)), (0, 0))
    platforms.links()
    assert len(pickle.dumps(platforms)) / SIDE**2 < 50


def test_copied_values_are_equal(duplicate, grid):
    path = grid.find_path(START, GOAL)
    values = [
        *(path, path.cells, grid.smooth(path), Jump((0, 0), (1, 1), 0.5, 1.0), BoarderState.LOST),
        *(Options(wall_layers=["Fences"]), Problem((0, 0), (1, 1), 1.5), load("under-the-guns")),
        Scenario(
            ("1s",),
            wall_hp=(WallHp(0, 0, 5),),
            edits=(Edit(1, 0, 0, "."),),
            settings=Settings(squad_radius=2),
            terrain={"s": Terrain("sand", 2)},
        ),
    ]
    assert duplicate(values) == values


def test_copied_cells_are_still_read_only(duplicate, grid):
    assert not np.asarray(duplicate(grid.find_path(START, GOAL)).cells).flags.writeable


def test_a_copied_layout_and_imported_map_describe_the_same(duplicate, tmp_path):
    layout = Layout("flat-odd")
    assert duplicate(layout).from_world((7.3, 2.1)).tolist() == layout.from_world((7.3, 2.1)).tolist()
    (tmp_path / "dungeon.map").write_text(SAMPLES[".map"], encoding="utf-8")
    imported = read_map(tmp_path / "dungeon.map")
    assert duplicate(imported).nav_grid().cost.tolist() == imported.nav_grid().cost.tolist()


def test_copied_errors_keep_what_they_say(duplicate):
    plain, choice = duplicate((ScenarioError("no map"), LayerChoiceNeeded("choose", ["Fences"])))
    assert (str(plain), str(choice), choice.layers) == ("no map", "choose", ("Fences",))


def test_what_a_raid_and_a_battle_report_can_be_copied(duplicate, grid):
    raid = Raid(grid)
    raid.add_target(GOAL, hp=100)
    units = raid.add_units([START], speed=2, dps=10)
    raid.think(0.1)
    values = [raid.plan(), raid.forecast(), raid.explain(0), Battle(load("l-corner")).run(1), Action.MOVE, Event.DIED]
    assert duplicate(values) == values
    assert duplicate(raid.orders(units)).waypoint.tolist() == raid.orders(units).waypoint.tolist()
    assert duplicate(raid.routes(units))[0].tolist() == raid.routes(units)[0].tolist()
    assert [str(error) for error in duplicate([UnknownPlanner("who"), PlannerError("why")])] == ["who", "why"]


def test_what_holds_a_lock_or_threads_refuses(duplicate, grid):
    with pytest.raises(TypeError):
        duplicate(grid.hierarchy)
    with RequestQueue(grid) as queue, pytest.raises(TypeError):
        duplicate(queue)


def test_the_manual_has_a_promise_for_each_class_of_the_library():
    manual = (surface.ROOT / "docs/library.md").read_text(encoding="utf-8")
    section = manual.split("## Saving with pickle")[1].split("\n## ")[0]
    for package in surface.public_packages():
        if package.__name__ in ("engine", "engine.battle", "engine.crowd", "engine.raid", "engine.scenario.importers"):
            classes = [name for name in package.__all__ if inspect.isclass(getattr(package, name))]
            assert [name for name in classes if f"`{name}`" not in section] == []
