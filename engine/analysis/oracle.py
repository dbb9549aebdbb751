"""Checks `squad`'s estimates and its choice, by playing every candidate in the real simulation."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from engine.kernels import kernel
from engine.nav.search.dijkstra import UNLIMITED
from engine.planners.budget import PlanningContext, new_context
from engine.planners.evaluation.candidates import begin_candidates, find_candidates
from engine.planners.evaluation.orders import order_members
from engine.planners.evaluation.party import update_party_stats
from engine.planners.evaluation.rollout import EvaluationScratch, new_evaluation_scratch, roll_out
from engine.planners.evaluation.route_joining import begin_joins
from engine.scenario import editing
from engine.scenario.generators import skirmish
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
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
    """For each candidate: its estimate before any unit moves, and the seconds it really takes with no replanning."""
    world = new_world(scenario)
    context = new_context(world, UNLIMITED)
    scratch = new_evaluation_scratch(world, scenario.settings.max_candidates)
    begin_tick(world)
    _estimate_candidates(world, context, scratch)
    estimates = scratch.candidates.seconds[: scratch.candidates.count].tolist()
    start = save_world(world)
    times = []
    for candidate, estimate in enumerate(estimates):
        load_world(world, start)
        make_room(world.routes, world.troops.node, world.troops.count, 2 * len(world.holder))
        _order_party(world, context, scratch, candidate)
        times.append((estimate, _seconds_to_fall(world, int(scratch.candidates.target[candidate]))))
    return times


def consult(seeds: Iterable[int], stacking: bool) -> Verdict:
    """Try every candidate on the skirmish of each seed."""
    pick_ratios = []
    errors = []
    for seed in seeds:
        times = try_candidates(editing.set_stacking(skirmish(seed), stacking))
        _, picked_seconds = min(times, key=lambda pair: pair[0])
        best_seconds = min(real for _, real in times)
        pick_ratios.append(picked_seconds / best_seconds)
        errors += [abs(estimate / real - 1) for estimate, real in times]
    return Verdict(
        maps=len(pick_ratios),
        within_5_percent=sum(ratio <= 1.05 for ratio in pick_ratios),
        worst_pick=max(pick_ratios),
        mean_error=statistics.fmean(errors),
    )


def _seconds_to_fall(world: World, target: int) -> float:
    """Play on from the middle of a tick, with no planner, until a target falls."""
    finish_tick(world, False)
    while stands(world.site, target):
        if world.outcome != RUNNING:
            return math.inf
        begin_tick(world)
        finish_tick(world, False)
    return world.tick / TICKS_PER_SECOND


@kernel
def _estimate_candidates(world: World, context: PlanningContext, scratch: EvaluationScratch) -> None:
    party = scratch.party
    party.count = world.troops.count
    for unit in range(party.count):
        party.members[unit] = unit
    update_party_stats(world, party)
    begin_candidates(context, scratch.candidates)
    find_candidates(world, context, party, scratch.candidates, len(scratch.candidates.target))
    for candidate in range(scratch.candidates.count):
        roll_out(world, context, scratch, candidate)


@kernel
def _order_party(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> None:
    begin_joins(world, context, scratch.candidates, candidate, scratch.joining)
    order_members(world, context, scratch, candidate)
