"""A district's own copy of its part of the map. Everything beyond it counts as rock."""

from typing import NamedTuple

import numpy as np

from engine.grid.graph import cell_at, new_graph, on_map, pad, set_cell, xy_of
from engine.kernels import NONE, Bundle, Ints, helper, inlined, ints
from engine.planners.budget import PlanningContext, spend
from engine.sim.site import NOWHERE, Buildings, Kinds, Site, count_fall
from engine.sim.world import World

_REBUILT_SHARE = 0.25
"""An edit that changes a wall's hit points by more than this share changes the map."""
_CELLS_PER_WORK = 32


class Box(NamedTuple):
    """It holds the cells from `left` up to `right`, and from `top` up to `bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    @property
    def cells(self) -> int:
        """How many cells a window on it has, with its border."""
        return (self.right - self.left + 2) * (self.bottom - self.top + 2)


class Window(Bundle):
    site: Site
    """Its cells and its buildings have numbers of their own."""
    real_cell: Ints
    """By cell of the window: the cell of the real map."""
    left: int
    top: int
    seen_version: int
    seen_edits: int
    """The real map's counts at the last refresh."""
    edits: int = 0
    """How many refreshes have brought an edit."""

    transient = ("real_cell",)


def new_window(world: World, box: Box, buildings: Ints) -> Window:
    """`buildings` are the numbers of those that the district plans for. Any other in the box counts as rock."""
    real = world.site
    ys, xs = np.ogrid[box.slices]
    real_cell = cell_at(real.graph, xs, ys)
    graph = new_graph(real.graph.access[real_cell], real.graph.cost[real_cell], real.graph.hp[real_cell])
    building_at = ints(real_cell.shape, NONE)
    real_building_at = real.building_at[real_cell]
    for number, building in enumerate(buildings):
        building_at[real_building_at == building] = number
    x, y = xy_of(real.graph, real.buildings.cell[buildings])
    stands = real.building_at[real.buildings.cell[buildings]] == buildings
    own_buildings = Buildings(
        cell=np.where(stands, cell_at(graph, x - box.left, y - box.top), NOWHERE).astype(np.int32),
        size=real.buildings.size[buildings],
        range=real.buildings.range[buildings],
        min_range=real.buildings.min_range[buildings],
        splash=real.buildings.splash[buildings],
        dps=real.buildings.dps[buildings],
        required=real.buildings.required[buildings],
        aim=ints(len(buildings), NONE),
        standing=len(buildings),
        required_standing=int(np.count_nonzero(real.buildings.required[buildings])),
        defences=int(np.count_nonzero(real.buildings.dps[buildings])),
    )
    site = Site.zeros(
        len(graph.access),
        graph=graph,
        kinds=Kinds.zeros(0),
        buildings=own_buildings,
        building_at=pad(building_at, NONE, np.int32),
        cheapest_step=real.cheapest_step,
    )
    return Window(site, pad(real_cell, 0, np.int32), box.left, box.top, real.version, world.edits_applied)


@inlined
def to_window(real: Site, window: Window, cell: int) -> int:
    """The window's number for a cell of the real map. It is NONE for NONE, and for a cell outside the window."""
    x, y = xy_of(real.graph, cell)
    graph = window.site.graph
    if cell == NONE or not on_map(graph, x - window.left, y - window.top):
        return NONE
    return cell_at(graph, x - window.left, y - window.top)


@inlined
def _remove_building_cell(site: Site, cell: int) -> None:
    """A fallen building is moved off the map, since in a host's game a wall may stand where it stood."""
    building = site.building_at[cell]
    site.building_at[cell] = NONE
    if site.buildings.cell[building] == cell:
        site.buildings.cell[building] = NOWHERE
        count_fall(site.buildings, building)


@helper
def _copy_changes(real: Site, window: Window, was_edited: bool) -> bool:
    """Returns whether anything but hit points has changed."""
    site = window.site
    graph = site.graph
    has_changed = False
    for y in range(graph.height):
        for cell in range(cell_at(graph, 0, y), cell_at(graph, graph.width, y)):
            real_cell = window.real_cell[cell]
            hp = real.graph.hp[real_cell]
            is_rebuilt = was_edited and abs(hp - graph.hp[cell]) > _REBUILT_SHARE * graph.hp[cell]
            has_fallen = site.building_at[cell] != NONE and real.building_at[real_cell] == NONE
            is_different = graph.access[cell] != real.graph.access[real_cell]
            if is_rebuilt or has_fallen or is_different or graph.cost[cell] != real.graph.cost[real_cell]:
                has_changed = True
                set_cell(graph, cell, real.graph.access[real_cell], real.graph.cost[real_cell], hp)
            if has_fallen:
                _remove_building_cell(site, cell)
    return has_changed


@helper
def refresh_window(world: World, context: PlanningContext, window: Window) -> bool:
    """Copy what has changed on the real map. Returns whether anything but hit points has."""
    real = world.site
    site = window.site
    was_edited = window.seen_edits != world.edits_applied
    has_changed = window.seen_version != real.version and _copy_changes(real, window, was_edited)
    window.seen_version = real.version
    window.seen_edits = world.edits_applied
    site.cheapest_step = real.cheapest_step
    site.version += has_changed
    window.edits += has_changed and was_edited
    for cell in range(len(window.real_cell)):
        site.graph.hp[cell] = real.graph.hp[window.real_cell[cell]]
    spend(context, len(window.real_cell) // _CELLS_PER_WORK)
    return has_changed
