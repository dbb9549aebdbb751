"""The moves of the search. Each makes a small random change to the draft, starting from one visit of one unit.

The probabilities only decide how often each kind of change is tried, and so how soon a good plan is found. Where one
`roll` is compared with several rising thresholds, each branch gets the gap between its threshold and the one before.
"""

from engine.kernels import NONE, helper, inlined
from engine.kernels.random import Random, below, uniform
from engine.planners.army.plan_search.breach_hints import VARIANTS
from engine.planners.army.plan_search.plan import find_visit, insert_visit, is_building, remove_visit
from engine.planners.army.plan_search.plan_editing import (
    Draft,
    begin_edit,
    index_in_tour,
    insert_in_tour,
    plan_before_move,
    read_tour,
    remove_from_tour,
    write_tour,
)
from engine.planners.army.plan_search.random_choices import (
    chance,
    pick_attack_cell,
    pick_building,
    pick_planned_wall,
    pick_unit,
    pick_wall_near,
    select_units,
)
from engine.sim.combat.reach import is_in_reach
from engine.sim.world import World

_REMOVE, _INSERT_BEFORE, _INSERT_AFTER, _REPLACE, _REVERSE, _TRUNCATE = range(6)
"""The edits of a tour. Each acts on one of its buildings, and all but the first and last involve another building."""


@helper
def _edit_tour(draft: Draft, edit: int, building: int, other: int) -> None:
    """Apply an edit to `draft.tour`. `_REVERSE` reverses the stretch between the two buildings, as in 2-opt."""
    if edit == _REMOVE:
        remove_from_tour(draft, building)
    elif edit == _TRUNCATE:
        draft.tour_length = index_in_tour(draft, building)
    elif edit == _REVERSE:
        index = index_in_tour(draft, building)
        other_index = index_in_tour(draft, other)
        low = min(index, other_index)
        high = max(index, other_index)
        while 0 <= low < high:
            draft.tour[low], draft.tour[high] = draft.tour[high], draft.tour[low]
            low += 1
            high -= 1
    else:
        remove_from_tour(draft, other)
        index = index_in_tour(draft, building)
        insert_in_tour(draft, index + 1 if edit == _INSERT_AFTER else index, other)
        if edit == _REPLACE:
            remove_from_tour(draft, building)


@helper
def _take_from_other_units(world: World, draft: Draft, building: int, replacement: int) -> None:
    """Take a building out of the tours that this move has not changed. They get `replacement` unless that is NONE."""
    edit = _REMOVE if replacement == NONE else _REPLACE
    for unit in range(world.troops.count):
        if not draft.edited[unit] and find_visit(draft.plan, unit, building) != NONE:
            read_tour(world, draft, unit)
            _edit_tour(draft, edit, building, replacement)
            write_tour(world, draft, unit, NONE, NONE)


@inlined
def _pick_edit(random: Random) -> int:
    roll = uniform(random)
    if roll < 0.2:
        return _REMOVE
    if roll < 0.4:
        return _INSERT_BEFORE
    if roll < 0.65:
        return _INSERT_AFTER
    if roll < 0.88:
        return _REPLACE
    return _REVERSE


@helper
def _change_tours(world: World, draft: Draft, building: int, last_building: int) -> None:
    """Make the selected units drop a building, take on another, or change the order of their buildings."""
    random = draft.random
    edit = _pick_edit(random)
    other = last_building if chance(random, 0.15) else pick_building(world, random, building)
    if edit == _REVERSE or (edit != _REMOVE and chance(random, 0.15)):
        read_tour(world, draft, draft.selected[0])
        other = draft.tour[below(random, draft.tour_length)]
    has_other = other != NONE and building != other
    if edit != _REMOVE and not has_other:
        edit = _TRUNCATE if chance(random, 0.2) else _REMOVE
    for unit in draft.selected[: draft.selected_count]:
        read_tour(world, draft, unit)
        _edit_tour(draft, edit, building, other)
        write_tour(world, draft, unit, NONE, NONE)
    took_on_other = _INSERT_BEFORE <= edit <= _REPLACE
    if took_on_other and chance(random, 0.4):
        _take_from_other_units(world, draft, other, building if edit == _REPLACE else NONE)


@helper
def _splice_tours(world: World, draft: Draft, unit: int, keep: int, model_unit: int, skip: int) -> None:
    """Keep the first `keep` buildings of a unit's tour, and go on with another unit's, less its first `skip`."""
    source = plan_before_move(draft, model_unit)
    read_tour(world, draft, unit)
    draft.tour_length = min(keep, draft.tour_length)
    for target in source.target[model_unit, : source.length[model_unit]]:
        if is_building(world.site, target):
            skip -= 1
            if skip < 0:
                insert_in_tour(draft, draft.tour_length, target)
    write_tour(world, draft, unit, model_unit, NONE)


@helper
def _follow_another_unit(world: World, draft: Draft, building: int) -> None:
    """Make the selected units follow another unit's tour from a building on. Sometimes that unit takes over theirs."""
    random = draft.random
    leader = draft.selected[0]
    model_unit = pick_unit(world, random)
    offset = 1 if chance(random, 0.5) else 0  # The tours part either at the building or just after it.
    read_tour(world, draft, model_unit)
    model_index = index_in_tour(draft, building)
    skip = model_index + offset
    if model_index == NONE or chance(random, 0.3):
        skip = below(random, draft.tour_length + 1)
    leader_keeps = 0
    for unit in draft.selected[: draft.selected_count]:
        read_tour(world, draft, unit)
        keep = max(0, index_in_tour(draft, building) + offset)
        if unit == leader:
            leader_keeps = keep
        if unit != model_unit:
            _splice_tours(world, draft, unit, keep, model_unit, skip)
    if model_unit != leader and chance(random, 0.4):
        _splice_tours(world, draft, model_unit, skip, leader, leader_keeps)


