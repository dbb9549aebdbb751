"""The last steps of a round: forecast the tours from fall to fall, along the routes that the units will really take.

Unlike the model that the tours are built with, it knows that parties share walls and buildings.
"""

import math

from engine.kernels import NONE, helper, inlined, kernel
from engine.nav.search.bucket_queue import pop_heap, push_heap, reset
from engine.planners.army.tours.assignments import Assignments, building_stands, is_on_tours, needs_tour
from engine.planners.army.tours.forecast_state import (
    BOTTOM,
    LEFT,
    RIGHT,
    TOP,
    TourForecast,
    include_point,
    open_slot,
    reset_box,
)
from engine.planners.army.tours.forecast_ways import NO_WAY, begin_leg, copy_route, finish_leg
from engine.planners.army.tours.groups import begin_groups, join_group
from engine.planners.army.tours.legs import Legs
from engine.planners.army.tours.spacing import PACKETS
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.damage import damage_per_tick, destroyed_at, dps_against
from engine.sim.combat.defence_rules import covers, defence_dps, has_splash, is_shooting
from engine.sim.combat.position_sharing import list_positions, outranks
from engine.sim.site import stands
from engine.sim.world import World

_PARTY_REACH_CELLS = 1.5
_ROUNDING_TICKS = 0.5
"""What arriving and falling each lose, on average, by waiting for the end of a tick."""
_UNITS_PER_WORK = 4
_WORK_PER_EVENT = 4


@inlined
def _building_of(world: World, assignments: Assignments, unit: int) -> int:
    """The building that a unit is sent to, or else the one that it is going for by itself, or NONE."""
    target = world.troops.target[unit]
    if assignments.building[unit] != NONE or not stands(world.site, target):
        return assignments.building[unit]
    return world.site.building_at[target]


@inlined
def _is_free(forecast: TourForecast, party: int) -> bool:
    return forecast.parties.key[party] % 2 == 1


@kernel
def gather_parties(
    world: World, context: PlanningContext, assignments: Assignments, forecast: TourForecast, is_new: bool
) -> bool:
    """Returns whether the step is finished. A party's key is twice its building, plus one if its units are free."""
    parties = forecast.parties
    if is_new:
        begin_groups(world.troops, parties, _PARTY_REACH_CELLS)
        forecast.army_hp = 0.0
    while parties.next_unit < parties.end_unit and has_budget(context):
        unit = parties.next_unit
        parties.next_unit += 1
        spend(context, unit % _UNITS_PER_WORK == 0)
        if is_on_tours(world, assignments, unit):
            forecast.army_hp += world.troops.hp[unit]
            building = _building_of(world, assignments, unit)
            if building != NONE and not assignments.building_in_district[building]:
                key = 2 * building + (assignments.building[unit] == NONE)
                join_group(world.troops, context, parties, unit, key, parties.end_unit)
    return parties.next_unit == parties.end_unit


@inlined
def _ticks_per_cell(world: World, forecast: TourForecast, party: int) -> float:
    return TICKS_PER_SECOND / world.troops.speed[forecast.parties.leader[party]]


@helper
def _set_out(world: World, forecast: TourForecast, party: int, tick: float) -> None:
    walk = forecast.stages.walk[forecast.stage[party]]
    arrival = tick + walk * _ticks_per_cell(world, forecast, party) + _ROUNDING_TICKS * (walk > 0)
    push_heap(forecast.events, arrival, len(forecast.slots.cell) + party)


@helper
def _begin(world: World, context: PlanningContext, forecast: TourForecast) -> None:
    site = world.site
    buildings = site.buildings
    for building in range(len(buildings.cell)):
        open_slot(site, forecast.slots, building, buildings.cell[building])
        reset_box(site, forecast.box, building, buildings.cell[building])
        forecast.box[building, RIGHT] += buildings.size[building] - 1
        forecast.box[building, BOTTOM] += buildings.size[building] - 1
    forecast.onward_stage[:] = NONE
    forecast.slots.count = len(buildings.cell)
    forecast.stages.count = forecast.stages.walls = forecast.visits.count = forecast.next_copied = 0
    forecast.damage = forecast.losses = 0.0
    forecast.leaving = NONE
    reset(forecast.events, 1.0)
    spend(context, len(buildings.cell))


