"""What a finished forecast of the tours says, copied out of its working arrays. Times are ticks of the battle."""

import math
from typing import NamedTuple

import numpy as np

from engine.kernels import Floats, Ints, IntTable
from engine.planners.army.tours.assignments import Assignments
from engine.planners.army.tours.forecast_state import TourForecast
from engine.sim.world import World


class TourReport(NamedTuple):
    fall_ticks: Floats
    """By building. It is inf for one that no party brings down."""
    boxes: IntTable
    """By building: the box round it and the ways to it."""
    party_of: Ints
    """By unit, for those that had landed: its party, or NONE."""
    parties: int
    visit_party: Ints
    visit_target: Ints
    visit_arrival: Floats
    visit_fall: Floats
    """Each party's attacks on walls and buildings, in order of time."""
    losses: int
    is_wiped_out: bool
    """Whether the defences would deal more damage than the army can take."""
    last_fall_tick: float = 0.0
    buildings_left: int = 0
    """How many of the buildings that need a tour are not brought down."""
    has_buildings: bool = True
    """Whether any building needs a tour."""


def report_of(world: World, assignments: Assignments, forecast: TourForecast) -> TourReport:
    buildings = len(world.site.buildings.cell)
    slots = forecast.slots
    fall_ticks = np.where(slots.is_down[:buildings], slots.falls[:buildings], math.inf)
    visits = np.s_[: forecast.visits.count]
    visit_slots = forecast.visits.slot[visits]
    report = TourReport(
        fall_ticks=fall_ticks,
        boxes=forecast.box.copy(),
        party_of=forecast.parties.group_of[: forecast.parties.end_unit].copy(),
        parties=forecast.parties.count,
        visit_party=forecast.visits.party[visits].copy(),
        visit_target=slots.cell[visit_slots],
        visit_arrival=forecast.visits.arrival[visits].copy(),
        visit_fall=slots.falls[visit_slots],
        losses=int(forecast.losses),
        is_wiped_out=forecast.damage >= forecast.army_hp > 0,
    )
    return without_districts(world, assignments, report)


def without_districts(world: World, assignments: Assignments, report: TourReport) -> TourReport:
    """A report whose totals count only the required buildings that stand and that no district plans for."""
    stands = world.site.graph.hp[world.site.buildings.cell] > 0
    falls = report.fall_ticks[stands & world.site.buildings.required & ~assignments.building_in_district]
    has_buildings = len(falls) > 0
    return report._replace(
        last_fall_tick=float(falls[falls < math.inf].max(initial=0)),
        buildings_left=int(np.count_nonzero(falls == math.inf)),
        has_buildings=has_buildings,
        losses=report.losses if has_buildings else 0,
        is_wiped_out=report.is_wiped_out and has_buildings,
    )
