"""Where a player may build or land."""

from engine.challenges.model import Level, Zone
from engine.grid.kinds import PASSABLE
from engine.scenario.editing import footprint
from engine.scenario.shapes import Cell

_LANDING_CLEARANCE_CELLS = 2
"""Nothing may be built this near to where the army lands, or a ring round it would win every level."""


def _free_cells(level: Level) -> set[Cell]:
    """The cells of the level's zones that none of its buildings covers."""
    scenario = level.scenario
    zones = level.challenge.zones or (Zone(0, 0, scenario.width, scenario.height),)
    cells = {cell for zone in zones for cell in zone.cells}
    return cells.difference(*(footprint(scenario, building) for building in scenario.buildings))


def landing_cells(level: Level) -> set[Cell]:
    """The cells on which a group may land."""
    kinds = level.scenario.kinds()
    return {(x, y) for x, y in _free_cells(level) if kinds[level.scenario.rows[y][x]].access == PASSABLE}


def building_cells(level: Level) -> set[Cell]:
    """The cells that are left for building, whatever their terrain."""
    scenario = level.scenario
    reach = _LANDING_CLEARANCE_CELLS
    side = 2 * reach + 1
    camps = [Zone(wave.x - reach, wave.y - reach, side, side).cells for wave in scenario.deployments]
    edited = [(edit.x, edit.y) for edit in scenario.edits]
    dial = level.challenge.dial.cells if level.challenge.dial else []
    return _free_cells(level).difference(*camps, edited, dial)
