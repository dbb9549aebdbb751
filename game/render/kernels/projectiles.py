"""Draws what flies in an arc: arrows, stones, and shells with their bursts."""

import math

from engine.kernels import helper, inlined, kernel
from game.render.kernels.figures import MIN_ANIMATED_ZOOM, STRIKING, Figures, interpolated_position
from game.render.kernels.sprite_buffer import (
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    in_view,
    put,
    put_dashed_circle,
    put_line,
    with_alpha,
)
from game.render.kernels.weapons import BOW, attack_phase, release_phase, shoots

SHELL_LANDS = 0.6
"""A shell flies for this share of the time between two shots, and its burst takes the rest."""
MAX_DRAWN_RADIUS_CELLS = 4096.0
"""A circle this large covers any map."""
_MAX_MISSILES = 300
_MAX_TRAJECTORIES = 24
"""With more shooters than these in view, only a sample of them show their missiles, and the dotted lines of those."""
_MAX_TRAJECTORY_DASHES = 24
_LAUNCH_HEIGHT_CELLS = 0.2
_ARM_HEIGHT_CELLS = 0.7
# The height of an arc, as a share of the distance that it spans.
_ARROW_LOFT = 0.16
_STONE_LOFT = 0.3
_SHELL_LOFT = 0.4
_MAX_ARC_CELLS = 3.5
_ARROW_SIZE_CELLS = 0.95
_STONE_SIZE_CELLS = 0.55
_SHELL_SIZE_CELLS = 0.7
_MIN_BURST_RADIUS_CELLS = 0.35

Arc = tuple[float, float, float, float, float]
"""A parabola: the x and y of its start and of its end, and how far its middle lies above the line between them."""


@inlined
def _arc(x: float, y: float, to_x: float, to_y: float, loft: float) -> Arc:
    return x, y, to_x, to_y, min(loft * math.hypot(to_x - x, to_y - y), _MAX_ARC_CELLS)


@inlined
def _point_on(arc: Arc, progress: float) -> tuple[float, float]:
    x, y, to_x, to_y, height = arc
    return x + (to_x - x) * progress, y + (to_y - y) * progress - 4 * height * progress * (1 - progress)


@helper
def _put_trajectory(sheet: SpriteBuffer, art: Art, view: View, arc: Arc, tint: int) -> None:
    """Draw an arc as a dotted line, which shows who shoots at what even when the battle is paused."""
    if not view.shows_aims:
        return
    x, y, to_x, to_y, height = arc
    dashes = min(int(2 * (math.hypot(to_x - x, to_y - y) + height)) + 1, _MAX_TRAJECTORY_DASHES)
    for dash in range(dashes):
        from_x, from_y = _point_on(arc, (dash + 0.35) / dashes)
        end_x, end_y = _point_on(arc, (dash + 0.75) / dashes)
        put_line(sheet, art, from_x, from_y, end_x, end_y, max(0.09, 2 / view.zoom), tint)


@helper
def _put_ball(sheet: SpriteBuffer, art: Art, frame: int, arc: Arc, progress: float, size_cells: float) -> None:
    """Draw a stone or a shell. It spins, looks larger at the top of its arc, and has a shadow on the ground."""
    x, y, to_x, to_y, _ = arc
    ground_x, ground_y = _point_on((x, y, to_x, to_y, 0.0), progress)
    put(sheet, art.shadow, ground_x, ground_y + _LAUNCH_HEIGHT_CELLS, 1.3 * size_cells, 0.7 * size_cells, UNTINTED, 0.0)
    at_x, at_y = _point_on(arc, progress)
    size_cells *= 1 + 1.2 * progress * (1 - progress)
    put(sheet, frame, at_x, at_y, size_cells, size_cells, UNTINTED, math.copysign(5 * progress, to_x - x))


@inlined
def arrow_arc(x: float, y: float, to_x: float, to_y: float) -> Arc:
    """Return the arc of an arrow that is shot by a figure at (x, y)."""
    return _arc(x, y - _LAUNCH_HEIGHT_CELLS, to_x, to_y, _ARROW_LOFT)


