"""Exhaustive searches of tiny battles, which show how far `army` is from the optimum.

They share no search or forecast with any planner. A map must have one landing at time 0, and no edits, defences or
walls with hit points of their own.
"""

import functools
import heapq
import itertools
import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from engine.battle import Battle
from engine.grid.graph import cell_at
from engine.grid.kinds import BREAKABLE, DEFAULT, PASSABLE
from engine.planners.plain.orders import Order, issue, starts_of
from engine.planners.protocol import Cell
from engine.scenario import Scenario, editing
from engine.scenario.generators.small import puzzle
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.snapshot import load_world, save_world
from engine.sim.tick import begin_tick, finish_tick
from engine.sim.world import RUNNING, WON, new_world

Fallen: TypeAlias = frozenset[Cell]
"""The top-left cells of the walls and buildings that are down."""

_TICKS_BETWEEN_BOUND_CHECKS = 10
_ROUNDING = 1e-6
_NEIGHBOUR_OFFSETS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


@dataclass(frozen=True)
class Gap:
    """How much longer `army` takes than the search, as a share: 0.01 is 1% longer.

    With several units it can be negative, because `army` also chooses attack positions, and the search does not.
    """

    units: int
    maps: int
    matched: int
    """The maps on which army took no more ticks than the search."""
    mean: float
    worst: float
    worst_seed: int


def gap_to_optimum(seeds: Iterable[int], units: int, stacking: bool = True) -> Gap:
    """Play the puzzle of each seed with `army`, and search it."""
    gaps = {}
    for seed in seeds:
        scenario = editing.set_stacking(puzzle(seed, units), stacking)
        result = Battle(scenario, "army").run()
        best_ticks = ticks_alone(scenario) if units == 1 else ticks_together(scenario)
        gaps[seed] = result.ticks / best_ticks - 1 if result.outcome == "won" else math.inf
    worst_seed = max(gaps, key=gaps.__getitem__)
    return Gap(
        units=units,
        maps=len(gaps),
        matched=sum(gap <= 0 for gap in gaps.values()),
        mean=statistics.fmean(gaps.values()),
        worst=gaps[worst_seed],
        worst_seed=worst_seed,
    )


class _Board:
    """The rules of walking and attacking, written out again so that the searches do not rest on the engine's code."""

    def __init__(self, scenario: Scenario) -> None:
        kinds = scenario.kinds()
        cells = {(x, y): kinds[letter] for y, row in enumerate(scenario.rows) for x, letter in enumerate(row)}
        walls = {cell: kind for cell, kind in cells.items() if kind.access == BREAKABLE}
        self.hp = {cell: kind.hp * scenario.settings.wall_hp_multiplier for cell, kind in walls.items()}
        self._covered_by = {cell: cell for cell in walls}
        self._cost = {cell: kind.cost for cell, kind in cells.items() if kind.access == PASSABLE}
        self._rubble_cost = kinds[DEFAULT.letter].cost
        self.buildings = frozenset((building.x, building.y) for building in scenario.buildings)
        for building in scenario.buildings:
            building_type = scenario.building_types[building.type]
            x, y = building.x, building.y
            self.hp[x, y] = building.hp or building_type.hp
            footprint = itertools.product(range(x, x + building_type.size), range(y, y + building_type.size))
            self._covered_by |= dict.fromkeys(footprint, (x, y))

    def _entry_cost(self, cell: Cell, fallen: Fallen) -> float:
        if cell in self._covered_by:
            return self._rubble_cost if self._covered_by[cell] in fallen else math.inf
        return self._cost.get(cell, math.inf)

    def steps(self, cell: Cell, fallen: Fallen) -> Iterator[tuple[Cell, float]]:
        """The cells that a unit can step to, with the cost of each step. A diagonal needs both side cells open."""
        x, y = cell
        for dx, dy in _NEIGHBOUR_OFFSETS:
            costs = [self._entry_cost(near, fallen) for near in ((x + dx, y + dy), (x + dx, y), (x, y + dy))]
            if max(costs) < math.inf:
                yield (x + dx, y + dy), math.hypot(dx, dy) * costs[0]

    def targets(self, cell: Cell, fallen: Fallen) -> list[Cell]:
        """The standing targets that can be hit from a cell."""
        touched = ((cell[0] + dx, cell[1] + dy) for dx, dy in _NEIGHBOUR_OFFSETS)
        return sorted({self._covered_by[near] for near in touched if near in self._covered_by} - fallen)

    def orders(self, start: Cell, fallen: Fallen) -> list[Order]:
        """For each target that can be walked to, the way to its nearest attack position."""
        orders: dict[Cell, Order] = {}
        queue = [(0.0, [start])]
        seen = set()
        while queue:
            cost, route = heapq.heappop(queue)
            if route[-1] not in seen:
                seen.add(route[-1])
                for target in self.targets(route[-1], fallen):
                    orders.setdefault(target, Order(route, target))
                for cell, step in self.steps(route[-1], fallen):
                    heapq.heappush(queue, (cost + step, [*route, cell]))
        # Trying buildings before walls finds a good time early, which then prunes more of the search.
        return sorted(orders.values(), key=lambda order: order.target not in self.buildings)


