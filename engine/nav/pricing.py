"""The one cost model: what it costs to enter a cell, walls included.

Searches count in cells of plain ground. Dividing by a unit's speed gives seconds, so a wall that takes `hp / dps`
seconds to break is worth `hp * speed / dps` cells.
"""

import math
from typing import NamedTuple

from engine.grid.graph import Graph
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, inlined, unsigned


class Pricing(NamedTuple):
    """What a wall costs on top of the step into it, in cells."""

    flat: float
    """The price of any wall. With inf, all walls block."""
    per_hp: tuple[float, float, float]
    """The price of a hit point, where the wall's best side has room for one, two or three attackers."""
    banned: int
    """One wall that may not be broken, or NONE."""


@inlined
def walls_blocked() -> Pricing:
    return Pricing(math.inf, (0.0, 0.0, 0.0), NONE)


@inlined
def priced_in_seconds(speed_cells_per_s: float, dps: float) -> Pricing:
    """Price walls at the time needed to break them. With no damage, they block."""
    if dps <= 0:
        return walls_blocked()
    rate = speed_cells_per_s / dps
    return Pricing(0.0, (rate, rate, rate), NONE)


@inlined
def _passable_in_line(graph: Graph, middle: int, along: int) -> int:
    free = 0
    for i in range(-1, 2):
        free += graph.access[middle + i * along] == PASSABLE
    return free


@inlined
def attackers_on_best_side(graph: Graph, wall: int) -> int:
    """How many attackers can hit a wall from its most open side, from one to three."""
    row = graph.stride
    across = max(_passable_in_line(graph, wall - 1, row), _passable_in_line(graph, wall + 1, row))
    down = max(_passable_in_line(graph, wall - row, 1), _passable_in_line(graph, wall + row, 1))
    return max(1, across, down)


@inlined
def wall_cost(graph: Graph, pricing: Pricing, cell: int) -> float:
    """What entering a cell costs beyond the step itself; inf if it cannot be entered."""
    access = graph.access[unsigned(cell)]
    if access == PASSABLE:
        return 0.0
    if access != BREAKABLE or cell == pricing.banned:
        return math.inf
    one, two, three = pricing.per_hp
    attackers = 1 if one == three else attackers_on_best_side(graph, cell)
    if attackers == 1:
        per_hp = one
    elif attackers == 2:
        per_hp = two
    else:
        per_hp = three
    return pricing.flat + graph.hp[cell] * per_hp


@inlined
def entry_cost(graph: Graph, pricing: Pricing, cell: int, length: float) -> float:
    """The whole cost of a step of this length into a cell."""
    return wall_cost(graph, pricing, cell) + length * graph.cost[cell]
