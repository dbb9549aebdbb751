"""The motions of the units that carry a bow, a pick or a throwing arm, and the rhythm of every attack."""

import math

from assets_code.weapon_layout import BOW_GRIP, CATAPULT_GRIP, PICK_GRIP, WHEEL_RADIUS, WHEEL_XS, WHEEL_Y, Weapon
from engine.kernels import helper, inlined
from game.render.kernels.sprite_buffer import Art, SpriteBuffer, put

BLADE = Weapon.BLADE.value
BOW = Weapon.BOW.value
PICK = Weapon.PICK.value
CATAPULT = Weapon.CATAPULT.value

_ATTACKS_PER_SECOND = (1.9, 1.1, 1.7, 0.55)
"""By weapon. They are only for show, since the battle deals damage in every tick."""
_ATTACK_PHASE_STEP = 0.381
"""Each row is this far ahead of the one before, so that a crowd does not strike in unison."""
# An attack runs from phase 0 to phase 1, where it lands. These are the phases of its stages.
_ARROW_RELEASE = 0.45
_ARROW_RELOAD = 0.8
_ARM_SWING = 0.3
_STONE_RELEASE = 0.38
_ARM_REWIND = 0.55
_PICK_DOWNSTROKE = 0.8
_BLADE_RECOVERY = 0.1
_BLADE_WIND_UP = 0.4
_BLADE_SWING = 0.85

_WIND_UP_SHARE = 0.55
"""A figure draws back by this share of its lunge."""

_BOW_LOFT_RADIANS = 0.3
_MAX_AIM_RADIANS = 1.1
_PICK_RAISED_RADIANS = -2.2
_ARM_THROWN_RADIANS = -1.4

Body = tuple[float, float, float, float, float]
"""A figure's sprite: x, y, width (negative if it faces left), height and angle."""


@inlined
def attack_phase(weapon: int, row: int, seconds: float) -> float:
    """Return a number that grows with time. The blow or the shot lands whenever it passes a whole number."""
    return seconds * _ATTACKS_PER_SECOND[weapon] + row * _ATTACK_PHASE_STEP


@inlined
def shoots(weapon: int) -> bool:
    return weapon in (BOW, CATAPULT)


@inlined
def release_phase(weapon: int) -> float:
    """Return the phase at which a shot leaves a bow or a catapult."""
    return _ARROW_RELEASE if weapon == BOW else _STONE_RELEASE


@inlined
def _progress(phase: float, start: float, end: float) -> float:
    return min(max((phase - start) / (end - start), 0.0), 1.0)


@helper
def walking_motion(weapon: int, stride_radians: float) -> tuple[float, float]:
    """Return how high a figure is, in cells, and how far it leans forward. An archer skips and a sapper waddles."""
    if weapon == BOW:
        return 0.13 * abs(math.sin(stride_radians)), 0.14
    if weapon == PICK:
        return 0.05 * abs(math.sin(1.5 * stride_radians)), 0.08 + 0.2 * math.cos(1.5 * stride_radians)
    return 0.015 * abs(math.sin(2 * stride_radians)), 0.02 * math.sin(stride_radians)


@helper
def attacking_lean(weapon: int, phase: float) -> float:
    """Return how far a figure leans forward during an attack, in radians."""
    if weapon == BOW:
        return -0.2 * phase / _ARROW_RELEASE if phase < _ARROW_RELEASE else 0.12 * (1 - phase)
    if weapon == PICK:
        return 0.35 - 0.55 * _pick_lift(phase)
    return 0.16 * math.sin(math.pi * _progress(phase, _STONE_RELEASE, _ARM_REWIND))


@helper
def blade_lunge(phase: float) -> float:
    """Return how far forward a figure with a blade is. It stays a moment at 1, draws back slowly, and swings fast."""
    recovery = _progress(phase, _BLADE_RECOVERY, _BLADE_WIND_UP)
    wind_up = math.sin(math.pi / 2 * _progress(phase, _BLADE_WIND_UP, _BLADE_SWING))
    swing = _progress(phase, _BLADE_SWING, 1.0) ** 2
    return 1 - recovery - _WIND_UP_SHARE * wind_up + (1 + _WIND_UP_SHARE) * swing


