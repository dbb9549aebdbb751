"""The overlays that kernels draw: paths, forces, states, slots and the spatial hash. Sizes and widths are in cells."""

import math

from engine.crowd.bodies import BEHAVIOUR_COUNT
from engine.crowd.chokepoints import SLOTS
from engine.crowd.wall_collision import centre_of, length_of
from engine.crowd.waypoints import waypoint_ahead
from engine.grid.spatial_hash import bin_at
from engine.kernels import NONE, helper, inlined
from engine.siege.state import COMMANDER, RIVER_BARRIER, SiegeState
from game.render.kernels.figures import FEET_BELOW_CELLS, Figures, interpolated_position
from game.render.kernels.poses import is_small
from game.render.kernels.sprite_buffer import UNTINTED, Art, SpriteBuffer, View, put, put_line, with_alpha
from game.siege.art import SHOW_FORCES, SHOW_HASH, SHOW_PATHS, SHOW_SLOTS, SHOW_STATES, SiegeArt

BUSY_BIN_UNITS = 6
CROWDED_BIN_UNITS = 14
"""A bin of the spatial hash changes its colour at each of these counts."""
_BIN_MARK_SHARE = 0.55
"""A bin's colour fills only its middle, since a software renderer pays for every pixel."""
_MAX_HORDE_BADGES = 150
_MAX_PATHS = 8
_MAX_UNITS_WITH_FORCES = 80
_MAX_RESERVATION_LINES = 60
"""In a large crowd, these are drawn for a sample of about this many attackers."""
_SLOTS_SHOWN = 16
_REPLAN_MARK_SECONDS = 1.2
_RING_HEIGHT_SHARE = 0.64
"""A ring is flattened, so that it seems to lie on the ground."""
_FULL_FORCE_CELLS = 2.2
"""The length of the line for a force that takes the whole steering budget."""
_MIN_FORCE_SHARE = 0.03
_VELOCITY_LINE_SECONDS = 0.35
"""The line for a velocity ends where the unit would be after this long."""


@inlined
def put_ring(sheet: SpriteBuffer, art: Art, x: float, y: float, size: float, tint: int) -> None:
    """Append a ring round the feet of a unit."""
    put(sheet, art.ring, x, y + FEET_BELOW_CELLS, size, _RING_HEIGHT_SHARE * size, tint, 0.0)


@inlined
def _is_sampled(siege: SiegeState, unit: int, sample_size: int) -> bool:
    """Whether to draw a unit in detail. The sample changes only when the crowd doubles, so that nothing flickers."""
    step = 1
    while step * sample_size < siege.world.landed:
        step = 2 * step + 1
    attacker_index = unit - siege.first_attacker
    return siege.bodies.active[unit] and (attacker_index < 0 or attacker_index % step == 0)


@helper
def _put_path(
    sheet: SpriteBuffer, art: Art, siege_art: SiegeArt, siege: SiegeState, unit: int, position: tuple[float, float]
) -> None:
    """Append a unit's raw path and its waypoints. The Commander's are drawn larger."""
    bodies = siege.bodies
    graph = siege.world.site.graph
    requests = siege.path_requests
    if waypoint_ahead(bodies, unit, 0) == NONE:
        return
    is_commander = unit == COMMANDER
    square_size = 0.8 if is_commander else 0.3
    square_tint = with_alpha(siege_art.raw_path_tint, 0.55 if is_commander else 0.8)
    for cell in requests.raw_path[unit, : requests.raw_path_length[unit]]:
        cell_x, cell_y = centre_of(graph, cell)
        put(sheet, art.solid, cell_x, cell_y, square_size, square_size, square_tint, 0.0)

    # A unit with a reservation ignores its waypoints, and heads for the one cell that the chokepoint table gives it.
    is_guided = bodies.override_cell[unit] != NONE
    line_width = 0.18 if is_commander else 0.1
    x, y = position
    for ahead in range(1 if is_guided else bodies.waypoint_room):
        cell = bodies.override_cell[unit] if is_guided else waypoint_ahead(bodies, unit, ahead)
        if cell == NONE:
            break
        to_x, to_y = centre_of(graph, cell)
        put_line(sheet, art, x, y, to_x, to_y, line_width, siege_art.smoothed_path_tint)
        put(sheet, art.dot, to_x, to_y, 0.42, 0.42, siege_art.smoothed_path_tint, 0.0)
        x, y = to_x, to_y


