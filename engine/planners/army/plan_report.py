"""The army's plan in plain data, for the debug view."""

import math

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE
from engine.planners.army.large_battles.dispatch import LargeBattlePlanner
from engine.planners.army.small_battles.update import SmallBattlePlanner
from engine.planners.explain import Leg
from engine.planners.protocol import Task
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.unit_table import planned_mask
from engine.sim.world import World


def tasks_of(world: World, commander: SmallBattlePlanner | LargeBattlePlanner) -> list[Task]:
    """Who hits what and when, in order of falling."""
    if isinstance(commander, SmallBattlePlanner):
        table = commander.timetable
        bands = commander.clusters.band[: world.troops.count]
        planned = np.where(bands == NONE, 0, table.length[bands])
        units, visits = np.nonzero(np.arange(planned.max(initial=0)) < planned[:, None])
        entries = bands[units], visits
        targets = table.target[entries]
        begins = table.begins[entries]
        ends = table.ends[entries]
    else:
        units = np.flatnonzero(np.isfinite(commander.arrival[: world.troops.count]))
        targets = world.troops.target[units]
        begins = commander.arrival[units]
        ends = commander.assignments.falls[world.site.building_at[targets]]
    hits = (begins <= ends) & np.isfinite(ends) & (world.site.graph.hp[targets] > 0) & planned_mask(world.troops)[units]
    pairs = np.stack([world.troops.group[units], targets], axis=1)[hits]
    pairs, first, which, counts = np.unique(pairs, axis=0, return_index=True, return_inverse=True, return_counts=True)
    earliest = np.full(len(pairs), math.inf)
    np.minimum.at(earliest, which.ravel(), begins[hits])
    rows = np.split(units.astype(np.int32)[hits][np.argsort(which.ravel(), kind="stable")], np.cumsum(counts))
    falls = ends[hits][first]
    tasks = [
        Task(
            group=group,
            units=int(counts[index]),
            target=xy_of(world.site.graph, target),
            is_wall=bool(world.site.building_at[target] == NONE),
            begins=float(earliest[index]) / TICKS_PER_SECOND,
            ends=float(falls[index]) / TICKS_PER_SECOND,
            rows=rows[index],
        )
        for index, (group, target) in enumerate(pairs.tolist())
    ]
    return sorted(tasks, key=lambda task: (task.ends, task.group))


def leg_of(world: World, commander: SmallBattlePlanner | LargeBattlePlanner, unit: int) -> Leg | None:
    """A unit's way to its next building, where its order covers only the first part. None if the order is all of it."""
    if isinstance(commander, SmallBattlePlanner) and 0 <= commander.clusters.band[unit] < commander.planned_bands:
        table = commander.timetable
        site = world.site
        band = commander.clusters.band[unit]
        targets = table.target[band, : table.length[band]]
        ends = table.ends[band]
        standing = site.graph.hp[targets] > 0
        buildings = np.flatnonzero(standing & (site.building_at[targets] != NONE))
        if len(buildings):
            last = buildings[0]
            return Leg(
                targets[:last],
                int(targets[last]),
                float(ends[last] - world.tick) / TICKS_PER_SECOND,
                commander.threat_map.graph.cost,
            )
    return None
