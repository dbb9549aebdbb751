"""When a new plan may replace the current one.

It must be 10% faster. That alone lets two gates that open in turn walk a unit back and forth for ever, so a unit
also counts how often edits have turned it since anything last fell. From the third turn on it has lost patience:
a detour must save as much time as the turning has wasted so far, and it waits that long for a shut route to reopen.
The waste grows with each turn, so in the end the unit sticks to one way.
"""

import math

from engine.kernels import NONE, Bundle, Ints, helper, inlined
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.site import stands
from engine.sim.world import World

SWITCH_BELOW = 0.9
_FREE_TURNS = 3
_DETOUR_CELLS = 8
"""A route that adds less walking than this is held to that much less, so a hitter takes a hole next door."""


class Hysteresis(Bundle):
    """By unit."""

    turns: Ints
    first_turn: Ints
    last_turn: Ints
    waits_until: Ints
    """The tick at which it gives up on a shut route, or 0."""
    edits_seen: Ints
    falls_seen: Ints


def new_hysteresis(world: World) -> Hysteresis:
    return Hysteresis.zeros(len(world.troops.x))


@inlined
def _falls(world: World) -> int:
    return world.site.walls_destroyed - world.site.buildings.standing


@helper
def reset_hysteresis(world: World, hysteresis: Hysteresis, unit: int) -> None:
    hysteresis.turns[unit] = hysteresis.waits_until[unit] = 0
    hysteresis.edits_seen[unit], hysteresis.falls_seen[unit] = world.edits_applied, _falls(world)


@inlined
def _reluctance(world: World, hysteresis: Hysteresis, unit: int, detour: float) -> float:
    """How many times the waste a new plan must save.

    Midway between two gates neither is a detour, so for a unit on its way it is never 0, and it grows with each turn.
    """
    if world.troops.engaged[unit] != NONE:
        return min(1.0, detour / _DETOUR_CELLS)
    return min(1.0, max(1.0, detour) / _DETOUR_CELLS) * (1 + hysteresis.turns[unit] - _FREE_TURNS)


@helper
def should_switch(
    world: World, hysteresis: Hysteresis, unit: int, old_seconds: float, new_seconds: float, detour: float
) -> bool:
    """Decide for a unit between its plan and a new one that walks `detour` cells more, and note the decision."""
    edited = hysteresis.edits_seen[unit] != world.edits_applied
    waited = hysteresis.waits_until[unit]
    if hysteresis.falls_seen[unit] != _falls(world):
        reset_hysteresis(world, hysteresis, unit)
    hysteresis.edits_seen[unit] = world.edits_applied
    hysteresis.waits_until[unit] = 0
    if not new_seconds < old_seconds * SWITCH_BELOW:
        return False
    if hysteresis.turns[unit] >= _FREE_TURNS and stands(world.site, world.troops.target[unit]):
        wasted = hysteresis.last_turn[unit] - hysteresis.first_turn[unit]
        if old_seconds == math.inf and not 0 < waited <= world.tick:
            hysteresis.waits_until[unit] = waited if waited else world.tick + wasted
            return False
        if old_seconds - new_seconds < wasted / TICKS_PER_SECOND * _reluctance(world, hysteresis, unit, detour):
            return False
    if edited or waited:
        hysteresis.first_turn[unit] = hysteresis.first_turn[unit] if hysteresis.turns[unit] else world.tick
        hysteresis.last_turn[unit] = world.tick
        hysteresis.turns[unit] += 1
    return True


@inlined
def is_waiting(world: World, hysteresis: Hysteresis, unit: int) -> bool:
    return hysteresis.waits_until[unit] >= world.tick


@inlined
def wait_is_over(world: World, hysteresis: Hysteresis, unit: int) -> bool:
    return hysteresis.waits_until[unit] == world.tick