@inlined
def _pick_lift(phase: float) -> float:
    """Return how far a pick is raised, from 0 to 1. It goes up slowly and comes down fast."""
    return _progress(phase, 0.15, _PICK_DOWNSTROKE) - _progress(phase, _PICK_DOWNSTROKE, 1.0) ** 2


@helper
def _put_part(sheet: SpriteBuffer, frame: int, body: Body, at_x: float, at_y: float, turn: float, tint: int) -> None:
    """Draw a part that is pinned to a point of the body's image, turned as if the body faced right."""
    x, y, width, height, angle = body
    across = (at_x - 0.5) * width
    down = (at_y - 0.5) * height
    x += across * math.cos(angle) - down * math.sin(angle)
    y += across * math.sin(angle) + down * math.cos(angle)
    put(sheet, frame, x, y, width, abs(width), tint, angle + (turn if width > 0 else -turn))


@helper
def put_carried_weapon(sheet: SpriteBuffer, art: Art, weapon: int, body: Body, tint: int) -> None:
    """Draw a weapon that is not in use."""
    if weapon == BOW:
        _put_part(sheet, art.weapons[BOW], body, BOW_GRIP.x, BOW_GRIP.y, BOW_GRIP.rest_radians, tint)
    elif weapon == PICK:
        _put_part(sheet, art.weapons[PICK], body, PICK_GRIP.x, PICK_GRIP.y, PICK_GRIP.rest_radians, tint)
    else:
        frame = art.loaded_weapons[CATAPULT]
        _put_part(sheet, frame, body, CATAPULT_GRIP.x, CATAPULT_GRIP.y, CATAPULT_GRIP.rest_radians, tint)


@helper
def put_weapon_in_use(
    sheet: SpriteBuffer, art: Art, weapon: int, body: Body, phase: float, aim_radians: float, tint: int
) -> None:
    """Draw a weapon during an attack. `aim_radians` is how far below the horizontal the target lies."""
    aim_radians = min(max(aim_radians, -_MAX_AIM_RADIANS), _MAX_AIM_RADIANS)
    if weapon == BOW:
        frame = art.weapons[BOW] if _ARROW_RELEASE <= phase < _ARROW_RELOAD else art.loaded_weapons[BOW]
        _put_part(sheet, frame, body, BOW_GRIP.x, BOW_GRIP.y, aim_radians - _BOW_LOFT_RADIANS, tint)
    elif weapon == PICK:
        lowest = 0.6 * aim_radians - 0.4
        turn = lowest + (_PICK_RAISED_RADIANS - lowest) * _pick_lift(phase)
        _put_part(sheet, art.weapons[PICK], body, PICK_GRIP.x, PICK_GRIP.y, turn, tint)
    else:
        frame = art.loaded_weapons[CATAPULT] if phase < _STONE_RELEASE else art.weapons[CATAPULT]
        thrown = _progress(phase, _ARM_SWING, _STONE_RELEASE) ** 2 - _progress(phase, _ARM_REWIND, 1.0)
        turn = CATAPULT_GRIP.rest_radians + (_ARM_THROWN_RADIANS - CATAPULT_GRIP.rest_radians) * thrown
        _put_part(sheet, frame, body, CATAPULT_GRIP.x, CATAPULT_GRIP.y, turn, tint)


@helper
def put_wheels(sheet: SpriteBuffer, art: Art, body: Body, rolled_cells: float, tint: int) -> None:
    turn = rolled_cells / (WHEEL_RADIUS * abs(body[2]))
    for wheel_x in WHEEL_XS:
        _put_part(sheet, art.wheel, body, wheel_x, WHEEL_Y, turn, tint)
