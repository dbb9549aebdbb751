"""The rollout: when each stage of a candidate falls, from arrival times alone.

It counts in ticks from now, as the battle does: a unit that arrives during tick t hits from tick t + 1.
"""

import math

import numpy as np

from engine.grid.graph import step_length
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.budget import PlanningContext, spend
from engine.planners.evaluation.candidates import Candidates, new_candidates, span_of
from engine.planners.evaluation.party import Party, new_party
from engine.planners.evaluation.route_joining import ENGAGED, RouteJoining, find_joins, new_route_joining
from engine.planners.scratch_map import ScratchMap, new_scratch_map, refresh_scratch_map, set_removed
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.combat.damage import HP_EPSILON, destroyed_at
from engine.sim.combat.positions import list_positions, short_walk
from engine.sim.world import World

_NOTED_POSITIONS = 4096


class EvaluationScratch(Bundle):
    """All the scratch that weighing candidates takes."""

    party: Party
    candidates: Candidates
    joining: RouteJoining
    arrives: Floats
    """By member, for the stage in hand: when it comes to the stand; inf if it takes no part."""
    begins: Floats
    """The tick after which it hits; inf if it gets no position."""
    post: Ints
    map: ScratchMap
    noted_stage: Ints
    noted_post: Ints
    noted: int = 0
    """The positions that the last rollout handed out, for explanations."""


def new_evaluation_scratch(world: World, candidates: int) -> EvaluationScratch:
    units = len(world.troops.x)
    return EvaluationScratch(
        party=new_party(world),
        candidates=new_candidates(world, candidates),
        joining=new_route_joining(world),
        arrives=np.zeros(units),
        begins=np.zeros(units),
        post=ints(units),
        map=new_scratch_map(world.site),
        noted_stage=ints(_NOTED_POSITIONS),
        noted_post=ints(_NOTED_POSITIONS),
    )


@inlined
def _ticks(world: World, unit: int, walk: float) -> float:
    return walk * TICKS_PER_SECOND / world.troops.speed[unit]


@inlined
def _whole(ticks: float) -> float:
    return np.ceil(ticks - 1e-7)


@inlined
def _holds_post(scratch: EvaluationScratch, member: int, stage: int) -> bool:
    return scratch.joining.start[member] == ENGAGED and scratch.joining.stage[member] == stage


@inlined
def _note(scratch: EvaluationScratch, stage: int, post: int) -> None:
    if scratch.noted < _NOTED_POSITIONS:
        scratch.noted_stage[scratch.noted] = stage
        scratch.noted_post[scratch.noted] = post
        scratch.noted += 1


@helper
def _place_stacked(world: World, scratch: EvaluationScratch, stage: int, stand: int) -> None:
    for member in range(scratch.party.count):
        held = _holds_post(scratch, member, stage)
        scratch.begins[member] = _whole(scratch.arrives[member])
        scratch.post[member] = world.troops.post[scratch.party.members[member]] if held else stand
    _note(scratch, stage, stand)


@inlined
def _first_without_post(scratch: EvaluationScratch) -> int:
    first = NONE
    soonest = math.inf
    for member in range(scratch.party.count):
        if scratch.post[member] == NONE and _whole(scratch.arrives[member]) < soonest:
            first = member
            soonest = _whole(scratch.arrives[member])
    return first


