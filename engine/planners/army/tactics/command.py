"""The tactician's tick: keep the plan in step with the battle, think, and turn first visits into orders."""

import math

import numpy as np

from engine.grid.graph import Graph, can_move
from engine.grid.kinds import PASSABLE
from engine.grid.neighbours import DIRECTIONS
from engine.kernels import NONE, Bundle, FloatTable, Ints, IntTable, helper, inlined, ints
from engine.nav.dijkstra import seed
from engine.nav.pricing import walls_shut
from engine.planners.army.caution import Caution, update_caution
from engine.planners.army.stopgap import send_to_nearest
from engine.planners.army.tactics.annealing import (
    Annealer,
    has_converged,
    new_annealer,
    reassess,
    start_thinking,
    think,
)
from engine.planners.army.tactics.distances import forget_rows
from engine.planners.army.tactics.forecast import DONE, fall_of, play_out
from engine.planners.army.tactics.plan import MAX_UNITS, MAX_VISITS, Plan, copy_plan, drop_fallen, is_building, new_plan
from engine.planners.army.tactics.roster import Roster, enrol, is_banded, mirror, new_roster
from engine.planners.desk import Desk, best_start_on
from engine.planners.fields import begin_field, lay_route_on, seed_round
from engine.sim.orders import cancel_order, give_order
from engine.sim.troops import ASK_AT_WALLS, BLOCKED_IN, is_armed
from engine.sim.world import World

_MISS_TICKS = 5
"""A forecast that slips by this much, and by more than a hundredth of what is left, wakes the search."""
_UNDER_FIRE_TICKS = 15
"""How often a settled plan is forecast again while defences stand, since wounds may differ from the forecast."""


class Timetable(Bundle):
    """The script as it was when last forecast, with ticks of the battle: [unit, visit]."""

    target: IntTable
    begins: FloatTable
    ends: FloatTable
    length: Ints


class Tactician(Bundle):
    roster: Roster
    annealer: Annealer
    caution: Caution
    script: Plan
    """The best plan with every cell to attack from filled in, as last forecast."""
    timetable: Timetable
    finish_tick: float = math.inf
    """When the script is forecast to bring its last building down."""
    left_standing: int = 0
    """The buildings that it does not bring down."""
    losses: int = 0
    """The units that will have died by its end."""
    planned_bands: int = 0
    """The bands below this number are in the script."""
    to_reassess: bool = False
    holding: bool = False
    seen_edits: int = 0
    seen_dead: int = 0

    transient = ("caution",)


def new_tactician(world: World, caution: Caution) -> Tactician:
    table, roster = (MAX_UNITS, MAX_VISITS), new_roster(world)
    return Tactician(
        roster,
        new_annealer(world, caution, roster.members),
        caution,
        new_plan(),
        Timetable(ints(table), np.zeros(table), np.zeros(table), ints(MAX_UNITS)),
    )


@helper
def _catch_up(world: World, desk: Desk, tactician: Tactician, newcomers: int, changed: bool) -> None:
    """Take what has fallen or died out of the plans, and wake the search if there is cause."""
    annealer, roster, landed = tactician.annealer, tactician.roster, newcomers < world.troops.landed
    edited, died = (
        tactician.seen_edits != world.edits_applied,
        tactician.seen_dead != world.troops.landed - world.troops.alive,
    )
    tactician.seen_edits, tactician.seen_dead = world.edits_applied, world.troops.landed - world.troops.alive
    if landed:
        enrol(world, roster)
    mirror(world, roster)
    known = roster.count if not landed else 0 if is_banded(world, tactician.roster) else newcomers
    for plan in (annealer.best, annealer.draft.plan, tactician.script):
        for band in range(roster.count if changed or died or landed else 0):
            plan.length[band] *= band < known and is_armed(roster.shadow.troops, band)
            drop_fallen(world.site, plan, band)
    tactician.planned_bands = min(tactician.planned_bands, known)
    tactician.timetable.length[known:] = 0
    if update_caution(world, desk, tactician.caution) or changed:
        forget_rows(annealer.forecast.distances)
        tactician.to_reassess, annealer.last_building = True, NONE
    if edited:
        annealer.draft.guides.drawn[:] = False
    if edited or died or landed:
        start_thinking(annealer, edited or landed or tactician.seen_dead > tactician.losses)
    tactician.to_reassess |= tactician.caution.guns > 0 and world.tick % _UNDER_FIRE_TICKS == 0


