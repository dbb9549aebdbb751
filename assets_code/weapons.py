"""The weapons that move apart from their bearers, and what they shoot.

A weapon is drawn about its grip at (0, 0), pointing right, in shares of the width of a character's image.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from random import Random

import numpy as np
from PIL import Image

from assets_code import palette as p
from assets_code.canvas import Canvas
from assets_code.palette import Colour, darker, lighter
from assets_code.predrawn import predrawn
from assets_code.shapes import Shape, arc, box, lump, moved, oval, path, softened, turned
from assets_code.weapon_layout import BOW_GRIP, CATAPULT_GRIP, PICK_GRIP, WHEEL_RADIUS, WHEEL_XS, WHEEL_Y, Weapon

_STONE: Colour = (176, 172, 180)
_OUTLINE = 0.03

_Place = Callable[[Shape], Shape]


def _bow(canvas: Canvas, place: _Place, loaded: bool) -> None:
    nock_x = -0.17 if loaded else 0.0
    canvas.line(place(path(0, -0.3, nock_x, 0, 0, 0.3)), p.INK, 0.034)
    canvas.line(place(path(0, -0.3, nock_x, 0, 0, 0.3)), p.CREAM, 0.014)
    canvas.rod(place(arc(0, 0, 0.16, 0.3, -90, 90)), lighter(p.TIMBER, 0.25), 0.04)
    if loaded:
        canvas.rod(place(path(nock_x, 0, 0.26, 0)), p.CREAM, 0.02)
        canvas.solid(place(path(0.24, -0.05, 0.36, 0, 0.24, 0.05)), lighter(p.STEEL, 0.5), 0.8, 0)
    canvas.solid(place(oval(0.15, 0, 0.036)), p.ROOF_RED, 0.8, 0)


def _pick(canvas: Canvas, place: _Place, loaded: bool) -> None:
    canvas.rod(place(path(-0.06, 0, 0.4, 0)), lighter(p.TIMBER, 0.15), 0.04)
    head = np.concatenate([arc(0.26, 0, 0.18, 0.21, -90, 90), arc(0.26, 0, 0.085, 0.21, 90, -90)])
    canvas.solid(place(head), lighter(p.STEEL, 0.35), shade=0.2)
    canvas.solid(place(oval(0, 0, 0.05)), darker(p.TIMBER, 0.3), 0.8, 0)


def _throwing_arm(canvas: Canvas, place: _Place, loaded: bool) -> None:
    canvas.rod(place(path(-0.05, 0, 0.3, 0)), lighter(p.TIMBER, 0.35), 0.05)
    if loaded:
        canvas.solid(place(oval(0.36, 0.075, 0.085)), _STONE)
    canvas.solid(place(arc(0.36, 0.04, 0.105, 0.1, 180, 360)), darker(p.TIMBER, 0.15), shade=0)
    canvas.solid(place(oval(0, 0, 0.04)), p.STEEL, 0.8, 0)


_WEAPONS = {Weapon.BOW: _bow, Weapon.PICK: _pick, Weapon.CATAPULT: _throwing_arm}
_GRIPS = {Weapon.BOW: BOW_GRIP, Weapon.PICK: PICK_GRIP, Weapon.CATAPULT: CATAPULT_GRIP}


def _wheel(canvas: Canvas, x: float, y: float) -> None:
    canvas.solid(oval(x, y, WHEEL_RADIUS), p.GUNMETAL, 0.8, 0)
    canvas.fill(oval(x, y, 0.8 * WHEEL_RADIUS), darker(p.TIMBER, 0.6))
    for degrees in (0, 60, 120):
        spoke = path(x - 0.75 * WHEEL_RADIUS, y, x + 0.75 * WHEEL_RADIUS, y)
        canvas.line(turned(spoke, x, y, degrees), lighter(p.TIMBER, 0.45), 0.026)
    canvas.fill(oval(x, y, 0.03), p.BRASS)


def draw_at_rest(canvas: Canvas, weapon: Weapon) -> None:
    """Add the moving parts to a character's image, as they are when it stands still."""
    grip = _GRIPS[weapon]

    def place(shape: Shape) -> Shape:
        return moved(turned(shape, 0, 0, math.degrees(grip.rest_radians)), grip.x, grip.y)

    _WEAPONS[weapon](canvas, place, weapon == Weapon.CATAPULT)
    if weapon == Weapon.CATAPULT:
        for x in WHEEL_XS:
            _wheel(canvas, x, WHEEL_Y)


@lru_cache(maxsize=8)
@predrawn
def weapon_image(weapon: Weapon, loaded: bool, px: int = 96) -> Image.Image:
    """A weapon with its grip in the middle, on the scale of a character's image."""
    canvas = Canvas(px, outline=_OUTLINE)
    _WEAPONS[weapon](canvas, lambda shape: moved(shape, 0.5, 0.5), loaded)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def wheel_image(px: int = 96) -> Image.Image:
    """A catapult's wheel, on the scale of a character's image."""
    canvas = Canvas(px, outline=_OUTLINE)
    _wheel(canvas, 0.5, 0.5)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def arrow_image(px: int = 48) -> Image.Image:
    """An arrow in flight, pointing right."""
    canvas = Canvas(px, outline=_OUTLINE)
    canvas.rod(path(0.12, 0.5, 0.76, 0.5), p.CREAM, 0.06)
    canvas.solid(path(0.7, 0.38, 0.95, 0.5, 0.7, 0.62), lighter(p.STEEL, 0.5), shade=0)
    canvas.solid(path(0.06, 0.37, 0.3, 0.5, 0.06, 0.63), p.ROOF_RED, 0.6, 0)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def stone_image(px: int = 48) -> Image.Image:
    """A catapult's stone."""
    canvas = Canvas(px, outline=0.07)
    canvas.solid(softened(lump(0.5, 0.5, 0.44, Random(3), 7), 1), _STONE, shade=0.2)
    canvas.fill(oval(0.4, 0.38, 0.1, 0.07), lighter(_STONE, 0.6))
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def shell_image(px: int = 48) -> Image.Image:
    """A mortar's shell, with its fuse alight."""
    canvas = Canvas(px, outline=0.05)
    canvas.solid(box(0.42, 0.17, 0.58, 0.32), p.BRASS, shade=0)
    canvas.solid(oval(0.5, 0.57, 0.32), darker(p.GUNMETAL, 0.4), shade=0.2)
    canvas.fill(oval(0.39, 0.46, 0.08, 0.06), p.STEEL)
    canvas.fill(oval(0.52, 0.12, 0.11), p.FLAME)
    canvas.fill(oval(0.52, 0.12, 0.06), p.SPARK)
    return canvas.image()
