"""The moves of the search. Each changes the draft at random, round one visit of one unit."""

from engine.kernels import NONE, helper
from engine.kernels.random import below, uniform
from engine.planners.army.small_battles.breach_hints import VARIANTS
from engine.planners.army.small_battles.plan import find_visit, insert_visit, is_building, remove_visit
from engine.planners.army.small_battles.plan_editing import (
    Draft,
    place_in_tour,
    put_in_tour,
    read_tour,
    take_from_tour,
    touch,
    write_tour,
)
from engine.planners.army.small_battles.random_choices import (
    chance,
    pick_building,
    pick_crew,
    pick_planned_wall,
    pick_unit,
    pick_wall_near,
)
from engine.sim.combat.reach import attack_cell, attack_cell_count
from engine.sim.world import World

_DROP, _BEFORE, _AFTER, _INSTEAD, _REVERSE, _CUT = range(6)


@helper
def _edit_tour(draft: Draft, edit: int, building: int, other: int) -> None:
    """Change the tour in hand round one of its buildings."""
    if edit == _REVERSE:
        place = place_in_tour(draft, building)
        other_place = place_in_tour(draft, other)
        low = min(place, other_place)
        high = max(place, other_place)
        while 0 <= low < high:
            draft.tour[low], draft.tour[high] = draft.tour[high], draft.tour[low]
            low = low + 1
            high = high - 1
    elif edit == _CUT:
        draft.tour_length = place_in_tour(draft, building)
    else:
        if edit != _DROP:
            take_from_tour(draft, other)
            put_in_tour(draft, place_in_tour(draft, building) + (edit == _AFTER), other)
        if edit in (_DROP, _INSTEAD):
            take_from_tour(draft, building)


@helper
def _relieve_others(world: World, draft: Draft, building: int, instead: int) -> None:
    """Take a building from the tours that the move has not touched, and give them another in its place, or none."""
    for unit in range(world.troops.count):
        if not draft.touched[unit] and find_visit(draft.plan, unit, building) != NONE:
            read_tour(world, draft, unit)
            _edit_tour(draft, _DROP if instead == NONE else _INSTEAD, building, instead)
            write_tour(world, draft, unit, NONE, NONE)


@helper
def _change_tours(world: World, draft: Draft, building: int, last_building: int) -> None:
    """The crew drops a building, takes on another, or changes the order."""
    roll = uniform(draft.random)
    random = draft.random
    edit = (
        _DROP
        if roll < 0.2
        else _BEFORE
        if roll < 0.4
        else _AFTER
        if roll < 0.65
        else _INSTEAD
        if roll < 0.88
        else _REVERSE
    )
    other = last_building if chance(draft.random, 0.15) else pick_building(world, draft.random, building)
    if edit == _REVERSE or (edit != _DROP and chance(draft.random, 0.15)):
        read_tour(world, draft, draft.crew[0])
        other = draft.tour[below(random, draft.tour_length)]
    if edit != _DROP and (other == NONE or building == other):
        edit = _CUT if chance(draft.random, 0.2) else _DROP
    for unit in draft.crew[: draft.crew_size]:
        read_tour(world, draft, unit)
        _edit_tour(draft, edit, building, other)
        write_tour(world, draft, unit, NONE, NONE)
    if _BEFORE <= edit <= _INSTEAD and chance(draft.random, 0.4):
        _relieve_others(world, draft, other, building if edit == _INSTEAD else NONE)


@helper
def _splice(world: World, draft: Draft, unit: int, keep: int, model: int, skip: int) -> None:
    """Give a unit the first `keep` buildings of its tour, and then a model's as it was, less the first `skip`."""
    source = draft.before if draft.touched[model] else draft.plan
    read_tour(world, draft, unit)
    draft.tour_length = min(keep, draft.tour_length)
    for target in source.target[model, : source.length[model]]:
        if is_building(world.site, target):
            skip -= 1
            if skip < 0:
                put_in_tour(draft, draft.tour_length, target)
    write_tour(world, draft, unit, model, NONE)


@helper
def _follow_another(world: World, draft: Draft, building: int) -> None:
    """From a building on, the crew does as another unit does; sometimes the two change places."""
    leader = draft.crew[0]
    model = pick_unit(world, draft.random)
    after = int(chance(draft.random, 0.5))
    read_tour(world, draft, model)
    skip = place_in_tour(draft, building) + after
    if skip < after or chance(draft.random, 0.3):
        skip = below(draft.random, draft.tour_length + 1)
    leader_keeps = 0
    for unit in draft.crew[: draft.crew_size]:
        read_tour(world, draft, unit)
        keep = max(0, place_in_tour(draft, building) + after)
        leader_keeps = keep if unit == leader else leader_keeps
        if unit != model:
            _splice(world, draft, unit, keep, model, skip)
    if model != leader and chance(draft.random, 0.4):
        _splice(world, draft, model, skip, leader, leader_keeps)


