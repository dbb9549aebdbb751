"""The working memory and the results of a forecast. Times are in ticks from now.

A search runs thousands of forecasts a tick, so the arrays by cell are never cleared. Each has a stamp instead: an entry
is valid only if its stamp equals the current counter, and raising the counter discards them all.
"""

from typing import Any

import numpy as np

from engine.kernels import NONE, Bools, Bundle, Floats, FloatTable, Ints, IntTable, Longs, inlined, ints, unsigned
from engine.planners.army.plan_search.distance_cache import DistanceCache, new_distance_cache
from engine.planners.army.plan_search.fire_forecast import FireForecast, new_fire_forecast
from engine.planners.army.plan_search.plan import MAX_UNITS, MAX_VISITS
from engine.planners.army.plan_search.threat_map import ThreatMap
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.world import World

ROUNDING_TICKS = 0.5
"""In the battle, arrivals and falls happen only at the end of a tick, which delays each by this much on average."""
START_OPTIONS = 2
"""A unit in mid-step can finish the step or turn back."""


class VisitRecord(Bundle):
    """By [unit, visit]: the cell from which the unit attacks, and when it starts. They are NONE and inf if it skips."""

    position: IntTable
    starts_at: FloatTable


class Forecast(Bundle):
    distances: DistanceCache
    fire: FireForecast
    record: VisitRecord
    """Filled only while `recording`."""
    start_row: IntTable
    start_distance: FloatTable
    """By [unit, option]: the row of a cell from which it can set out now (or NONE), and the distance to that cell."""

    # By unit.
    living_share: Floats
    dps: Floats
    """With stacking on, the share of its members that are alive, and their damage to the target that it is going to."""
    visit: Ints
    """The visit that it is making."""
    row: Ints
    departs_at: Floats
    """The distances from where it set out for that visit, and when it did."""
    preferred_cell: Ints
    arrives_at: Floats
    """The cell from which it would like to attack, and when it can be there."""
    cell_is_planned: Bools
    """Whether the plan names that cell. If so, it takes the cell from a weaker unit rather than look for another."""
    position: Ints
    starts_at: Floats
    """The cell that it gets and when it starts to attack. The cell is NONE if the target falls before it arrives."""
    added_damage: Floats
    """The damage a tick that it adds, less that of any unit whose position it takes."""
    current_target: Ints
    next_unit: Ints
    """The target in whose list of attackers it is, and the next unit to arrive there. Either can be NONE."""

    # By target.
    attacked_stamp: Longs
    first_unit: Ints
    """The first attacker to arrive. This and the next two are valid if `attacked_stamp` is `run`."""
    hp: Floats
    hp_counted_at: Floats
    """The hit points that it had left when one of its attackers last died, and when that was."""
    fallen_stamp: Longs
    falls_at: Floats
    """Valid if `fallen_stamp` is `run`."""

    # By cell, with stacking off.
    held_stamp: Longs
    holder: Ints
    """The unit that attacks from it. Valid if `held_stamp` is `position_round`."""
    freed_stamp: Longs
    free_from: Floats
    """When its last holder's target fell. Valid if `freed_stamp` is `run`."""

    # The targets that have attackers and have not fallen, in no order.
    active_target: Ints
    active_falls_at: Floats
    active_is_stale: Bools
    """If the attackers have changed since `active_falls_at` was worked out, that time is only a lower bound."""
    active_count: int = 0

    run: int = 0
    """Counts the forecasts."""
    position_round: int = 0
    """Counts the times that a target's attack positions were handed out."""
    recording: bool = False

    # The results. Only required buildings count in them.
    finish_ticks: float = 0.0
    last_building: int = NONE
    buildings_destroyed: int = 0
    fall_powers: float = 0.0
    """The sum of the fourth powers of the buildings' fall times."""
    partial_damage: float = 0.0
    """The sum, over the buildings left standing, of the share of its hit points that each loses."""
    busy_ticks: float = 0.0
    """The sum of the times at which the units finish their itineraries."""
    steps: int = 0
    """A count of the work done, for the budget."""
    blocked_unit: int = 0
    blocked_visit: int = 0
    """In an impossible plan: the unit that has no way to a visit, and that visit."""

    transient = tuple(name for name in __annotations__ if name != "distances")


def new_forecast(world: World, threat_map: ThreatMap, member_count: Ints) -> Forecast:
    cells = len(world.holder)
    visits = (MAX_UNITS, MAX_VISITS)
    stamps = ("attacked_stamp", "fallen_stamp", "held_stamp", "freed_stamp")
    by_cell: dict[str, Any] = {name: ints(cells) for name in ("first_unit", "holder")}
    by_cell |= {name: np.zeros(cells) for name in ("falls_at", "hp", "hp_counted_at", "free_from")}
    by_cell |= {name: np.zeros(cells, np.int64) for name in stamps}
    return Forecast.zeros(
        MAX_UNITS,
        distances=new_distance_cache(world.site, threat_map),
        fire=new_fire_forecast(world, member_count),
        record=VisitRecord(ints(visits), np.zeros(visits)),
        start_row=ints((MAX_UNITS, START_OPTIONS)),
        start_distance=np.zeros((MAX_UNITS, START_OPTIONS)),
        **by_cell,
    )


@inlined
def is_taken(forecast: Forecast, cell: int) -> bool:
    return forecast.held_stamp[unsigned(cell)] == forecast.position_round


@inlined
def take_cell(forecast: Forecast, unit: int, cell: int) -> None:
    forecast.held_stamp[cell] = forecast.position_round
    forecast.holder[cell] = unit


@inlined
def ticks_per_cell(world: World, unit: int) -> float:
    return TICKS_PER_SECOND / world.troops.speed[unsigned(unit)]