@helper
def _place_singly(world: World, context: PlanningContext, scratch: EvaluationScratch, stage: int, stand: int) -> None:
    """Those who hold a position keep it. The rest go to the first arrivals, nearest first."""
    party = scratch.party
    near = context.position_search
    target = scratch.joining.target[stage]
    for member in range(party.count):
        held = _holds_post(scratch, member, stage)
        scratch.begins[member] = _whole(scratch.arrives[member]) if held else math.inf
        scratch.post[member] = world.troops.post[party.members[member]] if held else NONE
        if held:
            _note(scratch, stage, scratch.post[member])
    for entry in near.positions[: list_positions(near, scratch.map.site, target, stand)]:
        holder = world.holder[near.cell[entry]]
        if holder != NONE and world.troops.engaged[holder] == target:
            continue
        member = _first_without_post(scratch)
        if member == NONE:
            break
        aside = _whole(_ticks(world, party.members[member], near.walk[entry]))
        scratch.begins[member] = _whole(scratch.arrives[member]) + aside
        scratch.post[member] = near.cell[entry]
        _note(scratch, stage, near.cell[entry])
        spend(context, party.count // 8)
    spend(context, 2 * near.count)


@helper
def _fall_tick(world: World, scratch: EvaluationScratch, hp: float) -> float:
    """When the damage adds up to `hp`. Each pass leaves out those who come too late for the last pass's answer."""
    party = scratch.party
    falls = math.inf
    while True:
        rate = 0.0
        head_start = 0.0
        for member in range(party.count):
            if scratch.begins[member] < falls:
                dps = world.troops.dps[party.members[member]]
                rate = rate + dps
                head_start = head_start + dps * scratch.begins[member]
        sooner = (
            destroyed_at(max(hp - HP_EPSILON, HP_EPSILON) * TICKS_PER_SECOND, rate, head_start)
            if rate > 0
            else math.inf
        )
        if not sooner < falls:
            return np.ceil(falls)
        falls = sooner


@helper
def _move_on(
    world: World, context: PlanningContext, scratch: EvaluationScratch, stage: int, stand: int, falls: float
) -> None:
    """Turn arrivals at a wall, which is gone by now, into arrivals at the next stand."""
    graph = world.site.graph
    joining = scratch.joining
    wall = scratch.joining.target[stage]
    step = step_length(graph, stand, wall) * graph.cost[wall]
    beyond = joining.rest[stage] - joining.rest[stage + 1] - step
    for member in range(scratch.party.count):
        unit = scratch.party.members[member]
        post = scratch.post[member]
        leaves = scratch.arrives[member]
        back = step
        if leaves == math.inf:
            continue
        moved_aside = post != NONE and post != stand and (_whole(leaves) < falls or _holds_post(scratch, member, stage))
        leaves = max(leaves, falls)
        if moved_aside:
            leaves = max(falls, min(scratch.begins[member], falls + _ticks(world, unit, 1.0)))
            back = min(short_walk(context.position_search, scratch.map.site, wall, post, wall), step + 8)
        scratch.arrives[member] = leaves + _ticks(world, unit, back + beyond)


@helper
def roll_out(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> float:
    """The seconds until a candidate's target falls. Walls are taken off the scratch map as they fall."""
    party = scratch.party
    joining = scratch.joining
    graph = world.site.graph
    route = scratch.candidates.cells[span_of(scratch.candidates, candidate)]
    refresh_scratch_map(scratch.map, world.site)
    find_joins(world, context, party, scratch.candidates, candidate, joining)
    scratch.arrives[: party.count] = math.inf
    scratch.noted = 0
    falls = math.inf
    for stage in range(joining.stages):
        stand = route[joining.place[stage]]
        target = joining.target[stage]
        for member in range(party.count):
            if joining.stage[member] == stage:
                scratch.arrives[member] = _ticks(world, party.members[member], joining.walk[member])
        if world.stacking:
            _place_stacked(world, scratch, stage, stand)
        else:
            _place_singly(world, context, scratch, stage, stand)
        falls = _fall_tick(world, scratch, graph.hp[target])
        if stage + 1 < joining.stages:
            set_removed(scratch.map, target, True)
            _move_on(world, context, scratch, stage, stand, falls)
        spend(context, 16 + party.count)
    for stage in range(joining.stages - 1):
        set_removed(scratch.map, joining.target[stage], False)
    scratch.candidates.seconds[candidate] = falls / TICKS_PER_SECOND
    return falls / TICKS_PER_SECOND