@helper
def _put_spatial_hash(sheet: SpriteBuffer, art: Art, siege: SiegeState) -> None:
    """Append the borders of the bins, and colour each bin that holds units."""
    bins = siege.bodies.bins
    graph = siege.world.site.graph
    side = bins.side
    line_width = 0.06
    line_tint = with_alpha(art.ink, 0.3)
    for column in range(1, int(graph.width / side) + 1):
        put(sheet, art.solid, column * side, graph.height / 2, line_width, float(graph.height), line_tint, 0.0)
    for row in range(1, int(graph.height / side) + 1):
        put(sheet, art.solid, graph.width / 2, row * side, float(graph.width), line_width, line_tint, 0.0)
    for entry in range(bins.mask + 1):
        count = 0
        unit = bins.first[entry]
        while unit != NONE:
            count += 1
            unit = bins.next[unit]
        if count == 0:
            continue
        if count >= CROWDED_BIN_UNITS:
            tint = art.breaking
        elif count >= BUSY_BIN_UNITS:
            tint = art.warning
        else:
            tint = art.walking
        column, row = bin_at(bins, entry)
        size = _BIN_MARK_SHARE * side
        put(sheet, art.solid, (column + 0.5) * side, (row + 0.5) * side, size, size, with_alpha(tint, 0.85), 0.0)


@inlined
def _chokepoint_box(siege: SiegeState, chokepoint: int) -> tuple[float, float, float, float]:
    """A chokepoint's centre, width and height."""
    graph = siege.world.site.graph
    first_x, first_y = centre_of(graph, siege.chokepoints.first[chokepoint])
    last_x, last_y = centre_of(graph, siege.chokepoints.last[chokepoint])
    return (first_x + last_x) / 2, (first_y + last_y) / 2, last_x - first_x + 1, last_y - first_y + 1


@helper
def _put_slot_strip(sheet: SpriteBuffer, art: Art, siege_art: SiegeArt, siege: SiegeState, chokepoint: int) -> None:
    """Append a strip above a chokepoint that shows its next slots, with the present one on the left."""
    chokepoints = siege.chokepoints
    x, centre_y, _, height = _chokepoint_box(siege, chokepoint)
    y = centre_y - (height / 2 + 1.1)
    present_slot = int(siege.bodies.time_s / chokepoints.slot_s[chokepoint])
    slot_width = 0.42 if chokepoints.barrier[chokepoint] == RIVER_BARRIER else 0.2
    put(sheet, art.solid, x, y, slot_width * _SLOTS_SHOWN + 0.16, 0.66, art.ink, 0.0)
    for index in range(_SLOTS_SHOWN):
        slot = present_slot + index
        is_reserved = chokepoints.booked[chokepoint, slot % SLOTS] == slot
        tint = siege_art.reserved_tint if is_reserved else with_alpha(art.cream, 0.2)
        slot_x = x + (index + 0.5 - _SLOTS_SHOWN / 2) * slot_width
        put(sheet, art.solid, slot_x, y, 0.78 * slot_width, 0.48, tint, 0.0)


@helper
def _put_forces(
    sheet: SpriteBuffer, art: Art, siege_art: SiegeArt, siege: SiegeState, unit: int, position: tuple[float, float]
) -> None:
    """Append a line for each of a unit's steering forces, and one for its velocity."""
    bodies = siege.bodies
    x, y = position
    for behaviour in range(BEHAVIOUR_COUNT):
        force_x = bodies.force_x[unit, behaviour]
        force_y = bodies.force_y[unit, behaviour]
        share = length_of(force_x, force_y)
        if share > _MIN_FORCE_SHARE:
            # The length goes with the square root of the force, or small forces would not show.
            scale = _FULL_FORCE_CELLS / math.sqrt(share * max(share, 1.0))
            tip_x = x + force_x * scale
            tip_y = y + force_y * scale
            put_line(sheet, art, x, y, tip_x, tip_y, 0.13, siege_art.force_tints[behaviour])
            put(sheet, art.dot, tip_x, tip_y, 0.34, 0.34, siege_art.force_tints[behaviour], 0.0)
    ahead_x = x + _VELOCITY_LINE_SECONDS * bodies.vx[unit]
    ahead_y = y + _VELOCITY_LINE_SECONDS * bodies.vy[unit]
    put_line(sheet, art, x, y, ahead_x, ahead_y, 0.07, art.ink)


