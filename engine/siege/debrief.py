"""Says where a wave came in, and what that way saved it."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from engine.grid.graph import cell_at, unpad
from engine.grid.kinds import BREAKABLE
from engine.nav.navgrid import NavGrid
from engine.nav.path import Path
from engine.scenario import editing
from engine.scenario.model import Building
from engine.siege.fight import Fight
from engine.siege.map_queries import Cell, base_centre, cells_around_base
from engine.siege.state import BASE
from engine.siege.waves import front_line
from engine.sim.danger import danger_map
from engine.sim.events import Event
from engine.sim.site import Site, new_site
from engine.sim.site_grid import copy_as_nav_grid

How: TypeAlias = Literal["broke in", "walked in", "was held"]

_SAME_PLACE_CELLS = 3.5
"""Another way in is one that keeps farther than this from the entry."""
_MIN_FOOTFALL = 3
"""Fewer steps than this into a gap or a breach are stragglers, and not the wave's way in."""
_COMPASS = ("east", "south-east", "south", "south-west", "west", "north-west", "north", "north-east")


@dataclass(frozen=True)
class Debrief:
    """The place where a wave met the walls. The times are the pathfinder's, on the map as the wave found it."""

    how: How
    cell: Cell
    place: str
    """Such as "north-west corner"."""
    fell_at_seconds: float | None
    was_planned: bool
    """False for a wall that nobody was sent against, and that enemies struck because they were held up beside it."""
    route: list[Cell]
    other_route: list[Cell]
    """From a camp to the base: the quickest way through that place, and the quickest that keeps away from it."""
    saved_seconds: float
    """How much quicker the first is. It is negative if the other is quicker, and inf if there is no other."""
    fire_dps: float
    other_fire_dps: float
    """The damage a second that the guns could deal where each way meets the walls."""


def debrief_of(fight: Fight) -> Debrief | None:
    """Returns None if the wave met no wall and no gap in one. Asking changes nothing."""
    site = new_site(fight.scenario)
    is_wall = unpad(site.graph, site.graph.access) == BREAKABLE
    entry = _find_entry(fight, is_wall)
    if entry is None:
        return None
    how, cell = entry
    grid = _grid_with_breakable_buildings(fight, site)
    via = _way_through(fight, grid, cell)
    if via is None:
        return None
    _close_surroundings(grid, cell, is_wall)
    other = _quickest_way(fight, grid, _camps(fight), cells_around_base(fight.scenario))
    danger = unpad(site.graph, danger_map(site))
    other_x, other_y = (other.breaks or other.cells[-1:])[0] if other else cell
    falls = fight.falls(Event.WALL_FELL) + fight.falls(Event.BUILDING_FELL)
    fall_seconds = {fallen: seconds for seconds, fallen in falls}
    building = _building_on(fight, cell)
    target = (building.x, building.y) if building else cell
    return Debrief(
        how=how,
        cell=cell,
        place=_place_name(fight, cell, is_wall),
        fell_at_seconds=fall_seconds.get(target),
        was_planned=how == "walked in" or bool(fight.siege.was_ordered[cell_at(site.graph, *target)]),
        route=via[0],
        other_route=list(other.cells) if other else [],
        saved_seconds=(other.cost if other else math.inf) - via[1],
        fire_dps=float(danger[cell[1], cell[0]]),
        other_fire_dps=float(danger[other_y, other_x]),
    )


def _building_on(fight: Fight, cell: Cell) -> Building | None:
    """The building that stood on a cell when the wave began. One that is set in a wall can be the way in."""
    index = editing.building_at(fight.scenario, *cell)
    return None if index is None else fight.scenario.buildings[index]


def _grid_with_breakable_buildings(fight: Fight, site: Site) -> NavGrid:
    """A grid on which each building but the base is a block of wall, as slow to cross as the building is to fell."""
    graph = site.graph
    grid = copy_as_nav_grid(site)
    front = front_line(fight.campaign)
    for building in fight.scenario.buildings[BASE + 1 :]:
        seconds_to_fell = graph.hp.item(cell_at(graph, building.x, building.y)) / front.building_dps
        seconds_per_cell = seconds_to_fell / fight.scenario.building_types[building.type].size
        for cell in editing.footprint(fight.scenario, building):
            grid.set_cell(cell, graph.cost.item(cell_at(graph, *cell)))
            grid.set_wall_hp(cell, seconds_per_cell * front.wall_dps)
    return grid


