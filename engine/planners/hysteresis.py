"""Hysteresis: the rules for when a unit may drop its plan for a new one.

A new plan must be 10% faster. That alone is not enough, since two gates that open in turn could still walk a unit back
and forth for ever. So each unit also counts how often edits have made it switch since anything last fell. After three
such switches, a detour must save as much time as the switching has wasted, and if its route closes, the unit waits that
long for it to reopen. The wasted time grows with each switch, so in the end the unit keeps to one route.
"""

import math

from engine.kernels import NONE, Bundle, Ints, helper, inlined
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.site import stands
from engine.sim.world import World

SWITCH_BELOW = 0.9
"""A new plan must take less than this share of the old one's time."""
_FREE_SWITCHES = 3
_FULL_DETOUR_CELLS = 8
"""A shorter detour has to save proportionally less, so that a unit at a wall still takes a new hole next to it."""


class Hysteresis(Bundle):
    """Each array is by unit."""

    switches: Ints
    """How often edits have made it change plan since anything fell."""
    first_switch_tick: Ints
    last_switch_tick: Ints
    waits_until_tick: Ints
    """When it stops waiting for a closed route to reopen, or 0 if it is not waiting."""
    seen_edits: Ints
    seen_falls: Ints


def new_hysteresis(world: World) -> Hysteresis:
    return Hysteresis.zeros(len(world.troops.x))


@inlined
def _fall_counter(world: World) -> int:
    """A number that goes up whenever a wall or building falls."""
    return world.site.walls_destroyed - world.site.buildings.standing


@helper
def reset_hysteresis(world: World, hysteresis: Hysteresis, unit: int) -> None:
    hysteresis.switches[unit] = 0
    hysteresis.waits_until_tick[unit] = 0
    hysteresis.seen_edits[unit] = world.edits_applied
    hysteresis.seen_falls[unit] = _fall_counter(world)


@inlined
def _required_saving_factor(world: World, hysteresis: Hysteresis, unit: int, detour_cells: float) -> float:
    """How many times the wasted time a new plan must save."""
    if world.troops.engaged[unit] != NONE:
        return min(1.0, detour_cells / _FULL_DETOUR_CELLS)
    # Midway between two gates neither is a detour. So for a walking unit the factor is never 0, and it keeps growing.
    detour_share = min(1.0, max(1.0, detour_cells) / _FULL_DETOUR_CELLS)
    return detour_share * (1 + hysteresis.switches[unit] - _FREE_SWITCHES)


@helper
def should_switch(
    world: World, hysteresis: Hysteresis, unit: int, old_seconds: float, new_seconds: float, detour_cells: float
) -> bool:
    """Decide whether a unit takes a new plan that walks `detour_cells` more than its own, and record the decision.

    `old_seconds` is inf if its route is closed. The unit may then start to wait instead, which `is_waiting` tells.
    """
    map_was_edited = hysteresis.seen_edits[unit] != world.edits_applied
    wait_end_tick = hysteresis.waits_until_tick[unit]
    was_waiting = wait_end_tick != 0
    if hysteresis.seen_falls[unit] != _fall_counter(world):
        reset_hysteresis(world, hysteresis, unit)
    hysteresis.seen_edits[unit] = world.edits_applied
    hysteresis.waits_until_tick[unit] = 0
    if not new_seconds < old_seconds * SWITCH_BELOW:
        return False
    if hysteresis.switches[unit] >= _FREE_SWITCHES and stands(world.site, world.troops.target[unit]):
        wasted_ticks = hysteresis.last_switch_tick[unit] - hysteresis.first_switch_tick[unit]
        has_waited_enough = was_waiting and wait_end_tick <= world.tick
        if old_seconds == math.inf and not has_waited_enough:
            hysteresis.waits_until_tick[unit] = wait_end_tick if was_waiting else world.tick + wasted_ticks
            return False
        factor = _required_saving_factor(world, hysteresis, unit, detour_cells)
        if old_seconds - new_seconds < wasted_ticks / TICKS_PER_SECOND * factor:
            return False
    if map_was_edited or was_waiting:
        if hysteresis.switches[unit] == 0:
            hysteresis.first_switch_tick[unit] = world.tick
        hysteresis.last_switch_tick[unit] = world.tick
        hysteresis.switches[unit] += 1
    return True


@inlined
def is_waiting(world: World, hysteresis: Hysteresis, unit: int) -> bool:
    """Whether a unit is waiting for its closed route to reopen."""
    return hysteresis.waits_until_tick[unit] >= world.tick


@inlined
def wait_is_over(world: World, hysteresis: Hysteresis, unit: int) -> bool:
    """Whether this is the tick in which a unit gives up waiting."""
    return hysteresis.waits_until_tick[unit] == world.tick
