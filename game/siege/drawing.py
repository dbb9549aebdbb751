"""Kernels that turn a field into figures and sprites. They only read it."""

import math

from engine.crowd.bodies import BEHAVIOUR_COUNT
from engine.crowd.chokepoints import SLOTS
from engine.crowd.wall_collision import centre_of, length_of
from engine.crowd.waypoints import waypoint_ahead
from engine.grid.spatial_hash import bin_at
from engine.kernels import NONE, Bundle, Ints, Longs, helper, inlined, kernel
from engine.siege.state import BRIDGES, COMMANDER, TICK_S, SiegeState
from game.render.kernels.figures import (
    ABSENT,
    FALLEN,
    FEET_BELOW_CELLS,
    HOPPING,
    STANDING,
    STRIKING,
    Figures,
    interpolated_position,
)
from game.render.kernels.sprite_buffer import UNTINTED, Art, SpriteBuffer, View, put, put_line, with_alpha

PATHS, FORCES, STATES, RESERVATIONS, HASH = (1 << bit for bit in (0, 2, 3, 4, 6))
"""The bits of the overlays that are drawn here; overlay 1 has the lowest."""
SHOWN_SLOTS = 16
_MOST_PATHS = 8
_MOST_FORCES = 80
_MOST_TETHERS = 60
_COMMANDER_SIZE = 1.5
_SMALL_SIZE = 0.8
_SMALL_HP = 30
_ARROWS_PER_SECOND = 2.5
_FORCE_CELLS = 2.2
"""The length of a force that takes the whole budget."""


class Kit(Bundle):
    """Siege's frames, and then its tints."""

    enemy_badges: Ints
    ally_badges: Ints
    commander: int
    archer: int
    arrow: int
    flag: int
    forces: Longs
    royal: int
    raw: int
    smooth: int
    replanned: int
    waiting: int
    booked: int


@kernel
def dress(figures: Figures, siege: SiegeState, kit: Kit, frames: Ints) -> None:
    """A figure for each body, in its row."""
    bodies = siege.bodies
    fighters = siege.fighters
    figures.count = len(bodies.x)
    for body in range(figures.count):
        since = fighters.since_tick[body]
        if not bodies.active[body] and since == NONE:
            figures.pose[body] = ABSENT
            continue
        moving = length_of(bodies.vx[body], bodies.vy[body]) > 0.12 * bodies.speed[body]
        pose = STRIKING if fighters.striking[body] else HOPPING if moving else STANDING
        if siege.world.outcome:  # The winners jump for joy.
            defended = (
                siege.bodies.active[COMMANDER] and siege.world.site.graph.hp[siege.world.site.buildings.cell[0]] > 0
            )
            pose = HOPPING if defended == (body < siege.first_attacker) else STANDING
        figures.pose[body] = pose if bodies.active[body] else FALLEN
        figures.x[body], figures.y[body] = bodies.x[body], bodies.y[body]
        figures.last_x[body], figures.last_y[body] = bodies.last_x[body], bodies.last_y[body]
        reach = (
            -0.3 if COMMANDER < body < siege.first_attacker and fighters.striking[body] else 0.0
        )  # An archer hardly lunges.
        figures.facing_x[body] = fighters.look_x[body] * (1 + 2 * reach)
        figures.facing_y[body] = fighters.look_y[body] * (1 + 2 * reach)
        figures.speed[body] = bodies.speed[body]
        figures.health[body] = siege.world.troops.hp[body] / siege.world.troops.full_hp[body]
        figures.since[body] = -1e9 if since == NONE else since * TICK_S
        figures.size[body] = _SMALL_SIZE if siege.world.troops.full_hp[body] < _SMALL_HP else 1.1
        if body >= siege.first_attacker:
            figures.frame[body] = frames[siege.world.troops.type[body]]
        else:
            figures.frame[body] = kit.commander if body == COMMANDER else kit.archer
    figures.size[COMMANDER] = _COMMANDER_SIZE


@inlined
def _put_ring(sheet: SpriteBuffer, art: Art, x: float, y: float, size: float, tint: int) -> None:
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, size, 0.64 * size, tint, 0.0)


@inlined
def _is_sampled(siege: SiegeState, body: int, most: int) -> bool:
    """Of a large crowd, only some are drawn in detail. The choice changes seldom, so that nothing flickers."""
    every = 1
    while every * most < siege.world.troops.count:
        every = 2 * every + 1
    return siege.bodies.active[body] and (body < siege.first_attacker or body % every == 0)


