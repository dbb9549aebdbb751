"""Keeps a `NavGrid` in step with a wave's map, as a game that uses the library would."""

import numpy as np

from engine.grid.graph import xy_of
from engine.siege.map_queries import Cell
from engine.sim.site import Site
from engine.sim.site_grid import copy_as_nav_grid

_DEFENDERS = "defenders"


class NavMirror:
    """Make it before the first blow. In `grid` a gate is always a wall, and in `defenders_grid` it is always open."""

    def __init__(self, site: Site, gates: list[Cell]) -> None:
        self._site = site
        self._known_hp = site.graph.hp.copy()
        self._building_by_cell = {cell: building for building, cell in enumerate(site.buildings.cell.tolist())}
        self.grid = copy_as_nav_grid(site)
        for gate in gates:
            self.grid.set_door(gate, _DEFENDERS)
        self.defenders_grid = self.grid.for_side(_DEFENDERS) if gates else self.grid

    def catch_up(self) -> dict[int, float]:
        """Copy the damage since the last call. Returns the hit points left in each building that was struck."""
        graph = self._site.graph
        hp_by_building = {}
        for cell in np.flatnonzero(graph.hp != self._known_hp).tolist():
            hp = graph.hp.item(cell)
            self._known_hp[cell] = hp
            building = self._building_by_cell.get(cell)
            if building is None:
                self.grid.set_wall_hp(xy_of(graph, cell), hp)
                continue
            hp_by_building[building] = hp
            if hp <= 0:
                self._clear_footprint(building)
        return hp_by_building

    def _clear_footprint(self, building: int) -> None:
        graph = self._site.graph
        corner = int(self._site.buildings.cell[building])
        size = int(self._site.buildings.size[building])
        for row, column in np.ndindex(size, size):
            cell = corner + row * graph.stride + column
            self.grid.set_cell(xy_of(graph, cell), graph.cost.item(cell))