@inlined
def _add_hitters(forecast: TourForecast, slot: int, rate: float, begins: float) -> None:
    slots = forecast.slots
    if rate > 0 and begins < slots.falls[slot]:
        slots.rate[slot] += rate
        slots.missed_damage[slot] += rate * begins
        slots.falls[slot] = destroyed_at(slots.hp[slot], slots.rate[slot], slots.missed_damage[slot]) + _ROUNDING_TICKS


@helper
def _take_positions(world: World, context: PlanningContext, forecast: TourForecast, party: int, tick: float) -> None:
    """With stacking off, a party's members take the free positions, nearest first, and then those of weaker hitters."""
    slots = forecast.slots
    search = context.position_search
    stage = forecast.stage[party]
    slot = forecast.stages.slot[stage]
    leader = forecast.parties.leader[party]
    rate = damage_per_tick(dps_against(world.site, world.troops, leader, slots.cell[slot]))
    positions = list_positions(
        search, world.site, slots.cell[slot], forecast.stages.stand[stage], world.troops.range[leader]
    )
    spend(context, 2 * search.count)
    # The cell that it stands on is not listed if it is a wall that has yet to fall.
    unlisted = int(positions == 0 or search.positions[0] != 0)
    members = math.ceil(forecast.members[party])
    while members > 0 and slots.hitters[slot] < positions + unlisted:
        place = slots.hitters[slot] - unlisted
        walk = 0.0 if place < 0 else search.walk[search.positions[place]]
        _add_hitters(forecast, slot, rate, tick + walk * _ticks_per_cell(world, forecast, party))
        slots.hitters[slot] += 1
        members -= 1
    mean_rate = slots.rate[slot] / slots.hitters[slot]
    if members > 0 and outranks(rate, mean_rate):
        replaced = min(members, slots.hitters[slot])
        _add_hitters(forecast, slot, replaced * (rate - mean_rate), tick + _ticks_per_cell(world, forecast, party))


@inlined
def _note_visit(world: World, forecast: TourForecast, party: int, slot: int, tick: float) -> None:
    visits = forecast.visits
    if visits.count < len(visits.party):
        visits.party[visits.count] = party
        visits.slot[visits.count] = slot
        visits.arrival[visits.count] = tick
        visits.count += 1
    if slot < len(forecast.box):
        include_point(forecast.box, slot, (forecast.party_box[party, LEFT], forecast.party_box[party, TOP]))
        include_point(forecast.box, slot, (forecast.party_box[party, RIGHT], forecast.party_box[party, BOTTOM]))
        reset_box(world.site, forecast.party_box, party, forecast.slots.cell[slot])


@helper
def _arrive(world: World, context: PlanningContext, forecast: TourForecast, party: int, tick: float) -> None:
    slots = forecast.slots
    slot = forecast.stages.slot[forecast.stage[party]]
    forecast.next_party[party] = slots.first_party[slot]
    slots.first_party[slot] = party
    if slots.is_down[slot]:
        push_heap(forecast.events, tick, slot)
        return
    _note_visit(world, forecast, party, slot, tick)
    if slot >= len(forecast.box) and slots.first_arrival[slot] == math.inf:
        _add_hitters(forecast, slot, damage_per_tick(forecast.assignments.sapper_dps), tick)
    slots.first_arrival[slot] = min(slots.first_arrival[slot], tick)
    dps = dps_against(world.site, world.troops, forecast.parties.leader[party], slots.cell[slot])
    if world.stacking:
        _add_hitters(forecast, slot, damage_per_tick(forecast.members[party] * dps), tick)
    elif dps > 0:
        _take_positions(world, context, forecast, party, tick)
    if slots.falls[slot] < math.inf:
        push_heap(forecast.events, slots.falls[slot], slot)


