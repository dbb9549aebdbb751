"""What a defence does: while it stands, it shoots the nearest living attacker that is in its range.

That is anywhere from `min_range` to `range` away from its centre. With splash, those near the victim are hurt as much.
"""

from typing import Any

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import inlined
from engine.sim.site import Site, centre_of, stands

_STEPS_PER_SQUARE_CELL = 1e9


@inlined
def is_shooting(site: Site, building: int) -> bool:
    """Whether a building, by its number, is a defence that stands."""
    return site.buildings.dps[building] > 0 and stands(site, site.buildings.cell[building])


@inlined
def target_rank(squared_distance: Any) -> Any:
    """A defence shoots the attacker of lowest rank. It is rounded, so that a tie goes to the lowest id and not to luck.

    From Python it also takes an array.
    """
    return np.floor(squared_distance * _STEPS_PER_SQUARE_CELL + 0.5)


@inlined
def is_in_range(site: Site, building: int, squared_distance: Any) -> Any:
    """Whether a defence can shoot at a point this far from its centre. From Python it also takes an array."""
    range_cells = site.buildings.range[building]
    min_range = site.buildings.min_range[building]
    rank = target_rank(squared_distance)
    return (rank <= target_rank(range_cells * range_cells)) & (rank >= target_rank(min_range * min_range))


@inlined
def covers(site: Site, building: int, cell: int) -> bool:
    """Whether a defence can shoot at the centre of a cell."""
    x, y = xy_of(site.graph, cell)
    centre_x, centre_y = centre_of(site, site.buildings.cell[building])
    return is_in_range(site, building, (x + 0.5 - centre_x) ** 2 + (y + 0.5 - centre_y) ** 2)


@inlined
def has_dead_zone(site: Site, building: int) -> bool:
    return site.buildings.min_range[building] > 0


@inlined
def has_splash(site: Site, building: int) -> bool:
    return site.buildings.splash[building] > 0


@inlined
def is_in_splash(site: Site, building: int, squared_distance: float) -> bool:
    """Whether a shot from a defence with splash hurts an attacker who is this far from the victim."""
    return target_rank(squared_distance) <= target_rank(site.buildings.splash[building] ** 2)


@inlined
def defence_dps(site: Site, building: int) -> float:
    """The damage a second that a defence deals to each attacker that it hurts."""
    return site.buildings.dps[building]
