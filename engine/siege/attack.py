"""Gets the attackers' routes from a `Raid`, using only the API that any other game would."""

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import Ints, ints
from engine.nav.navgrid import NavGrid
from engine.raid import Raid
from engine.scenario import limits
from engine.siege.state import SECONDS_PER_TICK, SiegeState
from engine.siege.systems.marching import set_routes
from engine.sim.unit_table import DEAD

_THINKING = 0.1
"""The least that `Raid` allows. Fighting upsets the plans of `army` too often for more thinking to pay."""


class RaidClient:
    """Reports Siege's attackers and buildings to a raid, and hands the raid's routes to the attackers."""

    def __init__(self, siege: SiegeState, grid: NavGrid, planner: str) -> None:
        self._siege = siege
        self._raid = Raid(grid, planner, thinking=_THINKING)
        self._rows = ints(0)
        self._raid_ids = ints(0)
        """For each living attacker, its row in Siege's unit table and its id in the raid."""
        self._first_unreported_row = siege.first_attacker
        self._target_id_by_cell: dict[int, int] = {}
        self._add_targets()

    def _add_targets(self) -> None:
        graph = self._siege.world.site.graph
        buildings = self._siege.world.site.buildings
        for building, cell in enumerate(buildings.cell.tolist()):
            self._target_id_by_cell[cell] = self._raid.add_target(
                xy_of(graph, cell),
                size=buildings.size[building],
                hp=max(graph.hp[cell], limits.MIN_RATE),
                range=buildings.range[building],
                dps=buildings.dps[building],
            )

    def report_damage(self, struck_cells: list[int]) -> None:
        """Report the hit points of the buildings that were struck. The raid reads those of walls from the grid."""
        hp = self._siege.world.site.graph.hp
        for cell in struck_cells:
            if cell in self._target_id_by_cell:
                self._raid.set_target_hp(self._target_id_by_cell[cell], hp[cell])

    def plan(self) -> None:
        """Report the attackers as they are now, let the raid think for one tick, and pass on its routes."""
        self._add_new_units()
        self._remove_dead_units()
        hp = self._siege.world.troops.hp[self._rows]
        self._raid.update_units(self._raid_ids, self._positions(self._rows), hp=hp)
        self._raid.think(SECONDS_PER_TICK)
        self._pass_on_routes()

    def _positions(self, rows: Ints) -> np.ndarray:
        troops = self._siege.world.troops
        return np.column_stack([troops.x[rows], troops.y[rows]])

    def _add_new_units(self) -> None:
        troops = self._siege.world.troops
        if self._first_unreported_row == troops.count:
            return
        rows = np.arange(self._first_unreported_row, troops.count, dtype=np.int32)
        positions = self._positions(rows)
        ids = self._raid.add_units(positions, speed=troops.speed[rows], dps=troops.dps[rows], hp=troops.hp[rows])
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