@inlined
def _state_badge(siege: SiegeState, siege_art: SiegeArt, unit: int) -> int:
    """The frame for a unit's state. Before its first step the state is NONE, and it gets the first state's badge."""
    if unit >= siege.first_attacker:
        return siege_art.enemy_badges[max(siege.enemy_machine.state[unit], 0)]
    return siege_art.ally_badges[max(siege.ally_machine.state[unit], 0)]


@helper
def put_overlays_under_units(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, siege_art: SiegeArt, overlays: int
) -> None:
    """Append the spatial hash, the chokepoints, the paths and the reservations, if their overlays are on."""
    bodies = siege.bodies
    chokepoints = siege.chokepoints
    if overlays & SHOW_HASH and siege.world.tick > 0:
        _put_spatial_hash(sheet, art, siege)
    if overlays & SHOW_SLOTS:
        for chokepoint in range(chokepoints.count):
            x, y, width, height = _chokepoint_box(siege, chokepoint)
            put(sheet, art.solid, x, y, width, height, with_alpha(siege_art.reserved_tint, 0.75), 0.0)
    if not overlays & (SHOW_PATHS | SHOW_SLOTS):
        return
    for unit in range(bodies.count):
        if not bodies.active[unit]:
            continue
        x, y = interpolated_position(figures, view, unit)
        if overlays & SHOW_PATHS:
            if _is_sampled(siege, unit, _MAX_PATHS):
                _put_path(sheet, art, siege_art, siege, unit, (x, y))
            if bodies.time_s - bodies.replanned_at_s[unit] < _REPLAN_MARK_SECONDS:
                put_ring(sheet, art, x, y, 1.7, siege_art.replanned_tint)
        if overlays & SHOW_SLOTS and chokepoints.choice[unit] != NONE:
            if bodies.waiting[unit]:
                put_ring(sheet, art, x, y, 1.4, siege_art.queueing_tint)
            if _is_sampled(siege, unit, _MAX_RESERVATION_LINES):
                to_x, to_y, _, _ = _chokepoint_box(siege, chokepoints.choice[unit])
                put_line(sheet, art, x, y, to_x, to_y, 0.06, with_alpha(siege_art.reserved_tint, 0.6))


@helper
def put_overlays_over_units(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, siege_art: SiegeArt, overlays: int
) -> None:
    """Append the forces, the state badges and the strips of slots, if their overlays are on."""
    chokepoints = siege.chokepoints
    if overlays & (SHOW_FORCES | SHOW_STATES):
        for unit in range(siege.bodies.count):
            x, y = interpolated_position(figures, view, unit)
            if overlays & SHOW_FORCES and _is_sampled(siege, unit, _MAX_UNITS_WITH_FORCES):
                _put_forces(sheet, art, siege_art, siege, unit, (x, y))
            has_badge = _is_sampled(siege, unit, _MAX_HORDE_BADGES) or not is_small(figures, unit)
            if overlays & SHOW_STATES and siege.bodies.active[unit] and unit != COMMANDER and has_badge:
                badge_size = 0.8 * figures.size[unit]
                badge_y = y - 1.4 * figures.size[unit]
                put(sheet, _state_badge(siege, siege_art, unit), x, badge_y, badge_size, badge_size, UNTINTED, 0.0)
    if overlays & SHOW_SLOTS:
        for chokepoint in range(chokepoints.count):
            if chokepoints.barrier[chokepoint] == RIVER_BARRIER or chokepoints.queue[chokepoint] > 0:
                _put_slot_strip(sheet, art, siege_art, siege, chokepoint)
