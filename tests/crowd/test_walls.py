"""No unit passes through a wall, held against exact geometry that shares nothing with the mover."""

import math
from fractions import Fraction

import numpy as np
import pytest

from engine import NavGrid
from engine.crowd import Crowd


def stretch_in(start, end, x, y):
    """The shares (from, to) of a segment that lie in the closed square of a cell, or None."""
    low, high = Fraction(0), Fraction(1)
    for a, b, edge in ((start[0], end[0], x), (start[1], end[1], y)):
        a, b = Fraction(a), Fraction(b)
        if a == b:
            if not edge <= a <= edge + 1:
                return None
        else:
            near, far = sorted(((edge - a) / (b - a), (edge + 1 - a) / (b - a)))
            low, high = max(low, near), min(high, far)
    return (low, high) if low <= high else None


def offence(walls, start, end):
    """A wall that the segment runs through, or a second one that it squeezes past. `walls` has a border."""
    (left, top), (right, bottom) = np.minimum(start, end).astype(int), np.maximum(start, end).astype(int)
    touched = []
    for y, x in np.argwhere(walls[top : bottom + 2, left : right + 2]) + np.array([top - 1, left - 1]):
        if not (stretch := stretch_in(start, end, int(x), int(y))):
            continue
        middle = [Fraction(a) + (Fraction(b) - Fraction(a)) * sum(stretch) / 2 for a, b in zip(start, end, strict=True)]
        if int(x) < middle[0] < int(x) + 1 and int(y) < middle[1] < int(y) + 1:
            return x, y
        if stretch[1] > 0 and stretch[0] < 1:
            touched.append((x, y))
    return next((a for a in touched for b in touched if abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1), None)


def bordered(walls):
    return np.pad(walls, 1, constant_values=True)


def test_the_referee_sees_both_offences():
    walls = bordered(np.array([[0, 1], [1, 0]], bool))
    assert offence(walls, (0.5, 0.5), (1.5, 1.5))
    assert offence(walls, (0.5, 0.5), (1.5, 1.4))
    assert not offence(walls, (0.5, 0.5), (0.9, 0.9))


@pytest.mark.parametrize("seed", range(16))
def test_no_move_crosses_a_wall(seed):
    rng = np.random.default_rng(seed)
    walls = rng.random((12, 12)) < 0.3
    breakable = walls & (rng.random(walls.shape) < 0.5)
    grid = NavGrid(np.where(walls & ~breakable, math.inf, rng.choice([0.5, 1, 3], walls.shape)), breakable * 10.0)
    crowd = Crowd(grid, seed=seed)
    # Half stand on the centres of a few cells, in piles, and aim along exact diagonals.
    homes = rng.choice(np.argwhere(~walls)[:, ::-1], 10)[rng.integers(10, size=40)]
    points = homes + np.where(np.arange(40)[:, None] % 2, 0.5, rng.random((40, 2)))
    units = crowd.add(points, speed=10 ** rng.uniform(0, 3, 40), radius=rng.choice([0, 0.3, 1.5], 40))
    crowd.set_weight(units, "avoid", rng.integers(2, size=40))
    crowd.set_weight(units, "separate", rng.choice([0, 1, 50], 40))
    crowd.wander(units[::4])
    walked = 0.0
    for _ in range(25):
        before, crowd.kinematic = crowd.positions, rng.random() < 0.5
        crowd.seek(units, before + rng.integers(-1, 2, (40, 2)) * 20)
        crowd.step(1 / 30)  # A unit moves in a straight line only within a tick.
        after = crowd.positions
        assert not walls[after[:, 1].astype(int), after[:, 0].astype(int)].any()
        assert [pair for pair in zip(before, after, strict=True) if offence(bordered(walls), *pair)] == []
        walked += np.hypot(*(after - before).T).sum()
    assert walked > 50


@pytest.mark.parametrize("kinematic", [False, True])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_diagonal_wall_holds_a_pressing_crowd(kinematic, mirrored):
    walls = np.eye(12, dtype=bool)[:, :: -1 if mirrored else 1]
    crowd = Crowd(NavGrid.from_walkable(~walls), kinematic=kinematic)
    home, goal = ((9.5, 9.5), (1.5, 1.5)) if mirrored else ((2.5, 9.5), (10.5, 1.5))
    crowd.seek(crowd.add(np.tile(home, (600, 1)), speed=30), goal, weight=100)
    for _ in range(120):
        crowd.step(1 / 30)
    x, y = crowd.positions.astype(int).T
    assert (x + y > 11).all() if mirrored else (y > x).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_wall_raised_on_a_unit_puts_it_out_by_one_side(seed):
    rng, walls = np.random.default_rng(seed), np.zeros((8, 8), bool)
    grid = NavGrid(np.ones(walls.shape))
    crowd = Crowd(grid)
    crowd.wander(crowd.add(rng.uniform(0, 8, (30, 2)), speed=20))
    buried = 0
    for _ in range(40):
        before = crowd.positions
        x, y = before[rng.integers(30)].astype(int)
        grid.set_cell((x, y), wall_hp=5)
        walls[y, x] = True
        crowd.step(1 / 30)
        for start, end in zip(before, crowd.positions, strict=True):
            (x, y), others = start.astype(int), walls.copy()
            if walls[y, x]:
                buried, others[y, x] = buried + 1, False
                shut_in = bordered(walls)[[y, y + 2, y + 1, y + 1], [x + 1, x + 1, x, x + 2]].all()
                assert np.abs(end.astype(int) - (x, y)).sum() == (0 if shut_in else 1)
            assert not offence(bordered(others), start, end)
    assert buried >= 40


def test_a_unit_keeps_to_its_side_of_a_new_wall():
    grid = NavGrid(np.ones((3, 5)))
    crowd = Crowd(grid)
    crowd.add([(2.2, 0.5), (2.8, 2.5)])
    for y in range(3):
        grid.set_cell((2, y), math.inf)
    crowd.step(0.1)
    assert crowd.positions[:, 0].astype(int).tolist() == [1, 3]
