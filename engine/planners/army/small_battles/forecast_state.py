"""What a forecast works with, and what it finds. Times are in ticks from now."""

from typing import Any

import numpy as np

from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, Longs, inlined, ints, unsigned
from engine.planners.army.small_battles.distance_cache import Distances, new_distances
from engine.planners.army.small_battles.fire_forecast import Gunfire, new_gunfire
from engine.planners.army.small_battles.plan import MAX_UNITS, MAX_VISITS
from engine.planners.army.threat_map import ThreatMap
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.world import World

ROUNDING_TICKS = 0.5
"""What arriving and falling each lose, on average, by waiting for the end of a tick."""


class Record(Bundle):
    """What a forecast says of each visit: [unit, visit]."""

    post: IntTable
    begins: FloatTable


class Forecast(Bundle):
    distances: Distances
    gunfire: Gunfire
    record: Record
    start_row: IntTable
    start_lead: FloatTable
    """[unit, 0 or 1]: where it can set out from now, and the walk to there."""

    dps: Floats
    """By unit: what its living members deal."""
    visit: Ints
    row: Ints
    left: Floats
    """By unit: the visit in hand, the row that it comes by, and when it set out."""
    cell: Ints
    arrives: Floats
    post: Ints
    begins: Floats
    adds: Floats
    """Its first choice of cell and when it can be there; the cell it gets, when, and the damage a tick that it adds."""
    insists: Ints
    """Whether the plan names that cell, so that it takes it from a weaker hitter rather than look for a free one."""
    behind: Ints
    """The next to arrive at the same target."""
    bound_for: Ints
    """The target in whose list it is, or NONE."""

    first: Ints
    falls: Floats
    seen: Longs
    fallen: Longs
    """By target: the first to arrive and the fall, valid where `seen` or `fallen` is the forecast's `number`."""
    hp: Floats
    since: Floats
    """By target that is `seen`: what was left of it when one of its units last died, and when that was."""
    holder: Ints
    held: Longs
    free_from: Floats
    used: Longs
    """By cell: who has it while `held` is `turn`, and when it came free if `used` is `number`."""

    active: Ints
    due: Floats
    stale: Ints
    """The targets that have units: the fall, or a bound on it if the list has changed since."""
    active_count: int = 0
    number: int = 0
    turn: int = 0
    recording: bool = False

    finish: float = 0.0
    last_building: int = NONE
    buildings_down: int = 0
    fall_powers: float = 0.0
    """The sum of the fourth powers of the buildings' falls."""
    dents: float = 0.0
    """The sum of the shares of their hit points that the buildings left standing lose."""
    busy_ticks: float = 0.0
    visits: int = 0
    cut_unit: int = 0
    cut_visit: int = 0
    """Where an impossible plan has no way on."""

    transient = tuple(name for name in __annotations__ if name != "distances")


def new_forecast(world: World, threat_map: ThreatMap, members: Ints) -> Forecast:
    cells = len(world.holder)
    units = MAX_UNITS
    table = (MAX_UNITS, MAX_VISITS)
    columns: dict[str, Any] = {name: ints(cells) for name in ("first", "holder")}
    columns |= {name: np.zeros(cells) for name in ("falls", "hp", "since", "free_from")}
    columns |= {name: np.zeros(cells, np.int64) for name in ("seen", "fallen", "held", "used")}
    return Forecast.zeros(
        units,
        distances=new_distances(world.site, threat_map),
        gunfire=new_gunfire(world, members),
        record=Record(ints(table), np.zeros(table)),
        start_row=ints((units, 2)),
        start_lead=np.zeros((units, 2)),
        **columns,
    )


@inlined
def pace(world: World, unit: int) -> float:
    """Ticks a cell."""
    return TICKS_PER_SECOND / world.troops.speed[unsigned(unit)]
