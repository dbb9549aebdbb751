"""The army's plan in plain data, for the debug view."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.grid.graph import xy_of
from engine.kernels import NONE, Floats
from engine.planners.army.large_battles.dispatch import LargeBattlePlanner
from engine.planners.army.small_battles.update import SmallBattlePlanner
from engine.planners.explain import Leg
from engine.planners.protocol import Task
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.unit_table import planned_mask
from engine.sim.world import World


class _Attacks(NamedTuple):
    """One entry for each unit and each target that it is planned to hit. Times are ticks of the battle."""

    unit: NDArray[Any]
    target: NDArray[Any]
    start_tick: Floats
    fall_tick: Floats


def _attacks_of_plan_search(world: World, planner: SmallBattlePlanner) -> _Attacks:
    timetable = planner.timetable
    clusters = planner.clusters.cluster_of[: world.troops.count]
    visit_counts = np.where(clusters == NONE, 0, timetable.length[clusters])
    units, visits = np.nonzero(np.arange(visit_counts.max(initial=0)) < visit_counts[:, None])
    entries = clusters[units], visits
    return _Attacks(units, timetable.target[entries], timetable.start_tick[entries], timetable.fall_tick[entries])


def _attacks_of_dispatcher(world: World, planner: LargeBattlePlanner) -> _Attacks:
    units = np.flatnonzero(np.isfinite(planner.arrival[: world.troops.count]))
    targets = world.troops.target[units]
    fall_ticks = planner.assignments.falls[world.site.building_at[targets]]
    return _Attacks(units, targets, planner.arrival[units], fall_ticks)


def _useful_attacks(world: World, commander: SmallBattlePlanner | LargeBattlePlanner) -> _Attacks:
    """The attacks that start before their target falls, on targets that still stand."""
    if isinstance(commander, SmallBattlePlanner):
        attacks = _attacks_of_plan_search(world, commander)
    else:
        attacks = _attacks_of_dispatcher(world, commander)
    in_time = (attacks.start_tick <= attacks.fall_tick) & np.isfinite(attacks.fall_tick)
    standing = world.site.graph.hp[attacks.target] > 0
    useful = in_time & standing & planned_mask(world.troops)[attacks.unit]
    return _Attacks(*(column[useful] for column in attacks))


def tasks_of(world: World, commander: SmallBattlePlanner | LargeBattlePlanner) -> list[Task]:
    """One task for each group and each target that it will hit, in the order in which the targets fall."""
    attacks = _useful_attacks(world, commander)
    keys = np.stack([world.troops.group[attacks.unit], attacks.target], axis=1)
    keys, first_attack, task_of_attack, unit_counts = np.unique(
        keys, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    task_of_attack = task_of_attack.ravel()
    start_ticks = np.full(len(keys), math.inf)
    np.minimum.at(start_ticks, task_of_attack, attacks.start_tick)
    fall_ticks = attacks.fall_tick[first_attack]
    units_by_task = attacks.unit.astype(np.int32)[np.argsort(task_of_attack, kind="stable")]
    rows = np.split(units_by_task, np.cumsum(unit_counts))
    tasks = [
        Task(
            group=group,
            units=int(unit_counts[index]),
            target=xy_of(world.site.graph, target),
            is_wall=bool(world.site.building_at[target] == NONE),
            begins=float(start_ticks[index]) / TICKS_PER_SECOND,
            ends=float(fall_ticks[index]) / TICKS_PER_SECOND,
            rows=rows[index],
        )
        for index, (group, target) in enumerate(keys.tolist())
    ]
    return sorted(tasks, key=lambda task: (task.ends, task.group))


def leg_of(world: World, commander: SmallBattlePlanner | LargeBattlePlanner, unit: int) -> Leg | None:
    """A unit's whole way to its next building, or None if its order already shows all of it.

    The plan search orders a unit only as far as its next wall, so the rest has to be read from the plan.
    """
    if not isinstance(commander, SmallBattlePlanner):
        return None
    cluster = commander.clusters.cluster_of[unit]
    if not 0 <= cluster < commander.planned_clusters:
        return None
    site = world.site
    timetable = commander.timetable
    targets = timetable.target[cluster, : timetable.length[cluster]]
    is_standing_building = (site.graph.hp[targets] > 0) & (site.building_at[targets] != NONE)
    if not is_standing_building.any():
        return None
    visit = is_standing_building.argmax()
    seconds = float(timetable.fall_tick[cluster, visit] - world.tick) / TICKS_PER_SECOND
    return Leg(targets[:visit], int(targets[visit]), seconds, commander.threat_map.graph.cost)