@helper
def _put_path(
    sheet: SpriteBuffer, art: Art, kit: Kit, siege: SiegeState, body: int, start: tuple[float, float]
) -> None:
    bodies = siege.bodies
    graph = siege.world.site.graph
    x, y = start
    leads = body == COMMANDER
    if waypoint_ahead(bodies, body, 0) == NONE:
        return
    for cell in siege.path_requests.raw[body, : siege.path_requests.raw_count[body]]:
        at_x, at_y = centre_of(graph, cell)
        size = 0.8 if leads else 0.3
        put(sheet, art.solid, at_x, at_y, size, size, with_alpha(kit.raw, 0.55 if leads else 0.8), 0.0)
    for ahead in range(1 if bodies.override_cell[body] != NONE else bodies.waypoint_room):
        cell = bodies.override_cell[body] if bodies.override_cell[body] != NONE else waypoint_ahead(bodies, body, ahead)
        if cell == NONE:
            break
        to_x, to_y = centre_of(graph, cell)
        put_line(sheet, art, x, y, to_x, to_y, 0.18 if leads else 0.1, kit.smooth)
        put(sheet, art.dot, to_x, to_y, 0.42, 0.42, kit.smooth, 0.0)
        x, y = to_x, to_y


@helper
def _put_bins(sheet: SpriteBuffer, art: Art, siege: SiegeState) -> None:
    bins = siege.bodies.bins
    graph = siege.world.site.graph
    side = bins.side
    faint = with_alpha(art.ink, 0.3)
    for column in range(1, int(graph.width / side) + 1):
        put(sheet, art.solid, column * side, graph.height / 2, 0.06, float(graph.height), faint, 0.0)
    for row in range(1, int(graph.height / side) + 1):
        put(sheet, art.solid, graph.width / 2, row * side, float(graph.width), 0.06, faint, 0.0)
    for entry in range(bins.mask + 1):
        count = 0
        body = bins.first[entry]
        while body != NONE:
            count = count + 1
            body = bins.next[body]
        if count:
            column, row = bin_at(bins, entry)
            tint = art.walking if count < 3 else art.warning if count < 6 else art.breaking
            put(sheet, art.solid, (column + 0.5) * side, (row + 0.5) * side, side, side, with_alpha(tint, 0.7), 0.0)


@inlined
def _gate_box(siege: SiegeState, gate: int) -> tuple[float, float, float, float]:
    graph = siege.world.site.graph
    gates = siege.gates
    x, y = centre_of(graph, gates.first[gate])
    far_x, far_y = centre_of(graph, gates.last[gate])
    return (x + far_x) / 2, (y + far_y) / 2, far_x - x + 1, far_y - y + 1


@helper
def _put_slots(sheet: SpriteBuffer, art: Art, kit: Kit, siege: SiegeState, gate: int) -> None:
    """The next few seconds of a chokepoint's table, with now on the left."""
    gates = siege.gates
    x, y, _, height = _gate_box(siege, gate)
    now = int(siege.bodies.time_s / gates.slot_s[gate])
    step = 0.42 if gates.barrier[gate] == BRIDGES else 0.2
    y -= height / 2 + 1.1
    put(sheet, art.solid, x, y, step * SHOWN_SLOTS + 0.16, 0.66, art.ink, 0.0)
    for slot in range(now, now + SHOWN_SLOTS):
        tint = kit.booked if gates.booked[gate, slot % SLOTS] == slot else with_alpha(art.cream, 0.2)
        put(sheet, art.solid, x + (slot - now + 0.5 - SHOWN_SLOTS / 2) * step, y, 0.78 * step, 0.48, tint, 0.0)


