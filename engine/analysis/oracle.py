"""The oracle: does `squad` pick the candidate that really is quickest, and are its estimates right?"""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from engine.kernels import kernel
from engine.planners.desk import Desk, new_desk
from engine.planners.weighing.adopt import adopt
from engine.planners.weighing.party import assess
from engine.planners.weighing.rollout import Scales, new_scales, roll_out
from engine.planners.weighing.slate import propose_candidates
from engine.scenario import editing
from engine.scenario.generators import skirmish
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.sim.routes import make_room
from engine.sim.site import stands
from engine.sim.snapshot import load_world, save_world
from engine.sim.tick import begin_tick, finish_tick
from engine.sim.world import RUNNING, World, new_world


@dataclass(frozen=True)
class Verdict:
    maps: int
    within_5_percent: int
    """The maps on which the pick really took at most 5% longer than the best candidate."""
    worst_pick: float
    """The pick's real time over the best candidate's, on the worst map."""
    mean_error: float
    """The mean of |estimate - real| / real over all candidates."""


def try_candidates(scenario: Scenario) -> list[tuple[float, float]]:
    """Each candidate's estimate before any unit moves, and its real seconds when forced with no replanning."""
    world = new_world(scenario)
    desk, scales = new_desk(world), new_scales(world, scenario.settings.max_candidates)
    begin_tick(world)
    _score(world, desk, scales)
    estimates, start, times = scales.slate.seconds[: scales.slate.count].tolist(), save_world(world), []
    for candidate, estimate in enumerate(estimates):
        load_world(world, start)
        make_room(world.routes, world.troops.node, world.troops.landed, 2 * len(world.holder))
        _adopt(world, desk, scales, candidate)
        times.append((estimate, _seconds_to_fall(world, int(scales.slate.target[candidate]))))
    return times


def consult(seeds: Iterable[int], stacking: bool) -> Verdict:
    """Try every candidate on the skirmish of each seed."""
    picks, errors = [], []
    for seed in seeds:
        times = try_candidates(editing.set_stacking(skirmish(seed), stacking))
        picks.append(min(times, key=lambda pair: pair[0])[1] / min(real for _, real in times))
        errors += [abs(estimate / real - 1) for estimate, real in times]
    return Verdict(len(picks), sum(pick <= 1.05 for pick in picks), max(picks), statistics.fmean(errors))


def _seconds_to_fall(world: World, target: int) -> float:
    finish_tick(world, False)
    while stands(world.site, target):
        if world.outcome != RUNNING:
            return math.inf
        begin_tick(world)
        finish_tick(world, False)
    return world.tick / TICKS_PER_SECOND


@kernel
def _score(world: World, desk: Desk, scales: Scales) -> None:
    party = scales.party
    party.count = world.troops.landed
    for unit in range(party.count):
        party.members[unit] = unit
    assess(world, party)
    propose_candidates(world, desk, party, scales.slate, len(scales.slate.target))
    for candidate in range(scales.slate.count):
        roll_out(world, desk, scales, candidate)


_adopt = kernel(adopt)