@helper
def _take_fire(world: World, forecast: TourForecast, gun: int, tick: float) -> None:
    """A defence is taken to shoot only at a party that attacks it from within range, from when that comes near."""
    party = forecast.slots.first_party[gun]
    if not covers(world.site, gun, forecast.stages.stand[forecast.stage[party]]):
        return
    victims = max(forecast.members[party] / PACKETS, 1.0) if has_splash(world.site, gun) else 1.0
    approach_ticks = world.site.buildings.range[gun] * _ticks_per_cell(world, forecast, party)
    ticks = tick - max(forecast.slots.first_arrival[gun] - approach_ticks, world.tick)
    damage = damage_per_tick(defence_dps(world.site, gun)) * max(ticks, 0.0)
    losses = min(
        victims * math.floor(damage / world.troops.full_hp[forecast.parties.leader[party]]), forecast.members[party]
    )
    forecast.damage += victims * damage
    forecast.losses += losses
    forecast.members[party] = max(forecast.members[party] - losses, 1.0)


@helper
def _next_goal(world: World, assignments: Assignments, forecast: TourForecast, building: int) -> int:
    goal = assignments.successor[building]
    while goal != NONE and (forecast.slots.is_down[goal] or not building_stands(world.site, goal)):
        goal = assignments.successor[goal]
    return goal if goal != NONE and needs_tour(world.site, assignments, goal) else NONE


@helper
def _largest_on_tour(forecast: TourForecast, slot: int) -> int:
    """The largest party at a building that will go on to its successor, or NONE."""
    largest = NONE
    party = forecast.slots.first_party[slot]
    while party != NONE:
        if not _is_free(forecast, party) and (largest == NONE or forecast.members[party] > forecast.members[largest]):
            largest = party
        party = forecast.next_party[party]
    return largest


@helper
def _release(world: World, context: PlanningContext, forecast: TourForecast, slot: int, tick: float) -> None:
    """Send on the parties at a slot that is down."""
    party = forecast.slots.first_party[slot]
    forecast.slots.first_party[slot] = NONE
    while party != NONE:
        if slot >= len(forecast.box):
            forecast.stage[party] += 1
            _set_out(world, forecast, party, tick)
        elif forecast.onward_stage[slot] >= 0 and not _is_free(forecast, party):
            forecast.stage[party] = forecast.leg_start[party] = forecast.onward_stage[slot]
            _set_out(world, forecast, party, tick)
        spend(context, 1)
        party = forecast.next_party[party]


@helper
def _fall(
    world: World, context: PlanningContext, assignments: Assignments, forecast: TourForecast, slot: int, tick: float
) -> None:
    """Bring a slot down, if it is not yet, and send on its parties. They wait if their leg is still to be searched."""
    is_building = slot < len(forecast.box)
    if is_building and not forecast.slots.is_down[slot] and is_shooting(world.site, slot):
        _take_fire(world, forecast, slot, tick)
    forecast.slots.is_down[slot] = True
    party = _largest_on_tour(forecast, slot) if is_building and forecast.onward_stage[slot] == NONE else NONE
    if party != NONE:
        forecast.leg_goal = _next_goal(world, assignments, forecast, slot)
        if forecast.leg_goal != NONE:
            forecast.leaving = slot
            forecast.leaving_tick = tick
            begin_leg(world, context, forecast, party)
            return
        forecast.onward_stage[slot] = NO_WAY
    _release(world, context, forecast, slot, tick)


@kernel
def play_out_tours(
    world: World, context: PlanningContext, assignments: Assignments, legs: Legs, forecast: TourForecast, is_new: bool
) -> bool:
    """Returns whether the step is finished."""
    if is_new:
        _begin(world, context, forecast)
    while has_budget(context):
        if forecast.next_copied < forecast.parties.count:
            party = forecast.next_copied
            forecast.next_copied += 1
            forecast.members[party] = forecast.parties.size[party]
            copy_route(world, context, forecast, party, forecast.parties.key[party] // 2)
            _set_out(world, forecast, party, world.tick - 1.0)
        elif forecast.leaving != NONE:
            if finish_leg(world, context, legs, forecast, _largest_on_tour(forecast, forecast.leaving)):
                _release(world, context, forecast, forecast.leaving, forecast.leaving_tick)
                forecast.leaving = NONE
        elif forecast.events.heap_size == 0:
            return True
        else:
            tick, event = pop_heap(forecast.events)
            spend(context, _WORK_PER_EVENT)
            if event >= len(forecast.slots.cell):
                _arrive(world, context, forecast, event - len(forecast.slots.cell), tick)
            else:
                _fall(world, context, assignments, forecast, event, tick)
    return False
