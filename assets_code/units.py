"""The characters, facing right. The window mirrors, squashes and lunges them, so each is a single picture.

A bow, a pick or a throwing arm moves by itself, so its bearer is also drawn without it.
"""

import colorsys
import zlib
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image

from assets_code import palette as p
from assets_code import weapons
from assets_code.canvas import Canvas
from assets_code.palette import Colour, darker, lighter
from assets_code.predrawn import predrawn
from assets_code.shapes import arc, box, moved, oval, path, softened, turned
from assets_code.weapon_layout import Weapon

UNIT_PX = 96
UNIT_SPAN_CELLS = 1.3
"""How wide to draw a unit's image. The characters differ in size within it."""
FEET_SHARE = 0.86
"""How far down the image the feet are: the place for the shadow, and the point to squash towards."""

_COLOURS: dict[str, Colour] = {
    "fast": (255, 206, 60),
    "balanced": (72, 156, 246),
    "heavy": (232, 84, 88),
    "archer": (40, 200, 190),
    "sapper": (255, 146, 52),
    "catapult": (170, 110, 236),
}


def draw_body(canvas: Canvas, colour: Colour, x: float, radius_x: float, radius_y: float) -> float:
    """A ball on two feet. Returns the y of its centre."""
    y = FEET_SHARE - 0.035 - radius_y
    for side in (-1, 1):
        canvas.solid(
            oval(x + side * radius_x * 0.45 + 0.01, FEET_SHARE - 0.035, radius_x * 0.32, 0.04),
            darker(colour, 0.45),
            shade=0,
        )
    canvas.solid(oval(x, y, radius_x, radius_y), colour, shade=0.12)
    canvas.fill(oval(x + radius_x * 0.15, y + radius_y * 0.58, radius_x * 0.48, radius_y * 0.28), lighter(colour, 0.4))
    return y


def draw_face(canvas: Canvas, x: float, y: float, size: float) -> None:
    for eye in (x - size * 1.1, x + size * 1.1):
        canvas.solid(oval(eye, y, size, size * 1.2), p.WHITE, 0.4, 0)
        canvas.fill(oval(eye + size * 0.3, y + size * 0.08, size * 0.58, size * 0.74), p.INK)
        canvas.fill(oval(eye + size * 0.1, y - size * 0.25, size * 0.2), p.WHITE)
    canvas.line(arc(x + size * 0.1, y + size * 1.6, size * 0.65, size * 0.45, 20, 160), p.INK, 0.018)


