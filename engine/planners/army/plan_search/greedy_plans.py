"""Greedy plans for the search to start from.

The army is split into squads. Whichever squad is free first takes the nearest building that no other has taken.
"""

import math

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.planners.army.plan_search.breach_hints import append_leg, hint_index, reach_class_of
from engine.planners.army.plan_search.plan import MAX_UNITS
from engine.planners.army.plan_search.plan_editing import Draft, begin_edit
from engine.planners.army.plan_search.random_choices import half_cells_between
from engine.planners.budget import is_planned_attacker
from engine.sim.combat.damage import can_attack, can_break_walls
from engine.sim.combat.defence_rules import is_shooting
from engine.sim.site import stands
from engine.sim.unit_table import follows_planner
from engine.sim.world import World

_SQUAD_RADIUS_HALF_CELLS = 24


class GreedySquads(Bundle):
    leader: Ints
    """By unit: the first unit of its squad."""
    cell: Ints
    free_at_seconds: Floats
    """By leader: where the squad is after its buildings so far, and roughly when. The time is inf once it is done."""
    dps: Floats
    """By leader: the whole squad's damage."""
    squads_sent: Ints
    """By building."""


def new_greedy_squads(buildings: int) -> GreedySquads:
    return GreedySquads.zeros(MAX_UNITS, squads_sent=ints(buildings))


@helper
def _form_squads(world: World, squads: GreedySquads, max_members: int, same_type: bool) -> None:
    troops = world.troops
    squads.leader[:] = NONE
    for leader in range(troops.count):
        squads.free_at_seconds[leader] = math.inf
        if squads.leader[leader] != NONE or not is_planned_attacker(troops, leader):
            continue
        squads.cell[leader] = troops.to[leader]
        squads.free_at_seconds[leader] = 0.0
        squads.dps[leader] = 0.0
        members = 0
        for unit in range(troops.count):
            near = half_cells_between(world, troops.to[unit], troops.to[leader]) <= _SQUAD_RADIUS_HALF_CELLS
            only_breaks_walls = can_break_walls(troops, unit) and not can_attack(troops, unit)
            alike = not same_type or troops.type[unit] == troops.type[leader] or only_breaks_walls
            available = squads.leader[unit] == NONE and follows_planner(troops, unit)
            if near and alike and available and members < max_members and (unit >= leader or only_breaks_walls):
                squads.leader[unit] = leader
                squads.dps[leader] += troops.dps[unit]
                members += not only_breaks_walls


@helper
def _nearest_building(
    world: World, draft: Draft, squads: GreedySquads, leader: int, allow_taken: bool, defences_only: bool
) -> int:
    """The index of the nearest required building, or the nearest defence, that a squad has a route to, or NONE."""
    cell = squads.cell[leader]
    reach_class = reach_class_of(world, draft.hints, leader)
    buildings = world.site.buildings.cell
    nearest = NONE
    nearest_distance = 0
    for index in range(len(buildings)):
        if squads.squads_sent[index] > 0 and not allow_taken:
            continue
        is_eligible = is_shooting(world.site, index) if defences_only else world.site.buildings.required[index]
        if not stands(world.site, buildings[index]) or not is_eligible:
            continue
        has_route = draft.hints.next_obstacle[hint_index(world, reach_class, buildings[index], 0), cell] != NONE
        distance = half_cells_between(world, cell, buildings[index])
        if has_route and (nearest == NONE or distance < nearest_distance):
            nearest = index
            nearest_distance = distance
    return nearest


@inlined
def _choose_building(world: World, draft: Draft, squads: GreedySquads, leader: int, defences_first: bool) -> int:
    """The index of a squad's next building, or NONE. A squad that would have nothing to do helps another."""
    index = _nearest_building(world, draft, squads, leader, False, defences_first)
    if index == NONE and defences_first:
        index = _nearest_building(world, draft, squads, leader, False, False)
    if index == NONE and draft.plan.length[leader] == 0:
        index = _nearest_building(world, draft, squads, leader, True, False)
    return index


@inlined
def _send_squad(world: World, draft: Draft, squads: GreedySquads, leader: int, building: int) -> None:
    troops = world.troops
    plan = draft.plan
    for unit in range(troops.count):
        if squads.leader[unit] == leader:
            length = plan.length[unit]
            if not append_leg(world, draft.hints, plan, unit, building, 0):
                plan.length[unit] = length
    walk_seconds = half_cells_between(world, squads.cell[leader], building) / 2 / troops.speed[leader]
    attack_seconds = world.site.graph.hp[building] / squads.dps[leader]
    squads.free_at_seconds[leader] += walk_seconds + attack_seconds
    squads.cell[leader] = building


@helper
def draft_greedy_plan(
    world: World, draft: Draft, squads: GreedySquads, max_members: int, same_type: bool, defences_first: bool
) -> None:
    """Replace the draft by a greedy plan. With `same_type`, no squad mixes unit types."""
    troops = world.troops
    plan = draft.plan
    _form_squads(world, squads, max_members, same_type)
    squads.squads_sent[:] = 0
    for unit in range(troops.count):
        begin_edit(draft, unit)
        plan.length[unit] = 0
        plan.sets_out_tick[unit] = 0
    while True:
        leader = 0
        for other in range(troops.count):
            if squads.free_at_seconds[other] < squads.free_at_seconds[leader]:
                leader = other
        if squads.free_at_seconds[leader] == math.inf:
            return
        index = _choose_building(world, draft, squads, leader, defences_first)
        if index != NONE:
            _send_squad(world, draft, squads, leader, world.site.buildings.cell[index])
            squads.squads_sent[index] += 1
            draft.work += troops.count + len(squads.squads_sent)
        if index == NONE or plan.length[leader] == 0:
            squads.free_at_seconds[leader] = math.inf
