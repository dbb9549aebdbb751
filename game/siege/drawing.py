"""Kernels that turn a `SiegeState` into figures and sprites. They never change it."""

from engine.crowd.wall_collision import centre_of
from engine.kernels import NONE, Ints, inlined, kernel
from engine.siege.state import BASE, COMMANDER, FIRST_ALLY, SECONDS_PER_TICK, SiegeState, current_speed, health
from engine.sim.site import centre_of as target_centre
from game.render.kernels.figures import (
    ABSENT,
    DEFENDER,
    FALLEN,
    HERO,
    HOPPING,
    STANDING,
    STRIKING,
    Figures,
    interpolated_position,
)
from game.render.kernels.projectiles import arrow_arc, put_arrow
from game.render.kernels.sprite_buffer import UNTINTED, Art, SpriteBuffer, View, put
from game.render.kernels.troops import Armament, arm_figure
from game.siege.art import SiegeArt
from game.siege.overlay_drawing import put_overlays_over_units, put_overlays_under_units

_SIZE_IN_RADII = 3.8
_HORDE_BELOW_RADIUS_CELLS = 0.26
_HORDE_SIZE_CELLS = 0.78
_MIN_SIZE_CELLS = 1.2
"""Any other unit is much larger than one of a horde, so that it can be picked out."""
_COMMANDER_SIZE_CELLS = 1.6
_MIN_HOPPING_SPEED_SHARE = 0.12
_ARCHER_LUNGE_SHARE = 0.4
"""A figure that strikes lunges along its facing vector. An archer's is shortened to this, so that it hardly moves."""
_LONG_AGO_SECONDS = -1e9

_FLAG_SIZE_CELLS = 1.4
_ARROWS_PER_SECOND = 2.5
_ARROW_PHASE_STEP = 0.381
"""Each archer is this share of a shot ahead of the one before, so that they do not shoot in unison."""


@inlined
def _figure_size(radius_cells: float) -> float:
    if radius_cells < _HORDE_BELOW_RADIUS_CELLS:
        return _HORDE_SIZE_CELLS
    return max(_SIZE_IN_RADII * radius_cells, _MIN_SIZE_CELLS)


@inlined
def _pose(siege: SiegeState, unit: int) -> int:
    bodies = siege.bodies
    site = siege.world.site
    if not bodies.active[unit]:
        return FALLEN
    if siege.world.outcome:  # The winners jump for joy.
        defenders_won = site.graph.hp[site.buildings.cell[BASE]] > 0
        is_defender = unit < siege.first_attacker
        return HOPPING if is_defender == defenders_won else STANDING
    if siege.combat.is_striking[unit]:
        return STRIKING
    return HOPPING if current_speed(siege, unit) > _MIN_HOPPING_SPEED_SHARE * bodies.speed[unit] else STANDING


@kernel
def fill_figures(figures: Figures, siege: SiegeState, siege_art: SiegeArt, frame_by_type: Ints) -> None:
    """Write each unit's figure, in the unit's own row."""
    bodies = siege.bodies
    combat = siege.combat
    troops = siege.world.troops
    figures.count = len(bodies.x)
    for unit in range(figures.count):
        since_tick = combat.spawn_or_death_tick[unit]
        if not bodies.active[unit] and since_tick == NONE:
            figures.pose[unit] = ABSENT
            continue
        figures.pose[unit] = _pose(siege, unit)
        figures.x[unit] = bodies.x[unit]
        figures.y[unit] = bodies.y[unit]
        figures.last_x[unit] = bodies.last_x[unit]
        figures.last_y[unit] = bodies.last_y[unit]
        is_archer = FIRST_ALLY <= unit < siege.first_attacker
        lunge_share = _ARCHER_LUNGE_SHARE if is_archer and combat.is_striking[unit] else 1.0
        figures.facing_x[unit] = combat.look_x[unit] * lunge_share
        figures.facing_y[unit] = combat.look_y[unit] * lunge_share
        figures.speed[unit] = bodies.speed[unit]
        figures.health[unit] = health(siege, unit)
        figures.since[unit] = _LONG_AGO_SECONDS if since_tick == NONE else since_tick * SECONDS_PER_TICK
        figures.size[unit] = _figure_size(bodies.radius[unit])
        if unit == COMMANDER:
            figures.frame[unit] = siege_art.commander
            figures.role[unit] = HERO
        elif is_archer:
            figures.frame[unit] = siege_art.archer
            figures.role[unit] = DEFENDER
        else:
            figures.frame[unit] = frame_by_type[troops.type[unit]]
    figures.size[COMMANDER] = _COMMANDER_SIZE_CELLS


@kernel
def arm_enemies(figures: Figures, siege: SiegeState, armament: Armament) -> None:
    """Give the enemies' figures their weapons, and aim them at what they are hitting."""
    troops = siege.world.troops
    for enemy in range(siege.first_attacker, troops.count):
        arm_figure(figures, enemy, armament, troops.type[enemy])
        opponent = siege.combat.opponent[enemy]
        if troops.hit[enemy] != NONE:
            figures.aim_x[enemy], figures.aim_y[enemy] = target_centre(siege.world.site, troops.hit[enemy])
        elif opponent != NONE:
            figures.aim_x[enemy], figures.aim_y[enemy] = troops.x[opponent], troops.y[opponent]


@kernel
def put_under_units(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, siege_art: SiegeArt, overlays: int
) -> None:
    """Append what lies on the ground: most of the overlays, and the flag at the Commander's destination."""
    bodies = siege.bodies
    put_overlays_under_units(sheet, art, view, figures, siege, siege_art, overlays)
    if not bodies.active[COMMANDER]:
        return
    has_waypoints = bodies.waypoint_end[COMMANDER] > bodies.waypoint_at[COMMANDER]
    if siege.path_requests.goal[COMMANDER] != NONE and has_waypoints:
        x, y = centre_of(siege.world.site.graph, bodies.way[bodies.waypoint_end[COMMANDER] - 1])
        # The offset puts the foot of the pole on the cell.
        put(sheet, siege_art.flag, x + 0.05, y - 0.35, _FLAG_SIZE_CELLS, _FLAG_SIZE_CELLS, UNTINTED, 0.0)


@kernel
def put_over_units(
    sheet: SpriteBuffer, art: Art, view: View, figures: Figures, siege: SiegeState, siege_art: SiegeArt, overlays: int
) -> None:
    """Append what is in the air: the arrows, and the rest of the overlays."""
    combat = siege.combat
    if not siege.world.outcome:
        for ally in range(FIRST_ALLY, siege.first_attacker):
            if siege.bodies.active[ally] and combat.is_striking[ally] and combat.opponent[ally] != NONE:
                x, y = interpolated_position(figures, view, ally)
                to_x, to_y = interpolated_position(figures, view, combat.opponent[ally])
                progress = (view.seconds * _ARROWS_PER_SECOND + ally * _ARROW_PHASE_STEP) % 1
                put_arrow(sheet, art, arrow_arc(x, y, to_x, to_y), progress)
    put_overlays_over_units(sheet, art, view, figures, siege, siege_art, overlays)
