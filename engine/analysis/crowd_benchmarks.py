"""Benchmarks: a tick of a steering crowd, how well units get past each other, and what reservations gain at a river."""

import math
import statistics
import time

import numpy as np

from engine.analysis.benchmarks import random_costs
from engine.crowd import Crowd
from engine.nav.navgrid import NavGrid

CROWD_SIZES = (500, 5_000, 10_000, 40_000)
TICK_S = 1 / 30
_CELLS_PER_UNIT = 4
_SETTLING_TICKS = 30
_TIMED_TICKS = 60
_BRIDGE_ROWS = (8, 20, 32)
_RIVER = np.s_[28:32]
BRIDGE_UNITS_PER_S = 6.0
"""More than a bridge one cell wide lets through at the default speed and radius, so that booking holds nobody back."""
_MINGLING_UNITS = 5_000
_MINGLING_S = 10
_SPEED = 3.0
_RADIUS_CELLS = 0.3
_OVERLAP_SHARE = 0.9
"""Two units overlap when they are nearer than this share of the distance at which they touch."""
_FINISH_CELLS = 6
_TIME_LIMIT_S = 600


def steering_crowd(count: int) -> Crowd:
    """Units that flow to four goals, wander, feel for walls and keep apart. The map grows with their number."""
    side = math.isqrt(count * _CELLS_PER_UNIT)
    rng = np.random.default_rng(0)
    cost = random_costs(side, side, 0)
    goals = [(x, y) for x in (side // 4, 3 * side // 4) for y in (side // 4, 3 * side // 4)]
    cost[tuple(np.transpose(goals))] = 1
    grid = NavGrid(cost)
    crowd = Crowd(grid)
    units = crowd.add(rng.choice(np.argwhere(cost < math.inf)[:, ::-1], count) + rng.uniform(0.1, 0.9, (count, 2)))
    crowd.flow(units, grid.flow_field(goals))
    crowd.wander(units, weight=0.3)
    return crowd


def _time_ticks(crowd: Crowd, ticks: int) -> list[float]:
    seconds = []
    for _ in range(ticks):
        started = time.perf_counter()
        crowd.step(TICK_S)
        seconds.append(time.perf_counter() - started)
    return seconds


def tick_figures(count: int) -> dict[str, float]:
    """The median time of a whole `Crowd.step`, and the spatial hash's work in one."""
    crowd = steering_crowd(count)
    seconds = _time_ticks(crowd, _SETTLING_TICKS + _TIMED_TICKS)
    median = statistics.median(seconds[_SETTLING_TICKS:])
    made, saved = crowd.checks
    return {"tick_ms": median * 1e3, "unit_us": median * 1e6 / count, "checks": made, "checks_saved": saved}


def mingling_figures(count: int = _MINGLING_UNITS, seed: int = 0) -> dict[str, float]:
    """Units start apart on open ground and seek random points, so that their ways cross.

    Returns the median time of a step, the share of units that overlap another at the end, and their progress as a share
    of what they would have made alone.
    """
    side = math.isqrt(count * _CELLS_PER_UNIT)
    rng = np.random.default_rng(seed)
    starts = rng.choice(np.argwhere(np.ones((side, side))), count, replace=False) + rng.uniform(0.3, 0.7, (count, 2))
    targets = rng.uniform(0, side, (count, 2))
    crowd = Crowd(NavGrid(np.ones((side, side))))
    crowd.seek(crowd.add(starts, speed=_SPEED, radius=_RADIUS_CELLS), targets)
    seconds = _time_ticks(crowd, round(_MINGLING_S / TICK_S))
    ends = crowd.positions
    distances = np.hypot(*(targets - starts).T)
    progress = distances - np.hypot(*(targets - ends).T)
    overlapping = [len(crowd.near(end, _OVERLAP_SHARE * 2 * _RADIUS_CELLS)) > 1 for end in ends]
    return {
        "units": count,
        "tick_ms": statistics.median(seconds) * 1e3,
        "overlapping": float(np.mean(overlapping)),
        "pace": float(progress.sum() / distances.clip(max=_SPEED * _MINGLING_S).sum()),
    }


def crossing_seconds(seed: int, reserving: bool, count: int = 200, bridges: int = 3) -> tuple[float, float]:
    """Simulated seconds until the average unit, and the last, nears a goal beyond a river with narrow bridges."""
    cost = np.ones((40, 60))
    rng = np.random.default_rng(seed)
    rows = _BRIDGE_ROWS if bridges == len(_BRIDGE_ROWS) else _BRIDGE_ROWS[1:2]
    cost[:, _RIVER] = math.inf
    cost[rows, _RIVER] = 1
    crowd = Crowd(NavGrid(cost))
    camp = rng.uniform(10, 30)
    if reserving:
        for row in rows:
            crowd.add_chokepoint((_RIVER.start, row), units_per_s=BRIDGE_UNITS_PER_S)
    units = crowd.add(rng.uniform((2, camp - 8), (16, camp + 8), (count, 2)))
    goal = 56, int(rng.integers(10, 30))
    crowd.travel(units, goal)
    seconds = np.full(count, math.inf)
    for tick in range(1, round(_TIME_LIMIT_S / TICK_S)):
        crowd.step(TICK_S)
        # The finish is a circle round the goal, so that a far bridge pays for the walk back.
        if (done := np.hypot(*(crowd.positions - goal).T) < _FINISH_CELLS).any():
            seconds[done] = tick * TICK_S
            crowd.remove(done)
        if not len(crowd):
            break
    return float(seconds.mean()), float(seconds.max())


def reservation_figures(seeds: int = 5) -> dict[str, dict[str, float]]:
    """`crossing_seconds` with and without reservations, averaged over seeds. One bridge leaves nothing to choose."""
    figures = {}
    for name, bridges in (("three_bridges", 3), ("one_bridge", 1)):
        unreserved = [crossing_seconds(seed, reserving=False, bridges=bridges) for seed in range(seeds)]
        reserved = [crossing_seconds(seed, reserving=True, bridges=bridges) for seed in range(seeds)]
        mean, last = np.mean(unreserved, axis=0).tolist()
        mean_with, last_with = np.mean(reserved, axis=0).tolist()
        figures[name] = {"mean_s": mean, "mean_reserved_s": mean_with, "last_s": last, "last_reserved_s": last_with}
    return figures
