"""Spreads a team out under splash. Units that walk in one spot split into packets, which go on one after another."""

from engine.kernels import NONE, Bundle, Ints, ints, kernel
from engine.planners.army.tours.assignments import Assignments
from engine.planners.army.tours.cost_map import CostMap
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.orders import hold_until
from engine.sim.unit_table import WALKING, follows_planner
from engine.sim.world import World

PACKETS = 6
_SPACING_MARGIN_CELLS = 0.5
_MAX_GAP_TICKS = 2 * TICKS_PER_SECOND
_EXPOSED_SECONDS = 4.0
_SAFE_HP_SHARE = 0.6
"""Spreading out takes time, so units stay together if that long under fire would leave them this share of their hp."""


class Spacing(Bundle):
    spaced_until: Ints
    """By unit: the tick until which it is taken to be in its packet still."""


def new_spacing(world: World) -> Spacing:
    return Spacing(ints(len(world.troops.x)))


@kernel
def space_out(world: World, assignments: Assignments, cost_map: CostMap, spacing: Spacing) -> None:
    """The members of a team have ids in a row, so each unit is only compared with the one before it."""
    troops = world.troops
    previous = NONE
    place = 0
    for unit in range(troops.count):
        is_walking = troops.state[unit] == WALKING and troops.node[unit] != NONE and follows_planner(troops, unit)
        if not is_walking or assignments.has_district_orders[unit] or world.tick < spacing.spaced_until[unit]:
            continue
        ahead = world.routes.next[troops.node[unit]]
        damage = cost_map.splash_danger[world.routes.cell[ahead]] * _EXPOSED_SECONDS if ahead != NONE else 0.0
        if damage == 0 or troops.hp[unit] - damage > _SAFE_HP_SHARE * troops.full_hp[unit]:
            continue
        place = place + 1 if previous != NONE and troops.to[previous] == troops.to[unit] else 0
        previous = unit
        gap_cells = cost_map.widest_splash + _SPACING_MARGIN_CELLS
        gap_ticks = int(min(gap_cells * TICKS_PER_SECOND / troops.speed[unit], _MAX_GAP_TICKS))
        hold_until(world, unit, world.tick + place % PACKETS * gap_ticks)
        spacing.spaced_until[unit] = world.tick + 2 * PACKETS * gap_ticks