@helper
def put_arrow(sheet: SpriteBuffer, art: Art, arc: Arc, progress: float) -> None:
    """Draw an arrow that has flown this share of its arc."""
    x, y, to_x, to_y, height = arc
    at_x, at_y = _point_on(arc, progress)
    angle = math.atan2(to_y - y - 4 * height * (1 - 2 * progress), to_x - x)
    put(sheet, art.arrow, at_x, at_y, _ARROW_SIZE_CELLS, _ARROW_SIZE_CELLS, UNTINTED, angle)


@inlined
def _is_shooting_in_view(view: View, figures: Figures, row: int) -> bool:
    if figures.pose[row] != STRIKING or not shoots(figures.weapon[row]):
        return False
    return in_view(view, figures.x[row], figures.y[row]) or in_view(view, figures.aim_x[row], figures.aim_y[row])


@helper
def _put_missile(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int, with_trajectory: bool) -> None:
    weapon = figures.weapon[row]
    x, y = interpolated_position(figures, view, row)
    if weapon == BOW:
        arc = arrow_arc(x, y, figures.aim_x[row], figures.aim_y[row])
    else:
        arc = _arc(x, y - _ARM_HEIGHT_CELLS, figures.aim_x[row], figures.aim_y[row], _STONE_LOFT)
    if with_trajectory:
        _put_trajectory(sheet, art, view, arc, with_alpha(art.cream, 0.9))
    release = release_phase(weapon)
    progress = (attack_phase(weapon, row, view.seconds) % 1 - release) / (1 - release)
    if progress < 0:
        return
    if weapon == BOW:
        put_arrow(sheet, art, arc, progress)
    else:
        _put_ball(sheet, art, art.stone, arc, progress, _STONE_SIZE_CELLS)


@kernel
def put_missiles(sheet: SpriteBuffer, art: Art, view: View, figures: Figures) -> None:
    """Draw the arrows and stones of the units that are shooting."""
    if view.zoom < MIN_ANIMATED_ZOOM:
        return
    shooters = 0
    for row in range(figures.count):
        if _is_shooting_in_view(view, figures, row):
            shooters += 1
    missile_stride = 1 + shooters // (_MAX_MISSILES + 1)
    trajectory_stride = 1 + shooters // (_MAX_TRAJECTORIES + 1)
    seen = 0
    for row in range(figures.count):
        if _is_shooting_in_view(view, figures, row):
            if seen % missile_stride == 0:
                _put_missile(sheet, art, view, figures, row, seen % trajectory_stride == 0)
            seen += 1


@helper
def put_shell(
    sheet: SpriteBuffer, art: Art, view: View, line: tuple[float, float, float, float], splash: float, phase: float
) -> None:
    """Draw a shell on its way along a line from a muzzle to a victim, and then its burst, as wide as the splash."""
    x, y, to_x, to_y = line
    arc = _arc(x, y, to_x, to_y, _SHELL_LOFT)
    radius = min(splash, MAX_DRAWN_RADIUS_CELLS) if splash > 0 else _MIN_BURST_RADIUS_CELLS
    _put_trajectory(sheet, art, view, arc, with_alpha(art.flame_tint, 0.85))
    if phase < SHELL_LANDS:
        if splash > 0 and view.shows_aims:
            put_dashed_circle(sheet, art, view, to_x, to_y, radius, max(0.12, 2.5 / view.zoom), art.splash_tint)
        _put_ball(sheet, art, art.shell, arc, phase / SHELL_LANDS, _SHELL_SIZE_CELLS)
        return
    progress = (phase - SHELL_LANDS) / (1 - SHELL_LANDS)
    width = 2 * radius * min(0.4 + 3 * progress, 1.0)
    put(sheet, art.blast, to_x, to_y, width, width, with_alpha(UNTINTED, 1.8 - 1.8 * progress), 0.5 * progress)
