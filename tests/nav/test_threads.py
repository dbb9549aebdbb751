"""Threads that only ask get the answers that one thread gets, even when all of them find the caches out of date."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine import NavGrid, Platforms
from tests.nav.truth import INF, random_map, some_cells

THREADS = 4
QUERIES = {
    "exact": lambda grid, _, a, b: grid.find_path(a, b, nearest=True),
    "straight": lambda grid, _, a, b: grid.find_path(a, b, straight=True),
    "hpa": lambda grid, _, a, b: (grid.find_path(a, b, "hpa"), grid.hierarchy.route(a, b)),
    "batch": lambda grid, _, a, b: grid.find_paths([(a, b), (b, a)], "hpa", threads=1),
    "corners": lambda grid, _, a, b: grid.corners.find_path(a, b),
    "wide": lambda grid, _, a, b: grid.for_side(1).for_size(2).find_path(a, b),
    "would block": lambda grid, _, a, b: grid.would_block([(40, y) for y in range(79)], a, b),
    "field": lambda _, field, a, b: (field.path(a), field.goal_of(b), field.vector(b), field.directions[a[::-1]]),
}


@pytest.fixture(autouse=True)
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def on_threads(job):
    """What each thread gets when all start the job at once."""
    barrier = threading.Barrier(THREADS)

    def run(_):
        barrier.wait()
        return job()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


@pytest.mark.parametrize(("name", "blocked"), [*((name, 0.04) for name in QUERIES), ("exact", 0.2)])
def test_a_grid_can_be_asked_from_many_threads(name, blocked):
    rng, cost, _ = random_map(1, 80, 80, blocked=blocked, costs=(1.0,))
    cells = some_cells(rng, cost < INF, 24)
    grids = [NavGrid(cost), NavGrid(cost)]
    alone, shared = ((grid, grid.flow_field(cells[:2])) for grid in grids)

    def ask(subject):
        return [QUERIES[name](*subject, a, b) for a, b in zip(cells[::2], cells[1::2], strict=True)]

    for _ in range(6):
        assert on_threads(lambda: ask(shared)) == [ask(alone)] * THREADS
        for cell in set(some_cells(rng, cost > 0, 60)) - set(cells):
            for grid in grids:
                grid.set_cell(cell, 1 if cost[cell[::-1]] == INF else INF)


def test_threads_that_share_a_group_or_a_sliced_search_take_turns():
    _, cost, _ = random_map(2, 150, 150, blocked=0)
    grid, ends = NavGrid(cost), ((0, 0), (149, 140))
    group, own_group, search = grid.path_group(), grid.path_group(), grid.search(*ends)
    on_threads(lambda: [group.find_path(*ends) for _ in range(5)])
    for _ in range(5 * THREADS):
        own_group.find_path(*ends)
    np.testing.assert_array_equal(group.crowding, own_group.crowding)
    on_threads(lambda: [search.step(200) for _ in range(200)])
    assert search.path == grid.find_path(*ends)


def test_platforms_can_be_asked_from_many_threads():
    platforms = Platforms()
    for i in range(30):
        platforms.add(np.ones((3, 8)), (11 * i, i % 2))

    def ask():
        return [(platforms.route(i, 29 - i), platforms.plan_jump(i, (0, 0), i + 1)) for i in range(29)] * 2

    answers = on_threads(ask)
    assert answers == [ask()] * THREADS
    assert answers[0][0][0][-1] == 29