@kernel
def put_under(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, kit: Kit, shown: int
) -> None:
    """What lies on the ground: the Commander's ring and flag, and most of the overlays."""
    bodies = siege.bodies
    gates = siege.gates
    graph = siege.world.site.graph
    if shown & HASH and siege.world.tick > 0:
        _put_bins(sheet, art, siege)
    for gate in range(gates.count if shown & RESERVATIONS else 0):
        x, y, width, height = _gate_box(siege, gate)
        put(sheet, art.solid, x, y, width, height, with_alpha(kit.booked, 0.75), 0.0)
    for body in range(bodies.count if shown & (PATHS | RESERVATIONS) else 0):
        x, y = interpolated_position(figures, view, body)
        if shown & PATHS and _is_sampled(siege, body, _MOST_PATHS):
            _put_path(sheet, art, kit, siege, body, (x, y))
        if shown & PATHS and bodies.active[body] and bodies.time_s - bodies.replanned_at_s[body] < 1.2:
            _put_ring(sheet, art, x, y, 1.7, kit.replanned)
        if shown & RESERVATIONS and bodies.active[body] and gates.choice[body] != NONE:
            if bodies.waiting[body]:
                _put_ring(sheet, art, x, y, 1.4, kit.waiting)
            if _is_sampled(siege, body, _MOST_TETHERS):
                to_x, to_y, _, _ = _gate_box(siege, gates.choice[body])
                put_line(sheet, art, x, y, to_x, to_y, 0.06, with_alpha(kit.booked, 0.6))
    leader = COMMANDER
    if bodies.active[leader]:
        x, y = interpolated_position(figures, view, leader)
        _put_ring(sheet, art, x, y, 1.9, kit.royal)
        if siege.path_requests.goal[leader] != NONE and bodies.waypoint_end[leader] > bodies.waypoint_at[leader]:
            x, y = centre_of(graph, bodies.way[bodies.waypoint_end[leader] - 1])
            put(sheet, kit.flag, x + 0.05, y - 0.35, 1.4, 1.4, UNTINTED, 0.0)


@helper
def _put_forces(sheet: SpriteBuffer, art: Art, kit: Kit, siege: SiegeState, body: int, x: float, y: float) -> None:
    bodies = siege.bodies
    for behaviour in range(BEHAVIOUR_COUNT):
        dx, dy = bodies.force_x[body, behaviour], bodies.force_y[body, behaviour]
        share = length_of(dx, dy)
        if share > 0.03:
            scale = _FORCE_CELLS / math.sqrt(share * max(share, 1.0))  # By the root, or small forces would not show.
            put_line(sheet, art, x, y, x + dx * scale, y + dy * scale, 0.13, kit.forces[behaviour])
            put(sheet, art.dot, x + dx * scale, y + dy * scale, 0.34, 0.34, kit.forces[behaviour], 0.0)
    put_line(sheet, art, x, y, x + 0.35 * bodies.vx[body], y + 0.35 * bodies.vy[body], 0.07, art.ink)


@kernel
def put_over(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, kit: Kit, shown: int
) -> None:
    """What is in the air: arrows, forces, states and the tables of slots."""
    bodies = siege.bodies
    fighters = siege.fighters
    for ally in range(COMMANDER + 1, siege.first_attacker if siege.world.outcome == 0 else 0):
        if bodies.active[ally] and fighters.striking[ally] and fighters.foe[ally] != NONE:
            x, y = interpolated_position(figures, view, ally)
            to_x, to_y = interpolated_position(figures, view, fighters.foe[ally])
            along = (view.seconds * _ARROWS_PER_SECOND + ally * 0.381) % 1
            dx, dy = to_x - x, to_y - y
            lift = 0.3 + 2.4 * along * (1 - along)
            climb = 2.4 * (1 - 2 * along)
            put(sheet, kit.arrow, x + dx * along, y + dy * along - lift, 0.9, 0.9, UNTINTED, math.atan2(dy - climb, dx))
    for body in range(bodies.count if shown & (FORCES | STATES) else 0):
        x, y = interpolated_position(figures, view, body)
        if shown & FORCES and _is_sampled(siege, body, _MOST_FORCES):
            _put_forces(sheet, art, kit, siege, body, x, y)
        if shown & STATES and bodies.active[body] and body != COMMANDER:
            hostile = body >= siege.first_attacker
            state = max(siege.enemies.state[body] if hostile else siege.allies.state[body], 0)
            frame = kit.enemy_badges[state] if hostile else kit.ally_badges[state]
            size = 0.8 * figures.size[body]
            put(sheet, frame, x, y - 1.4 * figures.size[body], size, size, UNTINTED, 0.0)
    for gate in range(siege.gates.count if shown & RESERVATIONS else 0):
        if siege.gates.barrier[gate] == BRIDGES or siege.gates.queue[gate]:
            _put_slots(sheet, art, kit, siege, gate)
