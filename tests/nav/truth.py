"""Independent answers: scipy over edges that are listed by hand, and exact geometry."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from engine import Layout

INF = math.inf
LAYOUTS = ["square-8", "square-4", "pointy-odd", "pointy-even", "flat-odd", "flat-even", "square-8-cut"]


def random_map(seed, width=23, height=17, blocked=0.2, walls=0.0, costs=(1.0, 1.0, 3.0, 0.5)):
    rng = np.random.default_rng(seed)
    cost = rng.choice(costs, (height, width))
    cost[rng.random(cost.shape) < blocked] = INF
    hp = np.where((rng.random(cost.shape) < walls) & (cost < INF), rng.choice([10.0, 250, 2000], cost.shape), 0)
    return rng, cost, hp


def some_cells(rng, mask, count):
    return [(int(x), int(y)) for y, x in rng.choice(np.argwhere(mask), count)]


def around(layout, x, y):
    if layout.startswith("square"):
        steps = itertools.product((-1, 0, 1), repeat=2)
        return [(x + i, y + j) for i, j in steps if (i or j) and (layout != "square-4" or not (i and j))]
    if layout.startswith("flat"):
        return [(b, a) for a, b in around(layout.replace("flat", "pointy"), y, x)]
    side = 1 if y % 2 == (layout == "pointy-odd") else -1
    return [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1), (x + side, y - 1), (x + side, y + 1)]


def edges(cost, hp=None, speed=1.0, dps=0.0, layout="square-8", factor=None):
    """{(from, to): seconds} for every legal step."""
    height, width = cost.shape
    hp = np.zeros(cost.shape) if hp is None else hp
    clear = (cost < INF) & (hp == 0)
    usable = cost < INF if dps else clear
    found = {}
    for y, x in np.argwhere(usable).tolist():
        for i, j in around(layout, x, y):
            diagonal = layout.startswith("square") and i != x and j != y
            if not (0 <= i < width and 0 <= j < height and usable[j, i]) or (
                diagonal and layout == "square-8" and not clear[y, i] & clear[j, x]
            ):
                continue
            times = factor((x, y), (i, j)) if factor else 1
            if times < INF:
                walk = times * (math.sqrt(2) if diagonal else 1) * cost[j, i] / speed
                found[(x, y), (i, j)] = walk + (hp[j, i] / dps if dps else 0)
    return found


def costs_to(steps, shape, goals):
    """An array [goal, y, x] of the cost from each cell to each goal."""
    height, width = shape
    tails, heads = (np.array([step[end][1] * width + step[end][0] for step in steps], np.int32) for end in (0, 1))
    graph = csr_array((list(steps.values()), (heads, tails)), shape=(height * width,) * 2)
    return dijkstra(graph, indices=[y * width + x for x, y in goals]).reshape(-1, height, width)


def check_walk(path, steps, start, goal):
    assert (path.cells[0], path.cells[-1]) == (start, goal)
    assert sum(steps[step] for step in itertools.pairwise(path.cells)) == pytest.approx(path.cost, rel=1e-9)


def overlap(a, b, cell):
    """The parts (from, to) of the segment a-b that lie in a cell's closed square, or None. Cells' centres are whole."""
    low, high = Fraction(0), Fraction(1)
    for start, end, centre in zip(map(Fraction, a), map(Fraction, b), cell, strict=True):
        near, far = centre - Fraction(1, 2) - start, centre + Fraction(1, 2) - start
        if start == end:
            if not near <= 0 <= far:
                return None
        else:
            first, last = sorted((near / (end - start), far / (end - start)))
            low, high = max(low, first), min(high, last)
    return (low, high) if low <= high else None


def line_cost(cost, a, b):
    """The cost along a segment between two cells' centres; inf if it so much as touches a blocked cell."""
    total = 0.0
    for cell in itertools.product(*(range(min(i, j), max(i, j) + 1) for i, j in zip(a, b, strict=True))):
        if part := overlap(a, b, cell):
            if cost[cell[1], cell[0]] == INF:
                return INF
            total += float(part[1] - part[0]) * math.dist(a, b) * cost[cell[1], cell[0]]
    return total


def costs_from(steps, shape, starts):
    """An array [start, y, x] of the cost from each start to each cell."""
    return costs_to({(head, tail): cost for (tail, head), cost in steps.items()}, shape, starts)


def random_factors(rng, shape, layout):
    """Step factors for a grid, and the same as a function of two cells for `edges`."""
    layout = Layout(layout)
    factors = rng.choice([1, 1, 1, 0.5, 4, INF], (*shape, len(layout.directions)))
    return factors, lambda a, b: factors[a[1], a[0], layout.neighbours(a).tolist().index(list(b))]
