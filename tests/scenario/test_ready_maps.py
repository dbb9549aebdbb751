"""Each ready map's lesson holds by the arithmetic of the rules, worked here with no planner."""

import heapq
import math
from importlib import resources
from itertools import product

import pytest

from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.scenario import dumps, load, ready_maps
from engine.scenario.editing import building_at, paint

FOLDER = resources.files("engine.scenario") / "maps"


def best_route(scenario, dps, speed=2.5):
    """Seconds for the first unit to reach the building, and the walls that it breaks with this much dps."""
    kinds = scenario.kinds()
    cells = {(x, y): kinds[letter] for y, row in enumerate(scenario.rows) for x, letter in enumerate(row)}
    queue, seen = [(0.0, scenario.deployments[0].x, scenario.deployments[0].y, ())], set()
    while queue:
        seconds, x, y, walls = heapq.heappop(queue)
        if (x, y) in seen:
            continue
        seen.add((x, y))
        for dx, dy in product((-1, 0, 1), repeat=2):
            if building_at(scenario, x + dx, y + dy) is not None:
                return seconds, walls
            kind = cells.get((x + dx, y + dy))
            if kind is None or kind.access == BLOCKED or (kind.access == BREAKABLE and not dps):
                continue
            if dx and dy and not cells[x + dx, y].access == cells[x, y + dy].access == PASSABLE:
                continue
            step = math.hypot(dx, dy) * kind.cost / speed + (kind.hp and kind.hp / dps)
            heapq.heappush(queue, (seconds + step, x + dx, y + dy, (*walls, kind.hp) if kind.hp else walls))
    return math.inf, ()


def test_every_file_is_listed_in_teaching_order():
    assert sorted(file.name for file in FOLDER.iterdir()) == sorted(f"{name}.toml" for name in ready_maps())
    assert (ready_maps()[0], ready_maps()[-1], len(ready_maps())) == ("l-corner", "blank", 21)


@pytest.mark.parametrize("name", ready_maps())
def test_a_ready_map_is_complete_and_saves_unchanged(name):
    scenario = load(name)
    assert scenario.name and scenario.description and scenario.spawns and scenario.buildings
    assert (scenario.unit_count == 0) == (name == "blank")
    assert dumps(scenario) == (FOLDER / f"{name}.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "dps", "walls"),
    [
        ("l-corner", 150, (250,)),
        ("double-layer", 150, (250,)),
        ("maze", 100, (100, 100)),
        ("crowd-effect", 150, (1000,)),
        ("reinforcements", 350, (1000,)),
    ],
)
def test_breaking_clearly_beats_walking(name, dps, walls):
    walking, _ = best_route(load(name), 0)
    breaking, broken = best_route(load(name), dps)
    assert broken == walls
    assert breaking < 0.8 * walking < math.inf


@pytest.mark.parametrize("name", ["crowd-effect", "reinforcements"])
def test_one_hitter_does_better_to_walk(name):
    assert best_route(load(name), 50)[1] == ()


@pytest.mark.parametrize(
    ("name", "dps", "speed", "wall"),
    [("castle", 80, 4, 100), ("mixed-levels", 100, 2.5, 250), ("no-way-in", 250, 1.5, 250)],
)
def test_a_sealed_map_has_one_best_wall(name, dps, speed, wall):
    assert best_route(load(name), 0)[0] == math.inf
    assert best_route(load(name), dps, speed)[1] == (wall,)


def test_the_gorge_pays_only_when_all_six_can_hit():
    both = load("narrow-passage")
    gorge_only = paint(both, [(16, y) for y in range(13, 18)], "#")
    wide_only = paint(both, [(16, 6)], "#")
    assert not both.stacking
    assert best_route(gorge_only, 300)[0] < 0.8 * best_route(wide_only, 300)[0]
    assert best_route(wide_only, 150)[0] < 0.8 * best_route(gorge_only, 50)[0]