@helper
def reroute(world: World, draft: Draft, building: int) -> None:
    """Give the selected units a new leg to a building, from the hint that `draft.hint_variant` names."""
    for unit in draft.selected[: draft.selected_count]:
        read_tour(world, draft, unit)
        write_tour(world, draft, unit, NONE, building)


@helper
def _change_wall(world: World, draft: Draft, wall: int) -> None:
    """Replace a wall by one that other units break or by one nearby, or do without it."""
    plan = draft.plan
    random = draft.random
    roll = uniform(random)
    use_planned_wall = roll < 0.3
    if use_planned_wall:
        replacement = pick_planned_wall(world, draft, wall)
    else:
        radius_cells = 1 if roll < 0.6 else 4
        replacement = pick_wall_near(world, random, wall, radius_cells)
    if roll > 0.8:
        replacement = NONE
    # Moving a breach for only some of its users leaves two walls to break, so it is usually moved for all of them.
    if not use_planned_wall and chance(random, 0.6):
        for unit in range(world.troops.count):
            draft.selected[unit] = unit
        draft.selected_count = world.troops.count
    for unit in draft.selected[: draft.selected_count]:
        visit = find_visit(plan, unit, wall)
        while visit != NONE:
            begin_edit(draft, unit)
            if replacement == NONE:
                remove_visit(plan, unit, visit)
            else:
                plan.target[unit, visit] = replacement
                plan.cell[unit, visit] = NONE
            visit = find_visit(plan, unit, wall)


@helper
def _add_wall(world: World, draft: Draft, target: int) -> None:
    """Add a wall just before or after a target. It may be a shortcut, make room to attack, or open a way for others."""
    random = draft.random
    if chance(random, 0.7):
        wall = pick_planned_wall(world, draft, target)
    else:
        wall = pick_wall_near(world, random, target, 1 + below(random, 6))
    offset = 1 if chance(random, 0.3) else 0
    if wall == NONE:
        return
    for unit in draft.selected[: draft.selected_count]:
        index = find_visit(draft.plan, unit, target) + offset
        existing = find_visit(draft.plan, unit, wall)
        is_there_already = existing != NONE and index - 1 <= existing <= index
        if not is_there_already:
            begin_edit(draft, unit)
            insert_visit(draft.plan, unit, index, wall, NONE)


@helper
def _change_cell(world: World, draft: Draft, target: int) -> None:
    """Make the selected units attack a target from a random cell, or now and then leave the cell to the forecast."""
    cell = pick_attack_cell(world, draft.random, target, world.troops.range[draft.selected[0]])
    for unit in draft.selected[: draft.selected_count]:
        if cell == NONE or is_in_reach(world.site, cell, target, world.troops.range[unit]):
            begin_edit(draft, unit)
            draft.plan.cell[unit, find_visit(draft.plan, unit, target)] = cell


@helper
def _extend_tour(world: World, draft: Draft, unit: int, last_building: int) -> None:
    """Add one building, or the rest of another unit's tour, to the end of a unit's tour."""
    random = draft.random
    read_tour(world, draft, unit)
    if chance(random, 0.4):
        model_unit = pick_unit(world, random)
        skip = below(random, draft.tour_length + 2)
        _splice_tours(world, draft, unit, draft.tour_length, model_unit, skip)
        return
    tour_end = draft.tour[draft.tour_length - 1] if draft.tour_length else world.troops.to[unit]
    help_with_last = last_building != NONE and chance(random, 0.3)
    building = last_building if help_with_last else pick_building(world, random, tour_end)
    if building != NONE:
        insert_in_tour(draft, draft.tour_length, building)
        write_tour(world, draft, unit, NONE, NONE)


@helper
def _change_leg(world: World, draft: Draft, unit: int, visit: int, last_building: int) -> None:
    """Make a move at the building to which a visit leads."""
    plan = draft.plan
    while visit + 1 < plan.length[unit] and not is_building(world.site, plan.target[unit, visit]):
        visit += 1
    target = plan.target[unit, visit]
    roll = uniform(draft.random)
    select_units(world, draft, unit, visit)
    if not is_building(world.site, target):  # The itinerary ends with a wall.
        _change_wall(world, draft, target)
    elif roll < 0.6:
        _change_tours(world, draft, target, last_building)
    elif roll < 0.85:
        _follow_another_unit(world, draft, target)
    else:
        reroute(world, draft, target)


@helper
def make_move(world: World, draft: Draft, last_building: int) -> None:
    """Change the draft at random. Moves favour `last_building`, the one that falls last, since it sets the finish."""
    plan = draft.plan
    unit = pick_unit(world, draft.random)
    roll = uniform(draft.random)
    draft.hint_variant = below(draft.random, VARIANTS)
    if plan.length[unit] == 0 or roll < 0.08:
        _extend_tour(world, draft, unit, last_building)
        return
    visit = below(draft.random, plan.length[unit])
    target = plan.target[unit, visit]
    is_made_for_walls = world.troops.wall_dps[unit] > world.troops.dps[unit]
    if is_made_for_walls and roll > 0.9:  # Its work may be done once a wall is open.
        begin_edit(draft, unit)
        plan.length[unit] = visit
    elif roll < 0.18:
        select_units(world, draft, unit, visit)
        _change_cell(world, draft, target)
    elif roll < 0.24:
        select_units(world, draft, unit, visit)
        _add_wall(world, draft, target)
    elif roll < 0.45 and not is_building(world.site, target):
        select_units(world, draft, unit, visit)
        _change_wall(world, draft, target)
    else:
        _change_leg(world, draft, unit, visit, last_building)
