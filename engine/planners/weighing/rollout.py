"""The rollout: when each stage of a candidate falls, from arrival times alone.

It counts in ticks from now, as the battle does: a unit that arrives during tick t hits from tick t + 1.
"""

import math

import numpy as np

from engine.grid.graph import set_cell, step_length
from engine.grid.kinds import BREAKABLE, PASSABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.desk import Desk, spend
from engine.planners.weighing.muster import ENGAGED, Muster, muster_for, new_muster
from engine.planners.weighing.party import Party, new_party
from engine.planners.weighing.slate import Slate, new_slate, span_of
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.positions import list_positions, short_walk
from engine.sim.systems.damage import CRUMBS
from engine.sim.world import World

_NOTED_POSITIONS = 4096


class Scales(Bundle):
    """All the scratch that weighing candidates takes."""

    party: Party
    slate: Slate
    muster: Muster
    arrives: Floats
    """By member, for the stage in hand: when it comes to the stand; inf if it takes no part."""
    begins: Floats
    """The tick after which it hits; inf if it gets no position."""
    post: Ints
    wall_hp: Floats
    """By stage: what the wall had before the rollout took it away."""
    noted_stage: Ints
    noted_post: Ints
    noted: int = 0
    """The positions that the last rollout handed out, for explanations."""


def new_scales(world: World, candidates: int) -> Scales:
    units = len(world.troops.x)
    return Scales(
        party=new_party(world),
        slate=new_slate(world, candidates),
        muster=new_muster(world),
        arrives=np.zeros(units),
        begins=np.zeros(units),
        post=ints(units),
        wall_hp=np.zeros(len(world.site.kind)),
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
def _holds_post(scales: Scales, member: int, stage: int) -> bool:
    return scales.muster.start[member] == ENGAGED and scales.muster.stage[member] == stage


@inlined
def _note(scales: Scales, stage: int, post: int) -> None:
    if scales.noted < _NOTED_POSITIONS:
        scales.noted_stage[scales.noted], scales.noted_post[scales.noted] = stage, post
        scales.noted += 1


@helper
def _place_stacked(world: World, scales: Scales, stage: int, stand: int) -> None:
    for member in range(scales.party.count):
        held = _holds_post(scales, member, stage)
        scales.begins[member] = _whole(scales.arrives[member])
        scales.post[member] = world.troops.post[scales.party.members[member]] if held else stand
    _note(scales, stage, stand)


@inlined
def _first_without_post(scales: Scales) -> int:
    first, soonest = NONE, math.inf
    for member in range(scales.party.count):
        if scales.post[member] == NONE and _whole(scales.arrives[member]) < soonest:
            first, soonest = member, _whole(scales.arrives[member])
    return first


@helper
def _place_singly(world: World, desk: Desk, scales: Scales, stage: int, stand: int) -> None:
    """Those who hold a position keep it. The rest go to the first arrivals, nearest first."""
    party, near, target = scales.party, world.vicinity, scales.muster.target[stage]
    for member in range(party.count):
        held = _holds_post(scales, member, stage)
        scales.begins[member] = _whole(scales.arrives[member]) if held else math.inf
        scales.post[member] = world.troops.post[party.members[member]] if held else NONE
        if held:
            _note(scales, stage, scales.post[member])
    for entry in near.positions[: list_positions(near, world.site, target, stand)]:
        holder = world.holder[near.cell[entry]]
        if holder != NONE and world.troops.engaged[holder] == target:
            continue
        member = _first_without_post(scales)
        if member == NONE:
            break
        aside = _whole(_ticks(world, party.members[member], near.walk[entry]))
        scales.begins[member], scales.post[member] = _whole(scales.arrives[member]) + aside, near.cell[entry]
        _note(scales, stage, near.cell[entry])
        spend(desk, party.count // 8)
    spend(desk, 2 * near.count)


@helper
def _fall_tick(world: World, scales: Scales, hp: float) -> float:
    """When the damage adds up to `hp`. Each pass leaves out those who come too late for the last pass's answer."""
    party, falls = scales.party, math.inf
    while True:
        rate, head_start = 0.0, 0.0
        for member in range(party.count):
            if scales.begins[member] < falls:
                dps = world.troops.dps[party.members[member]]
                rate, head_start = rate + dps, head_start + dps * scales.begins[member]
        sooner = (max(hp - CRUMBS, CRUMBS) * TICKS_PER_SECOND + head_start) / rate if rate > 0 else math.inf
        if not sooner < falls:
            return np.ceil(falls)
        falls = sooner


@helper
def _move_on(world: World, scales: Scales, stage: int, stand: int, falls: float) -> None:
    """Turn arrivals at a wall, which is gone by now, into arrivals at the next stand."""
    graph, muster, wall = world.site.graph, scales.muster, scales.muster.target[stage]
    step = step_length(graph, stand, wall) * graph.cost[wall]
    beyond = muster.rest[stage] - muster.rest[stage + 1] - step
    for member in range(scales.party.count):
        unit, post, leaves, back = scales.party.members[member], scales.post[member], scales.arrives[member], step
        if leaves == math.inf:
            continue
        moved_aside = post != NONE and post != stand and (_whole(leaves) < falls or _holds_post(scales, member, stage))
        leaves = max(leaves, falls)
        if moved_aside:
            leaves = max(falls, min(scales.begins[member], falls + _ticks(world, unit, 1.0)))
            back = min(short_walk(world.vicinity, world.site, wall, post, wall), step + 8)
        scales.arrives[member] = leaves + _ticks(world, unit, back + beyond)


@helper
def roll_out(world: World, desk: Desk, scales: Scales, candidate: int) -> float:
    """The seconds until a candidate's target falls. Walls are taken off the map as they fall, and then put back."""
    party, muster, graph, route = (
        scales.party,
        scales.muster,
        world.site.graph,
        scales.slate.cells[span_of(scales.slate, candidate)],
    )
    muster_for(world, desk, party, scales.slate, candidate, muster)
    scales.arrives[: party.count] = math.inf
    scales.noted, falls = 0, math.inf
    for stage in range(muster.stages):
        stand, target = route[muster.place[stage]], muster.target[stage]
        for member in range(party.count):
            if muster.stage[member] == stage:
                scales.arrives[member] = _ticks(world, party.members[member], muster.walk[member])
        if world.stacking:
            _place_stacked(world, scales, stage, stand)
        else:
            _place_singly(world, desk, scales, stage, stand)
        falls, scales.wall_hp[stage] = _fall_tick(world, scales, graph.hp[target]), graph.hp[target]
        if stage + 1 < muster.stages:
            set_cell(graph, target, PASSABLE, graph.cost[target], 0.0)
            _move_on(world, scales, stage, stand, falls)
        spend(desk, 16 + party.count)
    for stage in range(muster.stages - 1):
        set_cell(graph, muster.target[stage], BREAKABLE, graph.cost[muster.target[stage]], scales.wall_hp[stage])
    scales.slate.seconds[candidate] = falls / TICKS_PER_SECOND
    return falls / TICKS_PER_SECOND
