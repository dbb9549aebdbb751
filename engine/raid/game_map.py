"""The map that a raid's planner sees: the game's grid, with the targets laid over it."""

from typing import NamedTuple

import numpy as np

from engine.grid.graph import Graph, new_graph, set_cell, unpad, xy_of
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE
from engine.kernels import NONE, Ints, helper, ints, kernel
from engine.nav.maps.map_state import MapState
from engine.scenario import limits
from engine.sim.combat.position_sharing import new_position_search
from engine.sim.site import NOWHERE, Buildings, Kinds, Site, size_of
from engine.sim.systems.arrivals import note_edit
from engine.sim.systems.damage import note_fall
from engine.sim.unit_table import UnitTable, follows_planner
from engine.sim.world import World

# The planners' sums are meaningful within a scenario's limits, so the grid's values are clipped to those.
_LEAST_COST = float(limits.MIN_RATE)
_MOST_COST = float(limits.MAX_RATE)
_MOST_HP = limits.HP
_REBUILT_FACTOR = 1.25
"""A wall that gains this much at once has been rebuilt, and units decide again. Slow repairs do not disturb them."""


class Gun(NamedTuple):
    """How a target shoots. With no range or no damage it does not."""

    range: float
    dps: float
    min_range: float
    splash: float


def check_grid(state: MapState) -> None:
    if state.layout.name != "square-8":
        raise ValueError(f"a raid needs a grid with the layout square-8, not {state.layout.name}")
    if state.has_step_factors:
        raise ValueError("a raid cannot use a grid that has step factors")
    if max(state.width, state.height) > limits.MAP_SIDE:
        raise ValueError(
            f"a raid's grid has at most {limits.MAP_SIDE:,} cells a side, not {state.width}x{state.height}"
        )


def site_of_grid(state: MapState) -> Site:
    """A copy of the grid, with no targets yet."""
    grid = state.graph
    access = unpad(grid, grid.access)
    cost = np.clip(unpad(grid, grid.cost), _LEAST_COST, _MOST_COST)
    cheapest_step = float(cost.min())
    hp = np.where(access == BREAKABLE, np.minimum(unpad(grid, grid.hp), _MOST_HP), 0.0)
    graph = new_graph(access, np.where(access == BLOCKED, cheapest_step, cost), hp)
    cells = len(graph.access)
    return Site.zeros(
        cells,
        graph=graph,
        kinds=Kinds.zeros(0),
        buildings=Buildings.zeros(0, standing=0, required_standing=0, defences=0),
        building_at=ints(cells, NONE),
        cheapest_step=cheapest_step,
    )


class GameMap:
    """Keeps a world's site in step with the grid's edits and the game's targets. It never edits the grid.

    It does not hold the grid, so that it can be pickled apart from it.
    """

    def __init__(self, state: MapState, world: World) -> None:
        self._world = world
        self._seen_version = state.edits.version
        self._building_of: dict[int, int] = {}
        """By the id of a target that stands: its number among the site's buildings."""
        self.target_ids = ints(0)
        """By a building's number: the id of the target that has that number, or last had it."""
        self._free_buildings: list[int] = []
        self.targets_added = 0

    def follow_grid(self, state: MapState) -> None:
        if self._seen_version == state.edits.version:
            return
        check_grid(state)
        edited = state.edits.since(self._seen_version)
        cells = np.arange(len(state.graph.access), dtype=np.int32) if edited is None else np.array(edited, np.int32)
        _follow_cells(self._world, state.graph, cells)
        self._seen_version = state.edits.version

    def target_at(self, cell: int) -> int | None:
        """The id of the target that stands on a cell."""
        building = self._world.site.building_at[cell]
        return None if building == NONE else int(self.target_ids[building])

    def add_target(self, corner: int, size: int, hp: float, required: bool, gun: Gun) -> int:
        site = self._world.site
        self._check_room(corner, size)
        building = self._free_buildings.pop() if self._free_buildings else self._new_building()
        buildings = site.buildings
        buildings.cell[building] = corner
        buildings.size[building] = size
        buildings.required[building] = required
        buildings.range[building] = gun.range
        buildings.min_range[building] = gun.min_range
        buildings.splash[building] = gun.splash
        buildings.dps[building] = gun.dps if gun.range > 0 else 0.0
        if buildings.dps[building] > 0:
            buildings.defences += 1
        if size == buildings.size.max():
            self._world.position_search = new_position_search(site)
        _raise_building(self._world, building, hp)
        target = self.targets_added
        self.targets_added += 1
        self._building_of[target] = building
        self.target_ids[building] = target
        return target

    def set_target_hp(self, state: MapState, target: int, hp: float) -> None:
        is_whole_number = isinstance(target, int | np.integer) and not isinstance(target, bool)
        if not is_whole_number or not 0 <= target < self.targets_added:
            raise ValueError(f"{target!r:.60} is not a target: give an id that add_target returned")
        building = self._building_of.get(target)
        if building is None:
            if hp > 0:
                raise ValueError(f"target {target} has fallen; add a new target to rebuild it")
        elif hp > 0:
            self._world.site.graph.hp[self._world.site.buildings.cell[building]] = hp
        else:
            _remove_building(self._world, state.graph, building)
            del self._building_of[target]
            self._free_buildings.append(building)

    def _check_room(self, corner: int, size: int) -> None:
        site = self._world.site
        x, y = xy_of(site.graph, corner)
        if x + size > site.graph.width or y + size > site.graph.height:
            raise ValueError(f"a target of size {size} at ({x}, {y}) would hang over the edge of the map")
        other = int(unpad(site.graph, site.building_at)[y : y + size, x : x + size].max())
        if other != NONE:
            raise ValueError(f"a target of size {size} at ({x}, {y}) would overlap target {self.target_ids[other]}")
        if len(self._building_of) >= limits.ENTRIES["buildings"]:
            raise ValueError(f"at most {limits.ENTRIES['buildings']:,} targets can stand at once")

    def _new_building(self) -> int:
        buildings = self._world.site.buildings
        for name, column in list(buildings.fields()):
            if isinstance(column, np.ndarray):
                setattr(buildings, name, np.append(column, column.dtype.type(0)))
        self.target_ids = np.append(self.target_ids, np.int32(NONE))
        return len(buildings.cell) - 1


