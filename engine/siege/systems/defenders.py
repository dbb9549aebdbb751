"""The Commander, and what an ally does on entering, in and on leaving each state."""

from engine.crowd.bodies import EVADE, PATH, PURSUE, only_behaviour
from engine.crowd.decisions.state_machine import stepper
from engine.crowd.formations import join_formation
from engine.crowd.neighbours import nearest_body
from engine.crowd.wall_collision import length_of
from engine.kernels import NONE, helper, inlined
from engine.siege.state import ATTACKERS, SiegeState, cell_of, gap, health, sees
from engine.siege.systems.attacks import hit_fighter
from engine.siege.systems.marching import cells_away
from engine.siege.systems.path_requests import follow_requested_path, halt, request_path
from engine.siege.transitions import Ally, Signal

SPACING_CELLS = 1.05
_AT_POST_CELLS = 4.2
_LEASH_CELLS = 5.5
"""An ally takes up a fight within the first of its post, and breaks it off beyond the second."""
_STEP_UP_CELLS = 1.5
"""How far beyond its bow's range it will go to meet a foe."""
_SHIES_BELOW = 0.4
_SHY_CELLS = 2.0
_STEADY_CELLS_PER_S = 1.5
"""It cannot shoot while it moves faster than this."""


@inlined
def _nearest_enemy(field: SiegeState, body: int, cells: float) -> int:
    return nearest_body(field.bodies, field.bodies.x[body], field.bodies.y[body], cells, ATTACKERS, field.found)


@helper
def step_commander(field: SiegeState) -> None:
    """He goes where he is sent, and strikes whoever comes within reach."""
    body = field.commander
    reach = field.terms.sword_cells + 0.2
    field.bodies.anchored[body] = not follow_requested_path(field, body)
    if not sees(field, body, field.fighters.foe[body], reach):
        field.fighters.foe[body] = _nearest_enemy(field, body, reach)
    if sees(field, body, field.fighters.foe[body], reach):
        hit_fighter(field, body, field.fighters.foe[body], True)


@helper
def _from_post(field: SiegeState, ally: int) -> float:
    return cells_away(field, ally, field.fighters.home[ally]) if field.guarding else gap(field, ally, field.commander)


@helper
def _finds_foe(field: SiegeState, ally: int) -> bool:
    """Arrows fly over walls, but it steps up only to a foe whom it can walk to."""
    bow = field.terms.bow_cells
    foe = field.fighters.foe[ally] = _nearest_enemy(field, ally, bow + _STEP_UP_CELLS)
    return gap(field, ally, foe) <= bow or sees(field, ally, foe, bow + _STEP_UP_CELLS)


@helper
def take_slot(field: SiegeState, ally: int) -> None:
    """The living close ranks."""
    place = count = 0
    for other in range(field.commander + 1, len(field.spotted)):
        place = place + (field.bodies.active[other] and other < ally)
        count = count + field.bodies.active[other]
    join_formation(field.bodies, ally, field.commander, field.formation, place, count, SPACING_CELLS)


@helper
def _follow(field: SiegeState, ally: int) -> None:
    """Keep the slot; from far off, find the way to the Commander first."""
    if sees(field, ally, field.commander, 12.0) or (
        field.path_requests.goal[ally] == NONE and _from_post(field, ally) < 5
    ):
        if field.path_requests.goal[ally] != NONE:
            halt(field, ally)
        take_slot(field, ally)
    elif not follow_requested_path(field, ally) and (field.world.tick + ally) % 15 == 0:
        only_behaviour(field.bodies, ally, PATH)
        request_path(field, ally, cell_of(field, field.commander))


@helper
def _engage(field: SiegeState, ally: int) -> None:
    bodies = field.bodies
    foe = field.fighters.foe[ally]
    in_range = gap(field, ally, foe) <= field.terms.bow_cells
    only_behaviour(bodies, ally, NONE if in_range or _from_post(field, ally) > _AT_POST_CELLS else PURSUE)
    bodies.quarry[ally] = bodies.hunter[ally] = foe
    bodies.weights[ally, EVADE] = 1.0 if health(field, ally) < _SHIES_BELOW else 0.0
    if in_range and length_of(bodies.vx[ally], bodies.vy[ally]) <= _STEADY_CELLS_PER_S:
        hit_fighter(field, ally, foe, False)


@helper
def _update(field: SiegeState, ally: int, state: int) -> int:
    duty = Signal.TO_GUARD.value if field.guarding else Signal.TO_FOLLOW.value
    on_the_move = not field.guarding and field.path_requests.goal[field.commander] != NONE
    if state == Ally.ENGAGE.value:
        if on_the_move or _from_post(field, ally) > _LEASH_CELLS or not _finds_foe(field, ally):
            return duty
        _engage(field, ally)
        return NONE
    if (state == Ally.GUARD.value) != field.guarding:
        return duty
    if state == Ally.FOLLOW.value:
        _follow(field, ally)
    elif (
        not follow_requested_path(field, ally) and _from_post(field, ally) > 1.5 and (field.world.tick + ally) % 30 == 0
    ):
        request_path(field, ally, field.fighters.home[ally])
    ready = not on_the_move and _from_post(field, ally) <= _AT_POST_CELLS
    return Signal.SEES_FOE.value if ready and _finds_foe(field, ally) else NONE


@helper
def _enter(field: SiegeState, ally: int, state: int) -> None:
    field.bodies.wary_cells[ally] = _SHY_CELLS
    only_behaviour(field.bodies, ally, PATH if state == Ally.GUARD.value else NONE)
    if state == Ally.GUARD.value:
        request_path(field, ally, field.fighters.home[ally])


@helper
def _leave(field: SiegeState, ally: int, state: int) -> None:
    halt(field, ally)
    if state == Ally.ENGAGE.value:
        field.fighters.foe[ally] = NONE


step_ally = stepper(_enter, _update, _leave)
