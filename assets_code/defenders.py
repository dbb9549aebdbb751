"""Siege's own characters and markers. The defenders wear white and blue, which no attacker does."""

from functools import lru_cache

import numpy as np
from PIL import Image

from assets_code import palette as p
from assets_code.canvas import Canvas
from assets_code.palette import Colour, darker, lighter
from assets_code.shapes import arc, box, oval, path, softened, star, turned
from assets_code.units import draw_body, draw_face

TABARD: Colour = (250, 246, 236)
ROYAL = p.DEFENDER_BLUE
CAMP_PEAK_SHARE = 0.26
"""How far down a tent's image its peak is, where a flag can stand."""


@lru_cache(maxsize=4)
def commander_image(px: int = 128) -> Image.Image:
    """A crown, a cloak and a long sword. Like every character, he faces right."""
    canvas = Canvas(px, outline=0.028)
    canvas.solid(softened(path(0.42, 0.38, 0.22, 0.44, 0.04, 0.8, 0.2, 0.84, 0.46, 0.8), 2, 0.15), ROYAL)
    y = draw_body(canvas, TABARD, 0.48, 0.26, 0.26)
    canvas.line(arc(0.48, 0.6, 0.25, 0.14, 25, 155), ROYAL, 0.06)
    canvas.solid(oval(0.53, 0.74, 0.04), p.BRASS, 0.6, 0)
    crown = path(0.29, 0.38, 0.24, 0.14, 0.38, 0.25, 0.48, 0.08, 0.58, 0.25, 0.72, 0.14, 0.67, 0.38)
    canvas.solid(crown, p.BRASS)
    canvas.solid(oval(0.48, 0.29, 0.035), p.ROOF_RED, 0.5, 0)
    draw_face(canvas, 0.55, y - 0.04, 0.052)
    blade = path(0.77, 0.62, 0.77, 0.24, 0.815, 0.15, 0.86, 0.24, 0.86, 0.62)
    canvas.solid(turned(blade, 0.81, 0.68, 12), lighter(p.STEEL, 0.7), shade=0.3)
    canvas.rod(turned(path(0.74, 0.63, 0.89, 0.63), 0.81, 0.68, 12), p.BRASS, 0.03)
    canvas.solid(oval(0.8, 0.7, 0.05), TABARD, 0.8, 0)
    return canvas.image()


@lru_cache(maxsize=4)
def archer_image(px: int = 96) -> Image.Image:
    """An ally, with a feathered hood and a bow."""
    canvas = Canvas(px, outline=0.03)
    canvas.solid(turned(box(0.2, 0.4, 0.3, 0.72, 0.03), 0.25, 0.6, -22), p.TIMBER)
    y = draw_body(canvas, TABARD, 0.47, 0.23, 0.23)
    canvas.solid(turned(oval(0.36, 0.24, 0.04, 0.13), 0.4, 0.36, -28), p.BRASS, 0.8, 0)
    canvas.solid(arc(0.47, 0.49, 0.24, 0.2, 180, 360), ROYAL)
    canvas.solid(box(0.22, 0.46, 0.75, 0.5, 0.02), lighter(ROYAL, 0.25), 0.8, 0)
    draw_face(canvas, 0.54, y + 0.005, 0.048)
    canvas.line(path(0.76, 0.38, 0.76, 0.84), p.INK, 0.016)
    canvas.rod(arc(0.76, 0.61, 0.14, 0.24, -90, 90), p.TIMBER, 0.035)
    canvas.solid(oval(0.87, 0.63, 0.04), TABARD, 0.8, 0)
    return canvas.image()


@lru_cache(maxsize=4)
def camp_image(px: int = 96) -> Image.Image:
    """The striped tent that a wave comes out of."""
    canvas = Canvas(px, outline=0.022)
    canvas.shadow(path(0.14, 0.85, 0.8, 0.62, 0.96, 0.74, 0.96, 0.93, 0.24, 0.93), 0.35, 0.012)
    canvas.solid(path(0.5, 0.24, 0.84, 0.56, 0.9, 0.85, 0.1, 0.85, 0.16, 0.56), p.ATTACKER_RED, shade=0.08)
    for side in (-1, 1):
        stripe = path(0, 0.25, 0.22, 0.56, 0.26, 0.84, 0.14, 0.84, 0.11, 0.56) * (side, 1) + (0.5, 0)
        canvas.fill(stripe, p.CREAM)
    canvas.line(path(0.16, 0.56, 0.84, 0.56), darker(p.ATTACKER_RED, 0.6), 0.025)
    canvas.fill(path(0.5, 0.58, 0.62, 0.85, 0.38, 0.85), p.INK)
    return canvas.image()


@lru_cache(maxsize=2)
def coin_image(px: int = 48) -> Image.Image:
    canvas = Canvas(px, outline=0.05)
    canvas.solid(oval(0.5, 0.5, 0.4), p.BRASS)
    canvas.fill(star(0.5, 0.51, 0.25, 0.11, 5), darker(p.BRASS, 0.35))
    return canvas.image()


_BADGES = {
    "chevrons": (path(0.3, 0.32, 0.48, 0.5, 0.3, 0.68), path(0.54, 0.32, 0.72, 0.5, 0.54, 0.68)),
    "back": (path(0.7, 0.32, 0.52, 0.5, 0.7, 0.68), path(0.46, 0.32, 0.28, 0.5, 0.46, 0.68)),
    "question": (np.vstack([arc(0.5, 0.38, 0.14, 0.13, 180, 450), path(0.5, 0.57)]), path(0.5, 0.74, 0.5, 0.75)),
    "swords": (path(0.31, 0.31, 0.69, 0.69), path(0.69, 0.31, 0.31, 0.69)),
    "curve": (arc(0.48, 0.58, 0.21, 0.24, 170, 350), path(0.55, 0.5, 0.69, 0.62, 0.78, 0.45)),
    "plus": (path(0.5, 0.28, 0.5, 0.72), path(0.28, 0.5, 0.72, 0.5)),
    "hammer": (path(0.5, 0.38, 0.5, 0.75), path(0.32, 0.34, 0.68, 0.34, 0.68, 0.42, 0.32, 0.42, 0.32, 0.34)),
    "shield": (path(0.32, 0.32, 0.68, 0.32, 0.67, 0.56, 0.5, 0.73, 0.33, 0.56, 0.32, 0.32),),
}


@lru_cache(maxsize=32)
def badge_image(sign: str, colour: Colour, px: int = 40) -> Image.Image:
    """A disc with a sign on it, so that a unit's state can be read without telling colours apart."""
    canvas = Canvas(px)
    canvas.fill(oval(0.5, 0.5, 0.49), p.INK)
    canvas.fill(oval(0.5, 0.5, 0.42), colour)
    for stroke in _BADGES[sign]:
        canvas.line(stroke, p.ink_on(colour), 0.11)
    return canvas.image()