@helper
def _copy_cell(site: Site, grid: Graph, cell: int) -> bool:
    """Make a cell what the grid says. Returns whether its passability or cost has changed."""
    graph = site.graph
    access = grid.access[cell]
    cost = graph.cost[cell] if access == BLOCKED else min(max(grid.cost[cell], _LEAST_COST), _MOST_COST)
    hp = min(grid.hp[cell], _MOST_HP) if access == BREAKABLE else 0.0
    if access == graph.access[cell] and cost == graph.cost[cell]:
        graph.hp[cell] = hp
        return False
    set_cell(graph, cell, access, cost, hp)
    site.cheapest_step = min(site.cheapest_step, cost)
    site.version += 1
    return True


@helper
def _is_under_planned_attack(troops: UnitTable, wall: int) -> bool:
    is_hit = False
    for unit in range(troops.count):
        is_hit |= troops.hit[unit] == wall and follows_planner(troops, unit)
    return is_hit


@kernel
def _follow_cells(world: World, grid: Graph, cells: Ints) -> None:
    """A wall that goes while the planner's units hit it has fallen, and one that is only damaged is no news.

    Any other change is an edit, which the plan did not foresee. That includes a gate that the game opens.
    """
    site = world.site
    for cell in cells:
        if site.building_at[cell] != NONE:
            continue
        is_gone = site.graph.access[cell] == BREAKABLE and grid.access[cell] == PASSABLE
        hp_before = site.graph.hp[cell]
        has_changed = _copy_cell(site, grid, cell)
        if is_gone and _is_under_planned_attack(world.troops, cell):
            note_fall(world, NONE, cell)
        elif has_changed:
            note_edit(world, cell)
        elif site.graph.hp[cell] > _REBUILT_FACTOR * hp_before:
            site.version += 1
            note_edit(world, cell)


@kernel
def _raise_building(world: World, building: int, hp: float) -> None:
    site = world.site
    corner = site.buildings.cell[building]
    size = site.buildings.size[building]
    for index in range(size * size):
        cell = corner + index // size * site.graph.stride + index % size
        site.building_at[cell] = building
        set_cell(site.graph, cell, BLOCKED, site.graph.cost[cell], hp if cell == corner else 0.0)
    site.buildings.standing += 1
    site.buildings.required_standing += site.buildings.required[building]
    site.buildings.added += 1
    site.version += 1
    note_edit(world, corner)


@kernel
def _remove_building(world: World, grid: Graph, building: int) -> None:
    site = world.site
    corner = site.buildings.cell[building]
    size = size_of(site, corner)
    note_fall(world, NONE, corner)
    for index in range(size * size):
        cell = corner + index // size * site.graph.stride + index % size
        site.building_at[cell] = NONE
        _copy_cell(site, grid, cell)
    site.buildings.cell[building] = NOWHERE  # Its cells may now hold a wall, or another target.
    site.version += 1