def ticks_alone(scenario: Scenario) -> float:
    """The fewest ticks in which one unit can win: Dijkstra's search over where it stands and what has fallen."""
    board = _Board(scenario)
    (landing,) = scenario.deployments
    unit = scenario.unit_types[landing.type]
    queue: list[tuple[float, Cell, Fallen]] = [(0.0, (landing.x, landing.y), frozenset())]
    seen = set()
    while queue:
        ticks, cell, fallen = heapq.heappop(queue)
        if board.buildings <= fallen:
            return ticks
        if (cell, fallen) not in seen:
            seen.add((cell, fallen))
            for near, cost in board.steps(cell, fallen):
                heapq.heappush(queue, (ticks + cost / unit.speed * TICKS_PER_SECOND, near, fallen))
            for target in board.targets(cell, fallen):  # Arriving uses up a tick, and so does the last blow.
                blows = math.ceil(board.hp[target] / unit.dps * TICKS_PER_SECOND - _ROUNDING)
                heapq.heappush(queue, (math.ceil(ticks - _ROUNDING) + blows, cell, fallen | {target}))
    return math.inf


def ticks_together(scenario: Scenario) -> float:
    """The fewest ticks over all itineraries, played in the real simulation.

    A unit whose target is down may take any other that it can walk to, from the nearest attack position.
    """
    return _Itineraries(scenario).best_ticks


class _Itineraries:
    """Branch and bound. Whenever something falls, it tries every order for the units that this frees."""

    def __init__(self, scenario: Scenario) -> None:
        self._world = new_world(scenario)
        self._board = _Board(scenario)
        self._orders = functools.cache(self._board.orders)
        self._index = {cell: cell_at(self._world.site.graph, *cell) for cell in self._board.hp}
        self._largest_size = max(scenario.building_types[building.type].size for building in scenario.buildings)
        self.best_ticks = math.inf
        begin_tick(self._world)
        self._branch()

    def _branch(self) -> None:
        world = self._world
        troops = self._world.troops
        hp = self._world.site.graph.hp
        fallen = frozenset(cell for cell, index in self._index.items() if hp[index] <= 0)
        free = [unit for unit in range(troops.count) if world.tick == 1 or hp[troops.target[unit]] <= 0]
        choices = [[order for cell in starts_of(world, unit) for order in self._orders(cell, fallen)] for unit in free]
        saved = save_world(world)
        for orders in itertools.product(*choices):
            load_world(world, saved)
            for unit, order in zip(free, orders, strict=True):
                issue(world, unit, order)
            if self._play_until_a_fall():
                self._branch()

    def _is_hopeless(self) -> bool:
        """Whether the best time would hold even if every unit flew to the nearest building and wasted no damage."""
        world = self._world
        troops = world.troops
        hp = world.site.graph.hp
        standing = [cell for cell in self._board.buildings if hp[self._index[cell]] > 0]
        seconds_left = (self.best_ticks - world.tick + 1) / TICKS_PER_SECOND
        columns = (troops.x.tolist(), troops.y.tolist(), troops.speed.tolist(), troops.dps.tolist())
        max_damage = 0.0
        for x, y, speed, dps in zip(*columns, strict=True):
            to_corner = min(max(abs(x - left - 0.5), abs(y - top - 0.5)) for left, top in standing)
            walk_seconds = max(to_corner - self._largest_size, 0) * world.site.cheapest_step / speed
            max_damage += dps * max(seconds_left - walk_seconds, 0)
        return max_damage < sum(hp[self._index[cell]] for cell in standing) - _ROUNDING

    def _play_until_a_fall(self) -> bool:
        """Returns whether the battle goes on, with a chance to beat the best."""
        world = self._world
        version = self._world.site.version
        while world.site.version == version:
            if world.tick % _TICKS_BETWEEN_BOUND_CHECKS == 0 and self._is_hopeless():
                return False
            finish_tick(world, False)
            if world.outcome == WON:
                self.best_ticks = min(self.best_ticks, world.tick)
            if world.outcome != RUNNING:
                return False
            begin_tick(world)
        return not self._is_hopeless()
