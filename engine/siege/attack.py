"""Siege as a client of `Raid`: it reports its attackers and its buildings, and gets their routes."""

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import ints
from engine.nav.navgrid import NavGrid
from engine.raid import Raid
from engine.scenario import limits
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege.state import SiegeState
from engine.siege.systems.marching import take_routes
from engine.sim.unit_table import DEAD

_THINKING = 0.1
"""The least that `army` allows. Fights overturn its plans too often for more to pay."""


class Attack:
    def __init__(self, siege: SiegeState, grid: NavGrid, planner: str) -> None:
        self._siege = siege
        self._raid = Raid(grid, planner, thinking=_THINKING)
        self._rows = ints(0)
        self._ids = ints(0)
        """The living attackers: their rows in Siege, and their ids in the raid."""
        self._next_row = siege.first_attacker
        site = siege.world.site
        buildings = site.buildings
        self._target_at = {
            cell: self._raid.add_target(
                xy_of(site.graph, cell),
                size=buildings.size[building],
                hp=max(site.graph.hp[cell], limits.MIN_RATE),
                range=buildings.range[building],
                dps=buildings.dps[building],
            )
            for building, cell in enumerate(buildings.cell.tolist())
        }

    def report_damage(self, struck: list[int]) -> None:
        """Tell the raid what is left of the buildings among these targets. It reads the walls from the grid."""
        for cell in struck:
            if cell in self._target_at:
                self._raid.set_target_hp(self._target_at[cell], self._siege.world.site.graph.hp[cell])

    def think(self) -> None:
        """One tick of planning. Those who have a new route, or have asked for theirs, are given it."""
        self._report_units()
        self._raid.think(1 / TICKS_PER_SECOND)
        marches = self._siege.marches
        orders = self._raid.orders(self._ids)
        stale = np.flatnonzero((orders.number != marches.order_number[self._rows]) | marches.wants_route[self._rows])
        if len(stale):
            rows = self._rows[stale]
            routes = self._raid.routes(self._ids[stale])
            marches.order_number[rows] = orders.number[stale]
            take_routes(self._siege, rows, orders.objective[stale], routes.cells, routes.starts)

    def _report_units(self) -> None:
        troops = self._siege.world.troops
        if self._next_row < troops.count:
            new = np.arange(self._next_row, troops.count, dtype=np.int32)
            positions = np.column_stack([troops.x[new], troops.y[new]])
            ids = self._raid.add_units(positions, speed=troops.speed[new], dps=troops.dps[new], hp=troops.hp[new])
            self._rows = np.append(self._rows, new)
            self._ids = np.append(self._ids, ids)
            self._next_row = troops.count
        alive = troops.state[self._rows] > DEAD
        if not alive.all():
            self._raid.remove_units(self._ids[~alive])
            self._rows = self._rows[alive]
            self._ids = self._ids[alive]
        positions = np.column_stack([troops.x[self._rows], troops.y[self._rows]])
        self._raid.update_units(self._ids, positions, hp=troops.hp[self._rows])
