"""A program that uses each public package as release 1.0 documented it. It passes under 1.0, so never change it."""

import numpy as np
import pytest

import engine
from engine import NavGrid, RequestQueue
from engine.battle import Battle, planner_names
from engine.crowd import Crowd
from engine.planners.plain import Order, Unit
from engine.scenario import Building, Deployment, Scenario, UnitType, dumps, load, loads, ready_maps
from engine.scenario.generators import generate


@pytest.fixture
def grid():
    """A wall down the middle, with a gap in the last row."""
    hp = np.zeros((9, 9))
    hp[:8, 4] = 60
    return NavGrid(np.ones((9, 9)), hp)


def test_paths_and_fields(grid):
    round_the_wall = 12 + 6 * 2**0.5
    assert grid.find_path((0, 0), (8, 0)).cost == pytest.approx(round_the_wall)
    assert grid.find_path((0, 0), (8, 0), "hpa").cost >= round_the_wall - 1e-9
    through = grid.find_path((0, 0), (8, 0), speed=2, dps=30)
    assert (through.cost, through.breaks) == (pytest.approx(6), [(4, 0)])
    field = grid.flow_field([(8, 0)], speed=2, dps=30)
    assert grid.damage_wall((4, 0), 30) == 30 and field.cost_at((0, 0)) == pytest.approx(5)
    field.recompute([(0, 0)], limit=1)
    assert field.is_reachable((1, 1)) and not field.is_reachable((3, 0))
    assert grid.for_size(2).find_path((0, 0), (7, 0)) is None
    with RequestQueue(grid) as queue:
        assert queue.submit((0, 0), (3, 0)).result().cells == [(0, 0), (1, 0), (2, 0), (3, 0)]


def test_a_crowd_of_wide_units_gets_through_a_narrow_gap(grid):
    crowd = Crowd(grid, seed=1)
    units = crowd.add([(1.5, 1.5), (1.5, 4.5)], speed=3, radius=0.7)
    crowd.travel(units, (7, 2))
    for _ in range(600):
        crowd.step(1 / 30)
    assert (crowd.positions[:, 0] > 5).all() and crowd.arrived.any()


def test_scenarios_and_battles():
    types = {"fast": UnitType(4, 20, 60), "balanced": UnitType(2.5, 50, 200), "heavy": UnitType(1.5, 150, 600)}
    units = (Deployment("archer", 0, 0),)
    own = types | {"archer": UnitType(2, 100, 50)}
    scenario = Scenario(("...1...",), "Mine", "", True, (Building("depot", 6, 0),), units, unit_types=own)
    assert loads(dumps(scenario)) == scenario
    assert {"classic", "solo", "squad", "army"} <= set(planner_names())
    result = Battle(scenario, "solo").run(60)
    assert (result.outcome, result.walls_destroyed, result.units_lost) == ("won", 1, 0)
    assert load(ready_maps()[0]).name == "L corner"
    assert dumps(generate("fort", 1)).startswith("format = 1\n")


def test_records_are_made_by_position():
    assert Unit(0, (1, 2), 2.5, 50.0, 200.0).dps == 50
    assert Order([(0, 0)], (1, 0), 3.0).seconds == 3


def test_importing(tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 1\nwidth 3\nmap\n..@\n")
    (tmp_path / "a.scen").write_text("version 1\n0 a.map 3 1 0 0 1 0 1\n")
    [(start, goal, length)] = engine.read_problems(tmp_path / "a.scen")
    assert engine.read_map(tmp_path / "a.map").nav_grid().find_path(start, goal).cost == length
