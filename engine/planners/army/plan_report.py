"""The army's plan in plain data, for the debug view and for a host game."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Floats, Ints
from engine.planners.army.districts.district import District
from engine.planners.army.tours.planner import TourPlanner
from engine.planners.explain import Leg
from engine.planners.protocol import Cell, Task
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import dps_against
from engine.sim.combat.reach import is_ranged
from engine.sim.site import is_required
from engine.sim.unit_table import planned_mask
from engine.sim.world import World


class _Attack(NamedTuple):
    """Some units' part in bringing down one target. Times are ticks of the battle."""

    units: Ints
    target: int
    start_tick: float
    fall_tick: float


def _members_by_label(labels: Ints) -> dict[int, Ints]:
    """The units that have each label. NONE is no label."""
    units = np.flatnonzero(labels != NONE).astype(np.int32)
    units = units[np.argsort(labels[units], kind="stable")]
    values, firsts = np.unique(labels[units], return_index=True)
    return dict(zip(values.tolist(), np.split(units, firsts[1:]), strict=False))


def _attacks_of_district(world: World, district: District) -> Iterator[_Attack]:
    state = district.state
    timetable = state.search.timetable
    labels = np.where(planned_mask(world.troops), state.clusters.cluster_of[: world.troops.count], NONE)
    for cluster, units in _members_by_label(labels).items():
        visits = np.s_[cluster, : timetable.length[cluster]]
        targets = state.window.real_cell[timetable.target[visits]].tolist()
        for visit in zip(
            targets, timetable.start_tick[visits].tolist(), timetable.fall_tick[visits].tolist(), strict=True
        ):
            yield _Attack(units, *visit)


def _attacks_of_tours(world: World, tours: TourPlanner) -> Iterator[_Attack]:
    report = tours.report
    if report is None:
        return
    known = np.s_[: len(report.party_of)]
    is_on_tour = planned_mask(world.troops)[known] & ~tours.assignments.has_district_orders[known]
    members = _members_by_label(np.where(is_on_tour, report.party_of, NONE))
    columns = (report.visit_party, report.visit_target, report.visit_arrival, report.visit_fall)
    for party, *visit in zip(*(column.tolist() for column in columns), strict=True):
        if party in members:
            yield _Attack(members[party], *visit)


def tasks_of(world: World, tours: TourPlanner, districts: list[District]) -> list[Task]:
    """One task for each group and each target that it will bring down, in the order in which the targets fall."""
    site = world.site
    attacks = list(_attacks_of_tours(world, tours))
    for district in districts:
        attacks += _attacks_of_district(world, district)
    by_task: dict[tuple[int, int], list[_Attack]] = {}
    for attack in attacks:
        can_hurt = (
            site.graph.hp[attack.target] > 0 and dps_against(site, world.troops, attack.units[0], attack.target) > 0
        )
        if attack.start_tick <= attack.fall_tick < math.inf and can_hurt:
            by_task.setdefault((int(world.troops.group[attack.units[0]]), attack.target), []).append(attack)
    tasks = []
    for (group, target), parts in by_task.items():
        rows = parts[0].units if len(parts) == 1 else np.unique(np.concatenate([part.units for part in parts]))
        begins = min(part.start_tick for part in parts) / TICKS_PER_SECOND
        is_wall = bool(site.building_at[target] == NONE)
        ends = parts[0].fall_tick / TICKS_PER_SECOND
        tasks.append(Task(group, len(rows), xy_of(site.graph, target), is_wall, begins, ends, rows))
    # What would fall after the last required building never does, because the battle is over by then.
    required = (task for task in tasks if is_required(site, cell_at(site.graph, *task.target)))
    last_fall = max((task.ends for task in required), default=math.inf)
    return sorted((task for task in tasks if task.ends <= last_fall), key=lambda task: (task.ends, task.group))


def damaged_buildings(world: World, districts: list[District]) -> dict[Cell, float]:
    """The buildings that the districts' plans hit but leave standing, with the share that each loses."""
    site = world.site
    damaged = {}
    for district in districts:
        for building, share in zip(district.layout.buildings, district.state.search.damage_share.tolist(), strict=True):
            if share > 0 and site.graph.hp[site.buildings.cell[building]] > 0:
                damaged[xy_of(site.graph, int(site.buildings.cell[building]))] = share
    return damaged


def _leg_in_district(world: World, district: District, unit: int, cost: Floats) -> Leg | None:
    site = world.site
    timetable = district.state.search.timetable
    cluster = district.state.clusters.cluster_of[unit]
    targets = district.state.window.real_cell[timetable.target[cluster, : timetable.length[cluster]]]
    is_standing_building = (site.graph.hp[targets] > 0) & (site.building_at[targets] != NONE)
    if not is_standing_building.any():
        return None
    visit = is_standing_building.argmax()
    seconds = float(timetable.fall_tick[cluster, visit] - world.tick) / TICKS_PER_SECOND
    cell = timetable.cell[cluster, visit]
    has_cell = is_ranged(world.troops.range[unit]) and cell != NONE
    firing_cell = int(district.state.window.real_cell[cell]) if has_cell else NONE
    return Leg(targets[:visit], int(targets[visit]), firing_cell, seconds, cost)


def leg_of(world: World, tours: TourPlanner, districts: list[District], unit: int) -> Leg | None:
    """A unit's whole way to its next building, or None if its order already shows all of it.

    A district orders a unit only as far as its next wall, so the rest has to be read from the plan.
    """
    for district in districts:
        if tours.assignments.has_district_orders[unit] and district.state.clusters.cluster_of[unit] != NONE:
            return _leg_in_district(world, district, unit, tours.cost_map.graph.cost)
    return None