@inlined
def _next_building(world: World, script: Plan, unit: int) -> int:
    for target in script.target[unit, : script.length[unit]]:
        if is_building(world.site, target):
            return world.site.building_at[target]
    return NONE


@helper
def _name_groups(world: World, script: Plan) -> None:
    """Units that go for the same building next are a group, named by its lowest id."""
    group = world.troops.group
    for unit in range(world.troops.landed):
        group[unit] = _next_building(world, script, unit)
    for unit in range(world.troops.landed - 1, -1, -1):
        first = 0
        while group[first] != group[unit]:
            first += 1
        group[unit] = NONE if group[unit] == NONE else first


@helper
def _settle_cells(world: World, plan: Plan, script: Plan) -> None:
    """Make a plan name the cells that its forecast used.

    A cell that it named in vain may come within reach, by a long way round, once a wall falls. And with stacking off,
    two units that are each sent to the nearest free position could swap for ever.
    """
    for unit in range(world.troops.landed):
        for visit in range(plan.length[unit]):
            if plan.cell[unit, visit] != NONE or (visit == 0 and not world.stacking):
                plan.cell[unit, visit] = script.cell[unit, visit]


@helper
def _write_script(world: World, desk: Desk, tactician: Tactician) -> None:
    """Forecast the best plan once more, noting where each unit attacks from and when."""
    annealer, forecast, script, work = (
        tactician.annealer,
        tactician.annealer.forecast,
        tactician.script,
        desk.search.work,
    )
    forecast.recording, desk.search.work = True, 0  # its rows were all made when it was costed
    status = play_out(world, desk, forecast, annealer.best, math.inf)
    forecast.recording, desk.search.work = False, desk.search.work + work
    if status != DONE:
        return
    copy_plan(annealer.best, script, world.troops.landed)
    table, record, now = tactician.timetable, forecast.record, world.tick - 1
    for unit in range(world.troops.landed):
        table.length[unit] = script.length[unit]
        for visit in range(script.length[unit]):
            target = script.target[unit, visit]
            script.cell[unit, visit], table.target[unit, visit] = record.post[unit, visit], target
            table.begins[unit, visit], table.ends[unit, visit] = (
                now + record.begins[unit, visit],
                now + fall_of(forecast, target),
            )
    _settle_cells(world, annealer.best, script)
    _name_groups(world, script)
    tactician.finish_tick = now + forecast.finish
    tactician.losses = tactician.seen_dead + forecast.gunfire.losses
    tactician.left_standing = world.site.buildings.standing - forecast.buildings_down
    if annealer.openings_left == 0 or tactician.left_standing == 0 == tactician.planned_bands:
        tactician.planned_bands = world.troops.landed


@helper
def _pin_posts(world: World, plan: Plan) -> None:
    """A unit that has its place at a target is forecast from there."""
    troops = world.troops
    for unit in range(troops.landed):
        if plan.length[unit] > 0 and troops.engaged[unit] == plan.target[unit, 0] and plan.cell[unit, 0] == NONE:
            plan.cell[unit, 0] = troops.post[unit]


@helper
def _deliberate(world: World, desk: Desk, tactician: Tactician) -> None:
    annealer, promised = tactician.annealer, tactician.finish_tick
    _pin_posts(world, annealer.best)
    if not reassess(world, desk, annealer):
        return
    while annealer.best_cost == math.inf:  # an edit, or another position than was forecast, has cut a unit's way
        unit, visit = annealer.forecast.cut_unit, annealer.forecast.cut_visit
        annealer.best.length[unit] = visit
        tactician.script.length[unit] = min(tactician.script.length[unit], visit)
        start_thinking(annealer, True)
        if not reassess(world, desk, annealer):
            return
    tactician.to_reassess = False
    slip = world.tick - 1 + annealer.forecast.finish - promised
    bloodier = tactician.seen_dead + annealer.forecast.gunfire.losses > tactician.losses
    if has_converged(annealer) and (bloodier or abs(slip) > max(_MISS_TICKS, annealer.forecast.finish / 100)):
        start_thinking(annealer, False)
    if not (has_converged(annealer) or tactician.holding):
        think(world, desk, annealer)
    _write_script(world, desk, tactician)


