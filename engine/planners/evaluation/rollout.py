"""The rollout estimates how long a candidate takes, from the members' arrival times and without running the battle.

It goes through the route's stages in order: the members arrive, get attack positions, destroy the wall and walk on.
Times are in ticks from now, and are rounded as in the battle, where a unit that arrives in tick t first hits in t + 1.
"""

import math

import numpy as np

from engine.grid.graph import step_length
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.planners.evaluation.candidates import Candidates, new_candidates, route_span
from engine.planners.evaluation.party import Party, new_party
from engine.planners.evaluation.route_joining import (
    IN_POSITION,
    RouteJoining,
    begin_joins,
    find_joins,
    new_route_joining,
)
from engine.planners.scratch_map import ScratchMap, copy_round_target, new_scratch_map, set_removed
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import HP_EPSILON, destroyed_at, dps_against
from engine.sim.combat.position_sharing import list_positions, search_margin, short_walk
from engine.sim.site import stands
from engine.sim.snapshot import Saved, save_bundle
from engine.sim.world import World

_MAX_RECORDED_POSITIONS = 4096
_ROUNDING_TICKS = 1e-7
_MAX_WALK_BACK_CELLS = 8
"""A member that stepped aside to attack a wall is taken to need at most this much more to reach the gap."""


class EvaluationScratch(Bundle):
    """The working memory for finding candidates and rolling them out."""

    party: Party
    candidates: Candidates
    joining: RouteJoining
    scratch_map: ScratchMap

    # By member, for the current stage.
    arrives_at: Floats
    """When it reaches the stage's attack cell, or inf if it takes no part."""
    starts_at: Floats
    """The tick after which it hits, or inf if it gets no position."""
    position: Ints

    recorded_stage: Ints
    recorded_position: Ints
    """Every position that the last rollout handed out, and its stage. Explanations show them."""
    recorded_count: int = 0
    stages_done: int = 0
    """How far the rollout has got."""

    transient = ("scratch_map",)


def new_evaluation_scratch(world: World, max_candidates: int) -> EvaluationScratch:
    return EvaluationScratch.zeros(
        len(world.troops.x),
        party=new_party(world),
        candidates=new_candidates(world, max_candidates),
        joining=new_route_joining(world),
        scratch_map=new_scratch_map(world.site),
        recorded_stage=ints(_MAX_RECORDED_POSITIONS),
        recorded_position=ints(_MAX_RECORDED_POSITIONS),
    )


def save_evaluation(scratch: EvaluationScratch) -> Saved:
    """A copy of a decision that is under way, without the room that its routes do not use."""
    candidates = scratch.candidates
    joining = scratch.joining
    by_stage = ("route_index", "target", "remaining_walk")
    saved = save_bundle(scratch, skip=("candidates", "joining"))
    saved["candidates"] = save_bundle(candidates, skip=("cells",))
    saved["candidates"]["cells"] = candidates.cells[: candidates.offsets[candidates.count]].copy()
    saved["joining"] = save_bundle(joining, skip=by_stage)
    for name in by_stage:
        saved["joining"][name] = getattr(joining, name)[: joining.stage_count].copy()
    return saved


@inlined
def _ticks_to_walk(world: World, unit: int, cells: float) -> float:
    return cells * TICKS_PER_SECOND / world.troops.speed[unit]


@inlined
def _round_up(ticks: float) -> float:
    return np.ceil(ticks - _ROUNDING_TICKS)


@inlined
def _is_in_position(world: World, scratch: EvaluationScratch, member: int, stage: int) -> bool:
    """Whether a member has a position at this stage in the battle already, and has not left it since it was joined."""
    joining = scratch.joining
    is_engaged = world.troops.engaged[scratch.party.members[member]] == joining.target[stage]
    return joining.start[member] == IN_POSITION and joining.stage[member] == stage and is_engaged


@inlined
def _record_position(scratch: EvaluationScratch, stage: int, position: int) -> None:
    if scratch.recorded_count < _MAX_RECORDED_POSITIONS:
        scratch.recorded_stage[scratch.recorded_count] = stage
        scratch.recorded_position[scratch.recorded_count] = position
        scratch.recorded_count += 1


