"""Formation slots: places that move and turn with a leader."""

import math

from engine.crowd.bodies import FORMATION, Bodies, only_behaviour
from engine.crowd.wall_collision import free_share
from engine.grid.graph import Graph
from engine.kernels import helper

LINE, V, BOX = range(3)
_V_BACK = 0.8
_V_ASIDE = 0.7
"""How far back and aside each rank of a V stands, in spacings. Neighbours end up about one spacing apart."""
SHAPES = ("line", "v", "box")
"""The shapes of formation that `Crowd.form` takes."""


@helper
def slot_offset(shape: int, index: int, count: int, spacing: float) -> tuple[float, float]:
    """How far ahead of the leader, and how far to its side, the follower at `index` among `count` belongs."""
    rank = index // 2 + 1
    side = 1 if index % 2 else -1
    if shape == LINE:
        return 0.0, side * rank * spacing
    if shape == V:
        return -rank * spacing * _V_BACK, side * rank * spacing * _V_ASIDE
    columns = math.ceil(math.sqrt(count))
    row = index // columns
    in_row = min(columns, count - row * columns)
    return -(row + 1) * spacing, (index % columns - (in_row - 1) / 2) * spacing


@helper
def join_formation(bodies: Bodies, body: int, leader: int, shape: int, index: int, count: int, spacing: float) -> None:
    """Give a body a slot, and FORMATION as its one behaviour. It keeps up only if it is faster than the leader."""
    bodies.leader[body] = leader
    bodies.slot_ahead[body], bodies.slot_aside[body] = slot_offset(shape, index, count, spacing)
    only_behaviour(bodies, body, FORMATION)


@helper
def slot_position(bodies: Bodies, graph: Graph, body: int) -> tuple[float, float]:
    """Where a follower's slot is now. A slot behind a wall is pulled in, so a formation narrows at a bridge."""
    leader = bodies.leader[body]
    ahead = bodies.slot_ahead[body]
    aside = bodies.slot_aside[body]
    x, y = bodies.x[leader], bodies.y[leader]
    facing_x, facing_y = bodies.facing_x[leader], bodies.facing_y[leader]
    dx, dy = ahead * facing_x - aside * facing_y, ahead * facing_y + aside * facing_x
    share = free_share(graph, x, y, dx, dy)
    if share < 1:
        share = max(share - bodies.radius[body] / math.hypot(dx, dy), 0.0)
    return x + share * dx, y + share * dy