def _fast(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """Small, with long ears and a scarf streaming behind."""
    for x, angle in ((0.52, -16), (0.43, -40)):
        canvas.solid(turned(oval(x, 0.33, 0.055, 0.17), x, 0.5, angle), colour)
        canvas.fill(turned(oval(x, 0.3, 0.022, 0.1), x, 0.5, angle), (255, 140, 110))
    canvas.solid(path(0.34, 0.56, 0.2, 0.5, 0.1, 0.53, 0.18, 0.59, 0.13, 0.68, 0.24, 0.65), p.ROOF_RED, shade=0)
    y = draw_body(canvas, colour, 0.5, 0.2, 0.195)
    canvas.line(arc(0.54, 0.62, 0.25, 0.115, 205, 305), p.ROOF_RED, 0.05)
    draw_face(canvas, 0.565, y, 0.048)
    canvas.solid(path(0.73, 0.68, 0.82, 0.58, 0.88, 0.56, 0.86, 0.63, 0.77, 0.72), lighter(p.STEEL, 0.5), 0.8, 0)
    canvas.solid(oval(0.72, 0.72, 0.04), colour, 0.8, 0)


def _balanced(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """A knight, with a plume, a sword and a shield."""
    canvas.solid(softened(path(0.5, 0.32, 0.52, 0.12, 0.3, 0.11, 0.18, 0.3, 0.36, 0.23, 0.42, 0.34)), trim)
    y = draw_body(canvas, colour, 0.48, 0.25, 0.25)
    canvas.solid(arc(0.48, 0.47, 0.245, 0.195, 180, 360), p.STEEL if trim == p.CREAM else trim)
    canvas.line(arc(0.48, 0.46, 0.17, 0.13, 210, 255), p.WHITE, 0.03)
    canvas.solid(box(0.22, 0.44, 0.74, 0.49, 0.025), p.BRASS, 0.8, 0)
    draw_face(canvas, 0.56, y + 0.01, 0.052)
    canvas.solid(
        turned(path(0.75, 0.62, 0.75, 0.32, 0.79, 0.25, 0.83, 0.32, 0.83, 0.62), 0.79, 0.68, 14),
        lighter(p.STEEL, 0.6),
        shade=0.3,
    )
    canvas.rod(turned(path(0.73, 0.63, 0.85, 0.63), 0.79, 0.68, 14), p.BRASS, 0.025)
    canvas.solid(oval(0.78, 0.7, 0.045), colour, 0.8, 0)
    canvas.solid(oval(0.27, 0.68, 0.11, 0.12), trim)
    canvas.solid(oval(0.27, 0.68, 0.04), p.BRASS, 0.6, 0)


def _heavy(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """Broad, with horns and a maul."""
    horn = softened(path(0.17, 0.4, 0.33, 0.33, 0.36, 0.2, 0.3, 0.07, 0.26, 0.22, 0.13, 0.27), 2, 0.2)
    for side in (-1, 1):
        canvas.solid(moved(horn * (side, 1), 0.44, 0), p.CREAM)
    y = draw_body(canvas, colour, 0.44, 0.34, 0.3)
    canvas.solid(arc(0.44, 0.39, 0.3, 0.2, 180, 360), p.GUNMETAL)
    canvas.line(arc(0.44, 0.38, 0.21, 0.13, 215, 260), p.STEEL, 0.03)
    canvas.solid(box(0.13, 0.36, 0.75, 0.42, 0.03), p.STEEL, 0.8, 0)
    draw_face(canvas, 0.51, y + 0.005, 0.054)
    canvas.line(path(0.39, 0.455, 0.5, 0.49, 0.52, 0.49, 0.63, 0.455), p.INK, 0.03)
    for x in (0.44, 0.59):
        canvas.solid(path(x - 0.022, 0.66, x, 0.605, x + 0.022, 0.66), p.WHITE, 0.4, 0)
    canvas.rod(path(0.77, 0.79, 0.82, 0.52), p.TIMBER, 0.04)
    canvas.solid(turned(box(0.7, 0.42, 0.94, 0.59, 0.03), 0.82, 0.5, 12), p.STEEL, shade=0.22)
    canvas.solid(oval(0.78, 0.71, 0.06), colour, 0.8, 0)
    canvas.solid(oval(0.16, 0.66, 0.075), colour, 0.8)


def _recruit(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """Any other type: a pointed cap and a spear."""
    y = draw_body(canvas, colour, 0.48, 0.24, 0.24)
    cap = np.concatenate([path(0.34, 0.14), arc(0.48, 0.43, 0.22, 0.05, -20, 200)])
    canvas.solid(cap, darker(colour, 0.35))
    canvas.solid(oval(0.34, 0.15, 0.045), trim, shade=0)
    draw_face(canvas, 0.55, y, 0.052)
    canvas.rod(path(0.75, 0.8, 0.82, 0.4), p.TIMBER, 0.025)
    canvas.solid(path(0.85, 0.23, 0.88, 0.38, 0.82, 0.43, 0.77, 0.36), p.STEEL, 0.8)
    canvas.solid(oval(0.77, 0.68, 0.045), colour, 0.8, 0)


def _grunt(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """One of a horde: pointed ears and a club, and no detail that hundreds of them would turn into noise."""
    for side in (-1, 1):
        canvas.solid(moved(path(0.06, 0.42, 0.27, 0.2, 0.23, 0.52) * (side, 1), 0.47, 0), colour)
    y = draw_body(canvas, colour, 0.47, 0.26, 0.245)
    canvas.solid(arc(0.47, 0.41, 0.14, 0.09, 180, 360), trim, 0.8)
    draw_face(canvas, 0.53, y - 0.01, 0.058)
    canvas.line(path(0.41, 0.48, 0.53, 0.52, 0.65, 0.48), p.INK, 0.026)
    canvas.solid(softened(path(0.72, 0.76, 0.79, 0.42, 0.93, 0.46, 0.77, 0.78), 1), darker(p.TIMBER, 0.2), shade=0)


def _archer(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """Slim, with a tall feathered hood and a quiver."""
    for x, y in ((0.13, 0.36), (0.2, 0.31)):
        canvas.rod(path(x + 0.08, y + 0.2, x, y), p.CREAM, 0.016)
        canvas.solid(turned(oval(x, y, 0.026, 0.055), x, y, -22), p.ROOF_RED, 0.7, 0)
    canvas.solid(turned(box(0.19, 0.45, 0.33, 0.76, 0.04), 0.26, 0.6, -22), p.TIMBER)
    y = draw_body(canvas, colour, 0.46, 0.185, 0.24)
    canvas.solid(turned(oval(0.55, 0.2, 0.035, 0.13), 0.52, 0.34, 22), trim, 0.8, 0)
    hood = softened(path(0.24, 0.5, 0.3, 0.3, 0.31, 0.08, 0.52, 0.27, 0.62, 0.38, 0.74, 0.47), 1, 0.15)
    canvas.solid(hood, darker(colour, 0.4))
    canvas.line(path(0.29, 0.455, 0.65, 0.435), p.BRASS, 0.025)
    draw_face(canvas, 0.52, y - 0.015, 0.046)


def _sapper(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """Low and wide, with a miner's helmet and a keg of powder on its back."""
    canvas.solid(turned(box(0.05, 0.38, 0.3, 0.72, 0.08), 0.18, 0.55, -14), darker(p.TIMBER, 0.15))
    for top in (0.46, 0.63):
        canvas.line(turned(path(0.06, top, 0.29, top), 0.18, 0.55, -14), p.GUNMETAL, 0.035)
    y = draw_body(canvas, colour, 0.45, 0.255, 0.195)
    canvas.solid(arc(0.45, 0.52, 0.22, 0.18, 180, 360), trim)
    canvas.solid(box(0.2, 0.49, 0.72, 0.535, 0.022), darker(trim, 0.15), 0.8, 0)
    canvas.solid(oval(0.55, 0.42, 0.055), p.SPARK, 0.8, 0)
    draw_face(canvas, 0.51, y + 0.005, 0.048)


def _catapult(canvas: Canvas, colour: Colour, trim: Colour) -> None:
    """A timber frame with a padded crossbar, and a cloth in its type's colour."""
    canvas.rod(path(0.88, 0.66, 0.7, 0.36), darker(p.TIMBER, 0.15), 0.04)
    canvas.rod(path(0.68, 0.66, 0.68, 0.34), p.TIMBER, 0.055)
    canvas.rod(path(0.72, 0.34, 0.72, 0.13), p.CREAM, 0.014)
    canvas.solid(path(0.735, 0.12, 0.95, 0.185, 0.735, 0.25), colour, 0.8, 0)
    canvas.solid(oval(0.67, 0.35, 0.06), colour, 0.8)
    canvas.solid(box(0.07, 0.62, 0.93, 0.73, 0.03), p.TIMBER, shade=0.25)
    canvas.solid(path(0.39, 0.65, 0.61, 0.65, 0.61, 0.77, 0.5, 0.83, 0.39, 0.77), colour, 0.8, 0)


_BEARERS = {Weapon.BOW: _archer, Weapon.PICK: _sapper, Weapon.CATAPULT: _catapult}
_LOOKS: dict[str, Callable[[Canvas, Colour, Colour], None]] = {
    "fast": _fast,
    "balanced": _balanced,
    "heavy": _heavy,
    "grunt": _grunt,
    "peasant": _grunt,
}


def unit_colour(name: str) -> Colour:
    """The type's body colour. Other names get a hue from a checksum, as `hash` differs from run to run."""
    if name in _COLOURS:
        return _COLOURS[name]
    # Teals, then violets to pinks: greens would vanish into the turf, and the other hues are taken.
    along = 0.3 * zlib.crc32(name.encode()) / 2**32
    hue = 0.45 + along if along < 0.06 else 0.63 + along
    red, green, blue = (round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, 0.58, 0.94))
    return red, green, blue


@lru_cache(maxsize=128)
@predrawn
def unit_image(
    name: str, px: int = UNIT_PX, weapon: Weapon = Weapon.BLADE, whole: bool = True, teams: bool = False
) -> Image.Image:
    """The character of a unit type, `px` pixels square, without its shadow.

    The name gives it its colour, and any weapon but a blade its shape. Unless `whole`, the moving parts are left out.
    With `teams`, every type wears the attackers' red and iron.
    """
    canvas = Canvas(px, outline=0.03)
    draw = _BEARERS.get(weapon) or _LOOKS.get(name, _recruit)
    if teams:
        draw(canvas, p.ATTACKER_RED, p.GUNMETAL)
    else:
        draw(canvas, unit_colour(name), p.CREAM)
    if whole and weapon != Weapon.BLADE:
        weapons.draw_at_rest(canvas, weapon)
    return canvas.image()


@lru_cache(maxsize=8)
@predrawn
def shadow_image(px: int = 64) -> Image.Image:
    """A soft oval in the middle of a square: draw it as large as the unit, centred on the feet."""
    canvas = Canvas(px)
    canvas.shadow(oval(0.5, 0.5, 0.3, 0.1), 0.5, 0.03)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def tight_shadow_image() -> Image.Image:
    """The shadow without its clear margin, which a software renderer would pay for."""
    return shadow_image().crop((8, 20, 56, 44))