@helper
def reroute(world: World, draft: Draft, building: int) -> None:
    """The crew goes to a building by the draft's guide."""
    for unit in draft.crew[: draft.crew_size]:
        read_tour(world, draft, unit)
        write_tour(world, draft, unit, NONE, building)


@helper
def _change_wall(world: World, draft: Draft, wall: int) -> None:
    """The crew breaks a wall beside this one, or one that others break, or does without."""
    plan = draft.plan
    roll = uniform(draft.random)
    other = (
        pick_planned_wall(world, draft, wall)
        if roll < 0.3
        else pick_wall_near(world, draft.random, wall, 1 if roll < 0.6 else 4)
    )
    other = NONE if roll > 0.8 else other
    for unit in range(world.troops.count) if roll >= 0.3 and chance(draft.random, 0.6) else range(0):
        draft.crew[unit] = unit
        draft.crew_size = unit + 1
    for unit in draft.crew[: draft.crew_size]:
        visit = find_visit(plan, unit, wall)
        while visit != NONE:
            touch(draft, unit)
            if other == NONE:
                remove_visit(plan, unit, visit)
            else:
                plan.target[unit, visit] = other
                plan.cell[unit, visit] = NONE
            visit = find_visit(plan, unit, wall)


@helper
def _add_wall(world: World, draft: Draft, target: int) -> None:
    """The crew breaks one more wall next to a visit: as a short cut, for more room, or to open it for others."""
    wall = (
        pick_planned_wall(world, draft, target)
        if chance(draft.random, 0.7)
        else pick_wall_near(world, draft.random, target, 1 + below(draft.random, 6))
    )
    after = int(chance(draft.random, 0.3))
    for unit in draft.crew[: draft.crew_size if wall != NONE else 0]:
        at = find_visit(draft.plan, unit, target) + after
        known = find_visit(draft.plan, unit, wall)
        if known == NONE or not at - 1 <= known <= at:
            touch(draft, unit)
            insert_visit(draft.plan, unit, at, wall, NONE)


@helper
def _change_cell(world: World, draft: Draft, target: int) -> None:
    index = below(draft.random, attack_cell_count(world.site, target) + 2)
    cell = attack_cell(world.site, target, index) if index < attack_cell_count(world.site, target) else NONE
    for unit in draft.crew[: draft.crew_size]:
        touch(draft, unit)
        draft.plan.cell[unit, find_visit(draft.plan, unit, target)] = cell


@helper
def _employ(world: World, draft: Draft, unit: int, last_building: int) -> None:
    """A unit takes on more when it is done: a building, or the rest of another's tour."""
    read_tour(world, draft, unit)
    if chance(draft.random, 0.4):
        _splice(
            world,
            draft,
            unit,
            draft.tour_length,
            pick_unit(world, draft.random),
            below(draft.random, draft.tour_length + 2),
        )
        return
    near = draft.tour[draft.tour_length - 1] if draft.tour_length else world.troops.to[unit]
    building = (
        last_building
        if last_building != NONE and chance(draft.random, 0.3)
        else pick_building(world, draft.random, near)
    )
    if building != NONE:
        put_in_tour(draft, draft.tour_length, building)
        write_tour(world, draft, unit, NONE, NONE)


@helper
def make_move(world: World, draft: Draft, last_building: int) -> None:
    """Change the draft. `last_building` is the one that it now brings down last."""
    plan = draft.plan
    unit = pick_unit(world, draft.random)
    roll = uniform(draft.random)
    draft.variant = below(draft.random, VARIANTS)
    if plan.length[unit] == 0 or roll < 0.08:
        _employ(world, draft, unit, last_building)
        return
    visit = below(draft.random, plan.length[unit])
    target = plan.target[unit, visit]
    if roll < 0.18:
        pick_crew(world, draft, unit, visit)
        _change_cell(world, draft, target)
    elif roll < 0.24:
        pick_crew(world, draft, unit, visit)
        _add_wall(world, draft, target)
    elif roll < 0.45 and not is_building(world.site, target):
        pick_crew(world, draft, unit, visit)
        _change_wall(world, draft, target)
    else:
        while visit + 1 < plan.length[unit] and not is_building(world.site, plan.target[unit, visit]):
            visit += 1
        target = plan.target[unit, visit]
        roll = uniform(draft.random)
        pick_crew(world, draft, unit, visit)
        if not is_building(world.site, target):
            _change_wall(world, draft, target)
        elif roll < 0.6:
            _change_tours(world, draft, target, last_building)
        elif roll < 0.85:
            _follow_another(world, draft, target)
        else:
            reroute(world, draft, target)
