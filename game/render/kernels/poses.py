"""Draws one figure as it walks, strikes, is hurt or dies. A pose depends only on the figure and the clock."""

import math

from engine.kernels import helper, inlined
from game.render.kernels.figures import ATTACKER, FEET_BELOW_CELLS, HOPPING, STRIKING, Figures, interpolated_position
from game.render.kernels.sprite_buffer import (
    FLASH_SECONDS,
    UNTINTED,
    Art,
    SpriteBuffer,
    View,
    brighten,
    put,
    with_alpha,
)
from game.render.kernels.weapons import (
    BLADE,
    CATAPULT,
    attack_phase,
    attacking_lean,
    blade_lunge,
    put_carried_weapon,
    put_weapon_in_use,
    put_wheels,
    walking_motion,
)

_HOP_PHASE_STEP_RADIANS = 1.7
"""Each row is this far ahead of the one before in its animation, so that a crowd does not move in unison."""
_SMALL_BELOW_SIZE = 0.85
_RECOIL_SECONDS = 0.25
_RECOIL_CELLS = 0.16


@inlined
def is_small(figures: Figures, row: int) -> bool:
    """Whether a figure is one of a horde, which comes in such numbers that it gets no bar, skull or grave."""
    return figures.size[row] < _SMALL_BELOW_SIZE and figures.role[row] == ATTACKER


@inlined
def _recoil(view: View, figures: Figures, row: int) -> float:
    """Return 1 as a figure is wounded, which soon falls back to 0."""
    return min(max(1 - (view.seconds - figures.hurt_at[row]) / _RECOIL_SECONDS, 0.0), 1.0) ** 2


@inlined
def _landing_squash(view: View, figures: Figures, row: int) -> float:
    return 0.4 * min(max(1 - 4 * (view.seconds - figures.since[row]), 0.0), 1.0)


@inlined
def _stride_radians(view: View, figures: Figures, row: int) -> float:
    radians_per_second = 4.5 + 1.3 * min(figures.speed[row], 6.0)
    return view.seconds * radians_per_second + row * _HOP_PHASE_STEP_RADIANS


@helper
def _put_armed(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    """Draw a living figure whose weapon moves by itself."""
    x, y = interpolated_position(figures, view, row)
    weapon = figures.weapon[row]
    pose = figures.pose[row]
    tint = figures.tint[row]
    phase = attack_phase(weapon, row, view.seconds) % 1
    lift = 0.0
    lean = 0.0
    if pose == HOPPING:
        lift, lean = walking_motion(weapon, _stride_radians(view, figures, row))
    elif pose == STRIKING:
        lean = attacking_lean(weapon, phase)
    size_cells = art.unit_size_cells * figures.size[row]
    squash = _landing_squash(view, figures, row)
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    width = size_cells * (1 + squash) * mirror
    height = size_cells * (1 - squash)
    angle = (lean - 0.3 * _recoil(view, figures, row)) * mirror
    feet_to_centre = height * (art.feet_fraction - 0.5)
    centre_x = x + feet_to_centre * math.sin(angle)
    centre_y = y + FEET_BELOW_CELLS - lift - feet_to_centre * math.cos(angle)
    body = (centre_x, centre_y, width, height, angle)
    put(sheet, figures.body_frame[row], centre_x, centre_y, width, height, tint, angle)
    if pose == STRIKING:
        aim_radians = math.atan2(figures.aim_y[row] - y, abs(figures.aim_x[row] - x))
        put_weapon_in_use(sheet, art, weapon, body, phase, aim_radians, tint)
    else:
        put_carried_weapon(sheet, art, weapon, body, tint)
    if weapon == CATAPULT:
        is_rolling = figures.x[row] != figures.last_x[row] or figures.y[row] != figures.last_y[row]
        put_wheels(sheet, art, body, view.seconds * figures.speed[row] if is_rolling else 0.0, tint)


@helper
def _put_animated(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    """Draw a living figure with a blade. It hops as it walks, winds up and lunges as it attacks, and reels if hurt."""
    x, y = interpolated_position(figures, view, row)
    size_cells = art.unit_size_cells * figures.size[row]
    squash = _landing_squash(view, figures, row)
    hop = 0.0
    lunge = 0.0
    if figures.pose[row] == HOPPING:
        hop = abs(math.sin(_stride_radians(view, figures, row)))
        squash += 0.16 * (1 - hop) ** 3 - 0.05 * hop
    elif figures.pose[row] == STRIKING:
        lunge = blade_lunge(attack_phase(BLADE, row, view.seconds) % 1)
        squash += 0.14 * lunge
    recoil = _recoil(view, figures, row)
    squash += 0.15 * recoil
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    height = size_cells * (1 - squash)
    x += 0.36 * lunge * figures.facing_x[row] - _RECOIL_CELLS * recoil * mirror
    y += FEET_BELOW_CELLS - height * (art.feet_fraction - 0.5) - 0.2 * hop + 0.25 * lunge * figures.facing_y[row]
    put(
        sheet,
        figures.frame[row],
        x,
        y,
        size_cells * (1 + squash) * mirror,
        height,
        figures.tint[row],
        (0.5 * lunge - 0.3 * recoil) * mirror,
    )


@helper
def put_dying(sheet: SpriteBuffer, art: Art, figures: Figures, row: int, progress: float) -> None:
    """Draw a figure that falls backwards and fades while a skull rises. `progress` runs from 0 to 1."""
    x = figures.x[row]
    feet = figures.y[row] + FEET_BELOW_CELLS
    size_cells = art.unit_size_cells * figures.size[row]
    mirror = -1.0 if figures.facing_x[row] < 0 else 1.0
    feet_to_centre = size_cells * (art.feet_fraction - 0.5)
    angle = -mirror * 1.5 * min(4 * progress, 1.0)
    tint = with_alpha(art.bad, 2 - 2.6 * progress)
    put(
        sheet,
        figures.frame[row],
        x + feet_to_centre * math.sin(angle),
        feet - feet_to_centre * math.cos(angle),
        size_cells * mirror,
        size_cells,
        tint,
        angle,
    )
    if is_small(figures, row):
        return
    size = 1.1 * min(0.4 + 4 * progress, 1.0)
    tint = with_alpha(UNTINTED, 3 - 3 * progress)
    put(sheet, art.skull, x, feet - 0.7 - 1.2 * math.sqrt(progress), size, size, tint, 0.0)


@helper
def put_living(sheet: SpriteBuffer, art: Art, view: View, figures: Figures, row: int) -> None:
    """Draw a living figure, which flashes when it is wounded."""
    first = sheet.count
    if figures.weapon[row] == BLADE:
        _put_animated(sheet, art, view, figures, row)
    else:
        _put_armed(sheet, art, view, figures, row)
    brighten(sheet, first, 1 - (view.seconds - figures.hurt_at[row]) / FLASH_SECONDS)