@inlined
def _seed_fronts(world: World, desk: Desk, wall: int) -> None:
    """Seed the cells from which one can step into a wall, at the cost of that step."""
    graph = world.site.graph
    for k in range(DIRECTIONS):
        cell = wall + graph.neighbours.offset[k]
        if graph.access[cell] == PASSABLE:
            seed(desk.search, cell, graph.neighbours.length[k] if can_move(graph, wall, k) else 2.001)


@helper
def _send(world: World, desk: Desk, graph: Graph, unit: int, target: int, cell: int) -> bool:
    """Order a unit to attack a target from a cell or, with NONE, from the nearest. Returns False if there is no way."""
    key = cell if cell != NONE else target
    if desk.field_key != key:
        begin_field(world, desk, key)
        if cell == NONE and not is_building(world.site, target):
            _seed_fronts(world, desk, target)
        elif cell == NONE:
            seed_round(world, desk, target, 0.0, NONE)
        elif world.site.graph.access[cell] == PASSABLE:
            seed(desk.search, cell, 0.0)
    start = best_start_on(graph, world, desk, walls_shut(), unit, math.inf)[0]
    if start != NONE:
        give_order(world, unit, lay_route_on(graph, world, desk, walls_shut(), start), target, ASK_AT_WALLS)
    return start != NONE


@inlined
def _follows(world: World, unit: int, target: int, cell: int, changed: bool) -> bool:
    troops = world.troops
    if troops.target[unit] != target or troops.at_walls[unit] != ASK_AT_WALLS:
        return False
    right_cell = cell == NONE or troops.goal[unit] == cell
    if troops.engaged[unit] != NONE:
        return right_cell or troops.post[unit] == cell
    return right_cell and not changed and troops.state[unit] != BLOCKED_IN


@helper
def _order_band(world: World, desk: Desk, tactician: Tactician, band: int, changed: bool) -> bool:
    """Returns whether a member was found cut off from its band. It is then left to the stopgap."""
    troops, roster, script, unit, strayed = (
        world.troops,
        tactician.roster,
        tactician.script,
        tactician.roster.first[band],
        False,
    )
    target, cell = script.target[band, 0], script.cell[band, 0]
    while unit != NONE:
        if is_armed(troops, unit) and roster.band[unit] == band:
            troops.group[unit], leads = roster.shadow.troops.group[band], unit == roster.first[band]
            settled = not leads and troops.engaged[unit] == target == troops.target[unit]
            if script.length[band] == 0:
                if tactician.left_standing == 0 and not is_banded(world, tactician.roster):
                    cancel_order(world, unit)
            elif not (
                settled
                or _follows(world, unit, target, cell, changed)
                or _send(world, desk, tactician.caution.graph, unit, target, cell)
                or _send(world, desk, tactician.caution.graph, unit, target, NONE)
            ):
                cancel_order(world, unit)
                roster.band[unit], strayed = band if leads else NONE, True
        unit = roster.next[unit]
    return strayed


@helper
def _give_orders(world: World, desk: Desk, tactician: Tactician, changed: bool) -> bool:
    desk.field_key = desk.field_tick = NONE
    strayed = False
    for band in range(tactician.planned_bands):
        strayed |= _order_band(world, desk, tactician, band, changed)
    desk.field_key = desk.field_tick = NONE
    return strayed


@helper
def command_units(world: World, desk: Desk, tactician: Tactician, newcomers: int, changed: bool) -> bool:
    """One tick. There must be an armed unit and a building. Returns whether some unit still waits for a plan."""
    _catch_up(world, desk, tactician, newcomers, changed)
    left_before, strayed = tactician.left_standing, changed and _give_orders(world, desk, tactician, True)
    if tactician.to_reassess or not has_converged(tactician.annealer):
        _deliberate(tactician.roster.shadow, desk, tactician)
        strayed |= _give_orders(world, desk, tactician, False)
    if changed or strayed or newcomers < world.troops.landed or tactician.left_standing > left_before:
        desk.field_tick = NONE
        send_to_nearest(
            world,
            desk,
            tactician.caution,
            0 if tactician.left_standing or is_banded(world, tactician.roster) else tactician.planned_bands,
        )
    return tactician.to_reassess or tactician.planned_bands < tactician.roster.count
