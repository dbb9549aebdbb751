"""Questions about a Siege map: where its base and bridges are, and where a unit can stand."""

import numpy as np

from engine.grid.graph import unpad
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE, CellKind
from engine.nav.navgrid import NavGrid
from engine.scenario import Scenario, editing, shapes
from engine.scenario.generators.landscape import PLANKS
from engine.scenario.model import Building
from engine.siege.state import BASE
from engine.sim.site import Site, new_site

Cell = tuple[int, int]

MAX_BRIDGES = 8
"""Each bridge is a chokepoint, which costs a search of the whole map whenever something falls."""


def is_on_map(scenario: Scenario, cell: Cell) -> bool:
    x, y = cell
    return 0 <= x < scenario.width and 0 <= y < scenario.height


def kind_at(scenario: Scenario, cell: Cell) -> CellKind:
    x, y = cell
    return scenario.kinds()[scenario.rows[y][x]]


def is_wall(scenario: Scenario, cell: Cell) -> bool:
    """Whether a cell is on the map, and a wall or a gate stands on it."""
    return is_on_map(scenario, cell) and kind_at(scenario, cell).access == BREAKABLE


def can_stand(scenario: Scenario, cell: Cell) -> bool:
    """Whether a cell is on the map, and free of walls, buildings and obstacles."""
    if not is_on_map(scenario, cell) or editing.building_at(scenario, *cell) is not None:
        return False
    return kind_at(scenario, cell).access == PASSABLE


def open_cells(site: Site) -> np.ndarray:
    """A mask, indexed [y, x], of the cells on which a unit can stand."""
    return unpad(site.graph, site.graph.access) == PASSABLE


def nearest_open_cell(scenario: Scenario, cell: Cell) -> Cell:
    ys, xs = np.nonzero(open_cells(new_site(scenario)))
    nearest = np.argmin((xs - cell[0]) ** 2 + (ys - cell[1]) ** 2)
    return int(xs[nearest]), int(ys[nearest])


def base_centre(scenario: Scenario) -> tuple[float, float]:
    """The base's middle cell. If its size is even, this lies halfway between two cells."""
    base = scenario.buildings[BASE]
    offset = (scenario.building_types[base.type].size - 1) / 2
    return base.x + offset, base.y + offset


def cells_around_base(scenario: Scenario) -> list[Cell]:
    """The cells of the map that touch the base."""
    return cells_around(scenario, scenario.buildings[BASE])


def cells_around(scenario: Scenario, building: Building) -> list[Cell]:
    """The cells of the map that touch a building."""
    far_offset = scenario.building_types[building.type].size
    ring = shapes.rectangle((building.x - 1, building.y - 1), (building.x + far_offset, building.y + far_offset))
    return [cell for cell in ring if is_on_map(scenario, cell)]


def find_bridges(scenario: Scenario) -> list[tuple[Cell, Cell]]:
    """For each patch of planks, the first and the last cell of a line across its middle."""
    kinds = scenario.kinds()
    kind_ids = scenario.kind_ids()
    is_plank = kind_ids == list(kinds).index(PLANKS)
    is_blocked = np.array([kind.access == BLOCKED for kind in kinds.values()])[kind_ids]
    padded_blocked = np.pad(is_blocked, 1)
    patches = NavGrid.from_walkable(is_plank).regions()
    bridges = []
    for patch in np.unique(patches[is_plank])[:MAX_BRIDGES]:
        ys, xs = np.nonzero(patches == patch)
        # A bridge that runs from west to east has the water to its north and south.
        blocked_north_or_south = padded_blocked[ys, xs + 1] | padded_blocked[ys + 2, xs + 1]
        blocked_west_or_east = padded_blocked[ys + 1, xs] | padded_blocked[ys + 1, xs + 2]
        along = xs if blocked_north_or_south.sum() >= blocked_west_or_east.sum() else ys
        middle = np.sort(along)[len(along) // 2]
        first, last = np.flatnonzero(along == middle)[[0, -1]]
        bridges.append(((int(xs[first]), int(ys[first])), (int(xs[last]), int(ys[last]))))
    return bridges
