"""The Commander, and what an ally does on entering, in and on leaving each state."""

from engine.crowd.bodies import EVADE, PATH, PURSUE, only_behaviour
from engine.crowd.decisions.state_machine import make_step_function
from engine.crowd.formations import join_formation
from engine.crowd.neighbours import nearest_body
from engine.crowd.wall_collision import length_of
from engine.kernels import NONE, helper, inlined
from engine.siege.state import COMMANDER, SiegeState, cell_of, gap, health, sees
from engine.siege.systems.attacks import hit_fighter
from engine.siege.systems.marching import cells_away
from engine.siege.systems.path_requests import follow_requested_path, halt, request_path
from engine.siege.transitions import Ally, Signal
from engine.sim.unit_table import ATTACKERS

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
def _nearest_enemy(siege: SiegeState, body: int, cells: float) -> int:
    return nearest_body(siege.bodies, siege.bodies.x[body], siege.bodies.y[body], cells, ATTACKERS, siege.found)


@helper
def step_commander(siege: SiegeState) -> None:
    """He goes where he is sent, and strikes whoever comes within reach."""
    body = COMMANDER
    reach = siege.terms.sword_cells + 0.2
    siege.bodies.anchored[body] = not follow_requested_path(siege, body)
    if not sees(siege, body, siege.fighters.foe[body], reach):
        siege.fighters.foe[body] = _nearest_enemy(siege, body, reach)
    if sees(siege, body, siege.fighters.foe[body], reach):
        hit_fighter(siege, body, siege.fighters.foe[body], True)


@helper
def _from_post(siege: SiegeState, ally: int) -> float:
    return cells_away(siege, ally, siege.fighters.home[ally]) if siege.guarding else gap(siege, ally, COMMANDER)


@helper
def _finds_foe(siege: SiegeState, ally: int) -> bool:
    """Arrows fly over walls, but it steps up only to a foe whom it can walk to."""
    bow = siege.terms.bow_cells
    foe = siege.fighters.foe[ally] = _nearest_enemy(siege, ally, bow + _STEP_UP_CELLS)
    return gap(siege, ally, foe) <= bow or sees(siege, ally, foe, bow + _STEP_UP_CELLS)


@helper
def take_slot(siege: SiegeState, ally: int) -> None:
    """The living close ranks."""
    place = count = 0
    for other in range(COMMANDER + 1, siege.first_attacker):
        place = place + (siege.bodies.active[other] and other < ally)
        count = count + siege.bodies.active[other]
    join_formation(siege.bodies, ally, COMMANDER, siege.formation, place, count, SPACING_CELLS)


@helper
def _follow(siege: SiegeState, ally: int) -> None:
    """Keep the slot; from far off, find the way to the Commander first."""
    if sees(siege, ally, COMMANDER, 12.0) or (siege.path_requests.goal[ally] == NONE and _from_post(siege, ally) < 5):
        if siege.path_requests.goal[ally] != NONE:
            halt(siege, ally)
        take_slot(siege, ally)
    elif not follow_requested_path(siege, ally) and (siege.world.tick + ally) % 15 == 0:
        only_behaviour(siege.bodies, ally, PATH)
        request_path(siege, ally, cell_of(siege, COMMANDER))


@helper
def _engage(siege: SiegeState, ally: int) -> None:
    bodies = siege.bodies
    foe = siege.fighters.foe[ally]
    in_range = gap(siege, ally, foe) <= siege.terms.bow_cells
    only_behaviour(bodies, ally, NONE if in_range or _from_post(siege, ally) > _AT_POST_CELLS else PURSUE)
    bodies.quarry[ally] = bodies.hunter[ally] = foe
    bodies.weights[ally, EVADE] = 1.0 if health(siege, ally) < _SHIES_BELOW else 0.0
    if in_range and length_of(bodies.vx[ally], bodies.vy[ally]) <= _STEADY_CELLS_PER_S:
        hit_fighter(siege, ally, foe, False)


@helper
def _update(siege: SiegeState, ally: int, state: int) -> int:
    duty = Signal.TO_GUARD.value if siege.guarding else Signal.TO_FOLLOW.value
    on_the_move = not siege.guarding and siege.path_requests.goal[COMMANDER] != NONE
    if state == Ally.ENGAGE.value:
        if on_the_move or _from_post(siege, ally) > _LEASH_CELLS or not _finds_foe(siege, ally):
            return duty
        _engage(siege, ally)
        return NONE
    if (state == Ally.GUARD.value) != siege.guarding:
        return duty
    if state == Ally.FOLLOW.value:
        _follow(siege, ally)
    elif (
        not follow_requested_path(siege, ally) and _from_post(siege, ally) > 1.5 and (siege.world.tick + ally) % 30 == 0
    ):
        request_path(siege, ally, siege.fighters.home[ally])
    ready = not on_the_move and _from_post(siege, ally) <= _AT_POST_CELLS
    return Signal.SEES_FOE.value if ready and _finds_foe(siege, ally) else NONE


@helper
def _enter(siege: SiegeState, ally: int, state: int) -> None:
    siege.bodies.flee_radius_cells[ally] = _SHY_CELLS
    only_behaviour(siege.bodies, ally, PATH if state == Ally.GUARD.value else NONE)
    if state == Ally.GUARD.value:
        request_path(siege, ally, siege.fighters.home[ally])


@helper
def _leave(siege: SiegeState, ally: int, state: int) -> None:
    halt(siege, ally)
    if state == Ally.ENGAGE.value:
        siege.fighters.foe[ally] = NONE


step_ally = make_step_function(_enter, _update, _leave)
