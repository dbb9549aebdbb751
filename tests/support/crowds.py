"""What the tests of crowds share."""

import math

import numpy as np

TICK = 1 / 30


def play(crowd, seconds):
    """The positions [tick, unit, 2]."""
    return np.array([crowd.step(TICK) or crowd.positions for _ in range(round(seconds / TICK))])


def seconds_until(crowd, is_done, limit=120):
    """The time at which a condition first holds, to a tenth of a second, or inf."""
    for tenths in range(1, 10 * limit):
        crowd.step(0.1)
        if is_done():
            return tenths / 10
    return math.inf


def block(corner, columns, rows, seed=None):
    """Points one cell apart, from the centre of a cell on. With a seed, they are a little out of line."""
    points = np.argwhere(np.ones((columns, rows))) + corner + 0.5
    return points if seed is None else points + np.random.default_rng(seed).uniform(-0.2, 0.2, points.shape)


def send(crowd, grid, order, units, goal):
    """Send units to a cell, by "travel", "flow", "arrive" or "follow"."""
    if order == "follow":
        for unit in units:
            crowd.follow(unit, grid.find_path(crowd.positions[unit].astype(int).tolist(), goal))
    else:
        targets = {"travel": goal, "flow": grid.flow_field([goal]), "arrive": np.add(goal, 0.5)}
        getattr(crowd, order)(units, targets[order])


def is_still(crowd):
    """Whether nobody moves in the next three seconds."""
    before = crowd.positions
    return np.abs(play(crowd, 3) - before).max() < 1e-3
