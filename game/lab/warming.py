"""Compiles or loads every kernel that the Lab uses. It needs no window."""

from collections.abc import Callable

import numpy as np

import engine

_START, _GOAL = (0, 0), (39, 39)


def _grid() -> "engine.NavGrid":
    hp = np.zeros((40, 40))
    hp[5:30, 20] = 1
    return engine.NavGrid(np.ones(hp.shape), hp)


def _paths() -> None:
    grid = _grid()
    for cost in (1, 3, np.inf):
        grid.set_cell((10, 10), cost)
        grid.regions()
        if path := grid.find_path(_START, (10, 10), nearest=True):
            grid.smooth(path)
    search = grid.search(_START, _GOAL)
    search.step(5)
    len(search.open_cells)


def _clusters() -> None:
    grid = _grid()
    grid.find_path(_START, _GOAL, "hpa")
    grid.hierarchy.route(_START, _GOAL)
    len(grid.hierarchy.edges)


def _fields() -> None:
    for grid in (_grid(), engine.NavGrid(np.ones((40, 40)), layout="pointy-odd")):
        field = grid.flow_field([_GOAL, (30, 0)])
        grid.set_cell((10, 10), np.inf)
        field.vectors(grid.layout.to_world([_START]))
        field.path(_START)
        len(field.reached)
        grid.layout.from_world((0.5, 0.5))


def _crowds() -> None:
    grid = _grid()
    grid.find_paths([(_START, _GOAL)])
    grid.find_paths([(_START, _GOAL)], "hpa")
    grid.path_group().find_path(_START, _GOAL)


def _corners() -> None:
    grid = _grid()
    grid.corners.find_path(_START, _GOAL)
    grid.damage_wall((20, 20), 1)
    len(grid.corners.edges)


def _platforms() -> None:
    sky = engine.Platforms()
    ship, fort = sky.add(np.ones((2, 4)), (0, 0)), sky.add(np.ones((2, 4)), (8, 0))
    engine.Boarders(sky, ship, [(0, 0)], (fort, (0, 0))).step(0.1)
    sky.break_tile(ship, (3, 1))


def _steering() -> None:
    from engine.crowd import Crowd

    grid = _grid()
    crowd = Crowd(grid)
    leader, follower = crowd.add([(1, 1), (2, 2)])
    crowd.add_chokepoint((20, 30), units_per_s=1)
    crowd.travel(leader, _GOAL)
    crowd.form(follower, leader)
    crowd.flow(follower, grid.flow_field([_GOAL]))
    grid.set_cell((10, 10), np.inf)
    crowd.step(0.1)
    crowd.near(_START, 1)


STEPS: dict[str, Callable[[], object]] = {
    "A* and smoothing": _paths,
    "HPA*": _clusters,
    "Flow fields": _fields,
    "Batches and path groups": _crowds,
    "The corner graph": _corners,
    "Moving platforms": _platforms,
    "Steering and reservations": _steering,
}