def _find_entry(fight: Fight, is_wall: np.ndarray) -> tuple[How, Cell] | None:
    """The breach or the gap that most enemies stepped through, or else the wall that they damaged most."""
    site = fight.world.site
    graph = site.graph
    has_fallen = is_wall & (unpad(graph, graph.hp) <= 0)
    footfall = unpad(graph, fight.siege.footfall) * (has_fallen | _gaps_between(is_wall))
    if footfall.max() >= _MIN_FOOTFALL:
        x, y = _cell_of_most(footfall)
        return "broke in" if has_fallen[y, x] or _building_on(fight, (x, y)) else "walked in", (x, y)
    damage = unpad(graph, site.full_hp - graph.hp) * is_wall
    return ("was held", _cell_of_most(damage)) if damage.max() > 0 else None


def _cell_of_most(values: np.ndarray) -> Cell:
    y, x = np.unravel_index(values.argmax(), values.shape)
    return int(x), int(y)


def _gaps_between(is_wall: np.ndarray) -> np.ndarray:
    """A mask of the open cells that have a wall within two cells on each of two opposite sides."""
    padded = np.pad(is_wall, 2)
    height, width = is_wall.shape

    def has_wall(dx: int, dy: int) -> np.ndarray:
        near, far = (padded[2 + n * dy : 2 + n * dy + height, 2 + n * dx : 2 + n * dx + width] for n in (1, 2))
        return np.logical_or(near, far)

    return np.logical_and(~is_wall, (has_wall(-1, 0) & has_wall(1, 0)) | (has_wall(0, -1) & has_wall(0, 1)))


def _camps(fight: Fight) -> list[Cell]:
    return [(camp.x, camp.y) for camp in fight.enemies_by_camp]


def _quickest_way(fight: Fight, grid: NavGrid, starts: list[Cell], goals: list[Cell]) -> Path | None:
    front = front_line(fight.campaign)
    field = grid.flow_field(goals, speed=front.speed, dps=front.wall_dps)
    return field.path(min(starts, key=field.cost_at))


def _way_through(fight: Fight, grid: NavGrid, cell: Cell) -> tuple[list[Cell], float] | None:
    """The cells and the seconds of the quickest way from a camp through this cell to the base."""
    break_seconds = grid.wall_hp_at(cell) / front_line(fight.campaign).wall_dps
    grid.set_wall_hp(cell, 0)
    there = _quickest_way(fight, grid, _camps(fight), [cell])
    onward = _quickest_way(fight, grid, [cell], cells_around_base(fight.scenario))
    if there is None or onward is None:
        return None
    return [*there.cells, *onward.cells[1:]], there.cost + break_seconds + onward.cost


def _close_surroundings(grid: NavGrid, cell: Cell, is_wall: np.ndarray) -> None:
    """Block the walls and the gaps near a cell."""
    ys, xs = np.nonzero(is_wall | _gaps_between(is_wall))
    for near in zip(xs.tolist(), ys.tolist(), strict=True):
        if math.dist(near, cell) <= _SAME_PLACE_CELLS:
            grid.set_cell(near, math.inf)


def _place_name(fight: Fight, cell: Cell, is_wall: np.ndarray) -> str:
    x, y = cell
    centre_x, centre_y = base_centre(fight.scenario)
    eighths = round(math.atan2(y - centre_y, x - centre_x) / math.tau * len(_COMPASS))
    if building := _building_on(fight, cell):
        noun = "gun" if fight.scenario.building_types[building.type].shoots else "building"
    elif not is_wall[y, x]:
        noun = "gap"
    elif cell in fight.campaign.gates:
        noun = "gate"
    else:
        ys, xs = np.nonzero(is_wall[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2])
        noun = "corner" if np.ptp(xs) > 0 and np.ptp(ys) > 0 else "wall"
    return f"{_COMPASS[eighths % len(_COMPASS)]} {noun}"
