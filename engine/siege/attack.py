"""Gets the attackers' routes from a `Raid`, using only the API that any other game would."""

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import Ints, ints
from engine.raid import Raid
from engine.scenario import limits
from engine.siege.nav_mirror import NavMirror
from engine.siege.state import BASE, SECONDS_PER_TICK, SiegeState
from engine.siege.systems.marching import set_routes
from engine.sim.unit_table import DEAD

PLANNING_PERIOD_TICKS = 4
"""The raid is consulted once in this many ticks, which is quicker than any enemy reacts."""
_THINKING = 0.1
"""The least that `Raid` allows. Fighting upsets the plans of `army` too often for more thinking to pay."""


class RaidClient:
    """Reports Siege's attackers and buildings to a raid, and hands the raid's routes to the attackers.

    `mines` are the buildings that raiders attack, in that order. The other attackers leave them alone. `army` is told
    that only the base must fall, and takes a gun when that pays. The other planners take the buildings one by one.
    """

    def __init__(self, siege: SiegeState, mirror: NavMirror, planner: str, mines: list[int]) -> None:
        self._siege = siege
        self._mirror = mirror
        self._raid = Raid(mirror.grid, planner, thinking=_THINKING)
        self._standing_mines = list(mines)
        self._rows = ints(0)
        self._raid_ids = ints(0)
        """For each living attacker, its row in Siege's unit table and its id in the raid."""
        self._first_unreported_row = siege.first_attacker
        buildings = range(len(siege.world.site.buildings.cell))
        required = {BASE} if planner == "army" else set(buildings) - set(mines)
        self._target_ids = [self._add_target(building, building in required) for building in buildings]

    def _add_target(self, building: int, required: bool) -> int:
        graph = self._siege.world.site.graph
        buildings = self._siege.world.site.buildings
        cell = int(buildings.cell[building])
        return self._raid.add_target(
            xy_of(graph, cell),
            size=buildings.size[building],
            hp=max(graph.hp[cell], limits.MIN_RATE),
            required=required,
            range=buildings.range[building],
            dps=min(buildings.dps[building], limits.DPS),
            min_range=buildings.min_range[building],
            splash=buildings.splash[building],
        )

    def plan(self) -> None:
        """Report the map and the attackers as they are now, let the raid think, and pass on its routes."""
        self._report_damage()
        self._add_new_units()
        self._remove_dead_units()
        hp = self._siege.world.troops.hp[self._rows]
        self._raid.update_units(self._raid_ids, self._positions(self._rows), hp=hp)
        self._raid.think(PLANNING_PERIOD_TICKS * SECONDS_PER_TICK)
        self._pass_on_routes()

    def _report_damage(self) -> None:
        for building, hp in self._mirror.catch_up().items():
            self._raid.set_target_hp(self._target_ids[building], hp)
            if hp <= 0 and building in self._standing_mines:
                self._standing_mines.remove(building)
                self._command_raiders(self._rows, self._raid_ids)

    def _command_raiders(self, rows: Ints, ids: Ints) -> None:
        """Send the raiders among these units against the next mine or, if none stands, give them to the planner."""
        world = self._siege.world
        raiders = ids[self._siege.traits.raids[world.troops.type[rows]]]
        if self._standing_mines:
            mine_cell = int(world.site.buildings.cell[self._standing_mines[0]])
            self._raid.command_attack(raiders, xy_of(world.site.graph, mine_cell))
        else:
            self._raid.hand_back(raiders)

    def _positions(self, rows: Ints) -> np.ndarray:
        troops = self._siege.world.troops
        return np.column_stack([troops.x[rows], troops.y[rows]])

    def _add_new_units(self) -> None:
        troops = self._siege.world.troops
        if self._first_unreported_row == troops.count:
            return
        rows = np.arange(self._first_unreported_row, troops.count, dtype=np.int32)
        ids = self._raid.add_units(
            self._positions(rows),
            speed=troops.speed[rows],
            dps=troops.dps[rows],
            hp=troops.hp[rows],
            range=troops.range[rows],
            wall_dps=troops.wall_dps[rows],
        )
        self._command_raiders(rows, ids)
        self._rows = np.append(self._rows, rows)
        self._raid_ids = np.append(self._raid_ids, ids)
        self._first_unreported_row = troops.count

    def _remove_dead_units(self) -> None:
        alive = self._siege.world.troops.state[self._rows] > DEAD
        if not alive.all():
            self._raid.remove_units(self._raid_ids[~alive])
            self._rows = self._rows[alive]
            self._raid_ids = self._raid_ids[alive]

    def _pass_on_routes(self) -> None:
        """Give a route to each attacker that has a new order, or that has asked for its route again."""
        march = self._siege.march
        orders = self._raid.orders(self._raid_ids)
        has_new_order = orders.number != march.order_number[self._rows]
        stale = np.flatnonzero(has_new_order | march.needs_route[self._rows])
        if len(stale) == 0:
            return
        rows = self._rows[stale]
        routes = self._raid.routes(self._raid_ids[stale])
        march.order_number[rows] = orders.number[stale]
        set_routes(self._siege, rows, orders.objective[stale], routes.cells, routes.starts)
