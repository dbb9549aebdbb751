"""`Crowd` as its callers meet it: ids, growth, bad input and the example."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest

from engine import NavGrid
from engine.crowd import Crowd


@pytest.fixture
def grid():
    cost = np.ones((20, 20))
    cost[5, 5] = math.inf
    return NavGrid(cost)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda crowd: crowd.add([(1, 1), (5.5, 5.5)]), r"\(5.5, 5.5\) is in a wall"),
        (lambda crowd: crowd.add((20, 1)), "off the map"),
        (lambda crowd: crowd.add((math.nan, 1)), "must be finite"),
        (lambda crowd: crowd.add([1, 2, 3]), "must be a point"),
        (lambda crowd: crowd.add(("1", "2")), "must be numbers"),
        (lambda crowd: crowd.add((1, 1), speed=-1), "speed must be from 0"),
        (lambda crowd: crowd.add((1, 1), radius=[1, 2]), "radius must be one number"),
        (lambda crowd: crowd.add((1, 1), mass=0), "mass must be from 1e-06"),
        (lambda crowd: crowd.teleport([0, 1], [(1, 1), (5.5, 5.5)]), "is in a wall"),
        (lambda crowd: crowd.knock_back(0, (math.inf, 0)), "offset must be finite"),
        (lambda crowd: crowd.set_speed(0, -1), "speed must be from 0"),
        (lambda crowd: crowd.set_speed(0, 1, force=0), "force must be from"),
        (lambda crowd: crowd.seek(2, (1, 1)), "no unit 2"),
        (lambda crowd: crowd.seek(-1, (1, 1)), "no unit -1"),
        (lambda crowd: crowd.seek(0.5, (1, 1)), "must be an id"),
        (lambda crowd: crowd.seek([True], (1, 1)), "mask of 2"),
        (lambda crowd: crowd.seek([0, 1], np.ones((3, 2))), r"array \[2, 2\]"),
        (lambda crowd: crowd.seek(0, (1, 1), weight=math.nan), "weight must be"),
        (lambda crowd: crowd.flee(0, (1, 1), within=-1), "within must be"),
        (lambda crowd: crowd.pursue([0, 1], 1), "its own quarry"),
        (lambda crowd: crowd.form(0, 1, "wedge"), "one of line, v, box"),
        (lambda crowd: crowd.forces("charge"), "one of avoid"),
        (lambda crowd: crowd.follow(0, None), "must be a Path .* when there is no way"),
        (lambda crowd: crowd.follow(0, [(1, 1)]), "must be a Path .* use travel"),
        (lambda crowd: crowd.flow(0, NavGrid([[1]]).flow_field([(0, 0)])), "another grid"),
        (lambda crowd: crowd.travel(0, (20, 0)), "off the map"),
        (lambda crowd: crowd.add_chokepoint((1, 1), units_per_s=0), "units_per_s must be"),
        (lambda crowd: crowd.step(-1), "seconds must be"),
        (lambda crowd: crowd.step(math.nan), "seconds must be"),
        (lambda crowd: Crowd(np.ones((2, 2))), "must be a NavGrid"),
        (lambda crowd: Crowd(NavGrid([[1]], layout="pointy-odd")), "needs square cells"),
        (lambda crowd: Crowd(NavGrid([[1]], step_factors=np.full((1, 1, 8), 2))), "step factors"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(grid, call, words):
    crowd = Crowd(grid)
    crowd.add([(2, 2), (9, 9)])
    with pytest.raises((ValueError, TypeError), match=words):
        call(crowd)
    crowd.step(1)
    assert crowd.positions.tolist() == [[2, 2], [9, 9]]


def test_an_empty_crowd_takes_every_call(grid):
    crowd = Crowd(grid)
    nobody = crowd.add([])
    crowd.travel(nobody, (1, 1))
    crowd.flow(nobody, grid.flow_field([(1, 1)]))
    crowd.follow(nobody, grid.find_path((0, 0), (3, 3)))
    crowd.teleport(nobody, (1, 1))
    crowd.knock_back(nobody, (1, 1))
    crowd.set_speed(nobody, 1)
    crowd.step(0.1)
    assert (len(crowd), crowd.positions.shape, crowd.near((1, 1), 5).tolist()) == (0, (0, 2), [])


def test_a_freed_id_is_used_again_and_nobody_chases_its_new_owner(grid):
    crowd = Crowd(grid)
    hunter, quarry = crowd.add([(2, 2), (9, 9)])
    crowd.pursue(hunter, quarry)
    crowd.remove(quarry)
    assert np.isnan(crowd.positions[quarry]).all()
    assert crowd.add((12, 12)).tolist() == [quarry]
    crowd.step(1)
    assert crowd.positions.tolist() == [[2, 2], [12, 12]]


def test_paths_survive_growth_and_old_ones_are_dropped(grid):
    crowd, paths = Crowd(grid), [grid.find_path((0, 0), (19, y)) for y in range(20)]
    for path in paths:
        crowd.follow(crowd.add((0.5, 0.5)), path)
    for _ in range(500):
        crowd.follow(0, paths[0])
    assert [crowd.waypoints(unit).tolist() for unit in range(20)] == [np.asarray(p.cells).tolist() for p in paths]
    assert len(crowd.bodies.way) < 2500


def test_the_example_gets_everyone_over(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "docs" / "examples" / "river_crossing.py"))
    assert "120 of 120 are over" in capsys.readouterr().out