@helper
def _assign_stacked_positions(world: World, scratch: EvaluationScratch, stage: int, attack_cell: int) -> None:
    """With stacking on, all the members attack from the same cell, except those that have a position already."""
    for member in range(scratch.party.count):
        unit = scratch.party.members[member]
        scratch.starts_at[member] = _round_up(scratch.arrives_at[member])
        scratch.position[member] = (
            world.troops.post[unit] if _is_in_position(world, scratch, member, stage) else attack_cell
        )
    _record_position(scratch, stage, attack_cell)


@inlined
def _first_without_position(scratch: EvaluationScratch) -> int:
    first = NONE
    earliest = math.inf
    for member in range(scratch.party.count):
        if scratch.position[member] == NONE and _round_up(scratch.arrives_at[member]) < earliest:
            first = member
            earliest = _round_up(scratch.arrives_at[member])
    return first


@helper
def _assign_separate_positions(
    world: World, context: PlanningContext, scratch: EvaluationScratch, stage: int, attack_cell: int
) -> None:
    """With stacking off, members keep the positions that they hold. The nearest free ones go to the first to arrive."""
    party = scratch.party
    search = context.position_search
    target = scratch.joining.target[stage]
    for member in range(party.count):
        if _is_in_position(world, scratch, member, stage):
            scratch.starts_at[member] = _round_up(scratch.arrives_at[member])
            scratch.position[member] = world.troops.post[party.members[member]]
            _record_position(scratch, stage, scratch.position[member])
        else:
            scratch.starts_at[member] = math.inf
            scratch.position[member] = NONE
    position_count = list_positions(search, scratch.scratch_map.site, target, attack_cell, party.range_cells)
    for entry in search.positions[:position_count]:
        position = search.cell[entry]
        holder = world.holder[position]
        if holder != NONE and world.troops.engaged[holder] == target:
            continue
        member = _first_without_position(scratch)
        if member == NONE:
            break
        sidestep_ticks = _round_up(_ticks_to_walk(world, party.members[member], search.walk[entry]))
        scratch.starts_at[member] = _round_up(scratch.arrives_at[member]) + sidestep_ticks
        scratch.position[member] = position
        _record_position(scratch, stage, position)
        spend(context, party.count // 8)
    spend(context, 2 * search.count)


@helper
def _fall_tick(world: World, scratch: EvaluationScratch, target: int) -> float:
    """The tick in which the members' damage brings a target down, or inf if none attacks.

    The formula is right only for members that start before the fall. So each pass leaves out those that would be too
    late for the last pass's answer, until the answer stops improving.
    """
    party = scratch.party
    # Damage is summed by the second and times are in ticks, so the hit points are scaled to match.
    scaled_hp = max(world.site.graph.hp[target] - HP_EPSILON, HP_EPSILON) * TICKS_PER_SECOND
    falls_at = math.inf
    while True:
        total_dps = 0.0
        weighted_starts = 0.0
        for member in range(party.count):
            if scratch.starts_at[member] < falls_at:
                dps = dps_against(world.site, world.troops, party.members[member], target)
                total_dps += dps
                weighted_starts += dps * scratch.starts_at[member]
        estimate = destroyed_at(scaled_hp, total_dps, weighted_starts) if total_dps > 0 else math.inf
        if not estimate < falls_at:
            return np.ceil(falls_at)
        falls_at = estimate


@helper
def _walk_to_next_stage(
    world: World, context: PlanningContext, scratch: EvaluationScratch, stage: int, attack_cell: int, falls_at: float
) -> None:
    """Turn the members' arrivals at a wall, which falls at `falls_at`, into their arrivals at the next stage."""
    graph = world.site.graph
    joining = scratch.joining
    wall = joining.target[stage]
    step_into_gap = step_length(graph, attack_cell, wall) * graph.cost[wall]
    walk_beyond_gap = joining.remaining_walk[stage] - joining.remaining_walk[stage + 1] - step_into_gap
    for member in range(scratch.party.count):
        arrives_at = scratch.arrives_at[member]
        if arrives_at == math.inf:
            continue
        unit = scratch.party.members[member]
        position = scratch.position[member]
        came_in_time = _round_up(arrives_at) < falls_at or _is_in_position(world, scratch, member, stage)
        if came_in_time and position != NONE and position != attack_cell:
            # It stepped aside to a position of its own. If it is still on its way there, it first finishes a step.
            step_ends_at = min(scratch.starts_at[member], falls_at + _ticks_to_walk(world, unit, 1.0))
            leaves_at = max(falls_at, step_ends_at)
            site = scratch.scratch_map.site
            walk_back = short_walk(context.position_search, site, wall, position, wall, scratch.party.range_cells)
            walk_to_gap = min(walk_back, step_into_gap + _MAX_WALK_BACK_CELLS)
        else:
            leaves_at = max(arrives_at, falls_at)
            walk_to_gap = step_into_gap
        scratch.arrives_at[member] = leaves_at + _ticks_to_walk(world, unit, walk_to_gap + walk_beyond_gap)


@inlined
def _remove_wall(world: World, scratch: EvaluationScratch, stage: int) -> None:
    wall = scratch.joining.target[stage]
    if world.site.graph.access[wall] == BREAKABLE:  # The map may have changed since the stages were found.
        set_removed(scratch.scratch_map, wall, True)


@helper
def _copy_map_round_stages(world: World, scratch: EvaluationScratch) -> None:
    """Copy as much of the map as the searches for positions read, without the walls of the stages that are done."""
    for target in scratch.joining.target[: scratch.joining.stage_count]:
        copy_round_target(scratch.scratch_map, world.site, target, search_margin(scratch.party.range_cells) + 1)
    for stage in range(scratch.stages_done):
        _remove_wall(world, scratch, stage)


@helper
def begin_rollout(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> None:
    begin_joins(world, context, scratch.candidates, candidate, scratch.joining)
    scratch.arrives_at[: scratch.party.count] = math.inf
    scratch.recorded_count = 0
    scratch.stages_done = 0


@helper
def continue_rollout(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> bool:
    """Go on until the estimate is in `candidates.seconds`. Returns False if the budget ran out first."""
    party = scratch.party
    joining = scratch.joining
    route = scratch.candidates.cells[route_span(scratch.candidates, candidate)]
    if not stands(world.site, scratch.candidates.target[candidate]):
        scratch.candidates.seconds[candidate] = math.inf
        return True
    if not find_joins(world, context, party, scratch.candidates, candidate, joining):
        return False
    _copy_map_round_stages(world, scratch)
    while True:
        stage = scratch.stages_done
        attack_cell = route[joining.route_index[stage]]
        for member in range(party.count):
            if joining.stage[member] == stage:
                scratch.arrives_at[member] = _ticks_to_walk(world, party.members[member], joining.walk[member])
        if world.stacking:
            _assign_stacked_positions(world, scratch, stage, attack_cell)
        else:
            _assign_separate_positions(world, context, scratch, stage, attack_cell)
        falls_at = _fall_tick(world, scratch, joining.target[stage])
        spend(context, 16 + party.count)
        if stage + 1 == joining.stage_count:
            scratch.candidates.seconds[candidate] = falls_at / TICKS_PER_SECOND
            return True
        _remove_wall(world, scratch, stage)
        _walk_to_next_stage(world, context, scratch, stage, attack_cell, falls_at)
        scratch.stages_done += 1
        if not has_budget(context):
            return False


@helper
def roll_out(world: World, context: PlanningContext, scratch: EvaluationScratch, candidate: int) -> float:
    """Estimate the seconds until a candidate's target falls, in one go. The context's budget must be unlimited."""
    begin_rollout(world, context, scratch, candidate)
    continue_rollout(world, context, scratch, candidate)
    return float(scratch.candidates.seconds[candidate])
