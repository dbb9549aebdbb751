"""Buildings in their damage stages, and their ruins. Each is drawn in cells and stays within its footprint."""

from collections.abc import Callable
from functools import lru_cache
from random import Random

import numpy as np
from PIL import Image

from assets_code import palette as p
from assets_code.canvas import Canvas
from assets_code.damage import check_stage, scatter
from assets_code.palette import Colour, darker, lighter
from assets_code.predrawn import predrawn
from assets_code.shapes import arc, box, cloud, drum, lump, moved, oval, path, softened, star, turned

MOUNT = "Mount"
"""The look of a cannon without its barrel. No type has this name, since theirs are in lower case."""
MORTAR = "Mortar"
PIT = "Pit"
"""The look of a defence that lobs shells, with and without its tube."""
FLAG_MOUNTS = {"hq": (0.5, 0.18), "tower": (0.5, 0.07), "mine": (0.49, 0.1), "farm": (0.375, 0.08)}
"""Where a flag stands on each type that flies one, in shares of its size."""
_MAX_SIDE_PX = 512
_ROOF_TEAL: Colour = (60, 168, 156)
_CRAG: Colour = (140, 130, 136)


def _yard(canvas: Canvas, span: float) -> None:
    """Paving over the whole footprint, which shows the cells that a building blocks."""
    canvas.shadow(box(0.1, 0.14, span - 0.04, span - 0.03, 0.15), 0.4, 0.015)
    canvas.solid(box(0.07, 0.09, span - 0.07, span - 0.08, 0.07 * span), p.PAVING, 0.6, 0.03)
    for step in np.arange(0.5, span - 0.2, 0.5):
        canvas.line(path(step, 0.12, step, span - 0.14), darker(p.PAVING, 0.1), 0.02)
        canvas.line(path(0.1, step, span - 0.12, step), darker(p.PAVING, 0.1), 0.02)


def _arch(canvas: Canvas, x: float, top: float, bottom: float, half: float, colour: Colour) -> None:
    outline = np.concatenate([arc(x, top + half, half, half, 180, 360), path(x + half, bottom, x - half, bottom)])
    canvas.solid(outline, colour, 0.8, 0)


def _door(canvas: Canvas, x: float, top: float, bottom: float, half: float) -> None:
    _arch(canvas, x, top, bottom, half, darker(p.TIMBER, 0.15))
    canvas.line(path(x, top, x, bottom), darker(p.TIMBER, 0.7), 0.025)
    for side in (-1, 1):
        canvas.fill(oval(x + side * half * 0.35, bottom - (bottom - top) * 0.4, half * 0.14), p.BRASS)


def _bricks(canvas: Canvas, *corners: float) -> None:
    for x, y in path(*corners).tolist():
        canvas.fill(box(x, y, x + 0.16, y + 0.075), darker(p.MASONRY, 0.18))


def _roof(canvas: Canvas, x: float, top: float, eaves: float, half: float, colour: Colour) -> None:
    inset = half * 0.26
    outline = path(x - half + inset, top, x + half - inset, top, x + half, eaves, x - half, eaves)
    canvas.solid(softened(outline, 1, 0.05), colour, shade=0.08)
    for share in (0.25, 0.5, 0.75):
        reach = half - inset * (1 - share) - 0.03
        count = max(3, round(half * 7))
        scallops = [
            arc(x + reach * ((2 * i + 1) / count - 1), top + (eaves - top) * share - 0.03, reach / count, 0.05, 180, 0)[
                ::4
            ]
            for i in range(count)
        ]
        canvas.line(np.concatenate(scallops), darker(colour, 0.26), 0.022)
    canvas.solid(
        box(x - half + inset - 0.02, top - 0.03, x + half - inset + 0.02, top + 0.03, 0.03),
        lighter(colour, 0.3),
        0.7,
        0,
    )


def _cone(canvas: Canvas, x: float, top: float, eaves: float, half: float, colour: Colour) -> None:
    canvas.solid(np.concatenate([path(x, top), arc(x, eaves, half, half * 0.36, -8, 188)]), colour, shade=0)
    canvas.fill(np.concatenate([path(x, top), arc(x, eaves, half, half * 0.36, -8, 62)]), darker(colour, 0.22))
    canvas.fill(np.concatenate([path(x, top), arc(x, eaves, half, half * 0.36, 120, 145)]), lighter(colour, 0.3))
    for share in (0.5, 0.75):
        ring = arc(x, top + (eaves - top) * share, half * share, half * share * 0.36, 5, 175)
        canvas.line(ring, darker(colour, 0.4), 0.022, 0.6)
    canvas.solid(oval(x, top, 0.05), p.BRASS, 0.8, 0)


def _depot(canvas: Canvas, colour: Colour) -> None:
    canvas.solid(box(0.18, 0.4, 0.82, 0.85), lighter(p.TIMBER, 0.35), shade=0.08)
    _door(canvas, 0.42, 0.6, 0.85, 0.11)
    _roof(canvas, 0.5, 0.12, 0.52, 0.41, colour)
    canvas.solid(box(0.66, 0.68, 0.88, 0.89), p.BRASS, 0.8, 0)
    canvas.line(path(0.66, 0.68, 0.88, 0.89), darker(p.BRASS, 0.5), 0.025)
    canvas.line(path(0.88, 0.68, 0.66, 0.89), darker(p.BRASS, 0.5), 0.025)


def _tower(canvas: Canvas, _colour: Colour) -> None:
    canvas.shadow(oval(1.12, 1.58, 0.68, 0.28))
    canvas.solid(drum(1, 1.48, 1.58, 0.62, 0.24), darker(p.MASONRY, 0.2), shade=0.06)
    canvas.solid(drum(1, 0.8, 1.52, 0.52, 0.2), p.MASONRY, shade=0.12)
    _bricks(canvas, 0.54, 1.36, 0.6, 1.48, 1.24, 1.42)
    _door(canvas, 1, 1.36, 1.73, 0.15)
    canvas.solid(drum(1, 0.84, 1.02, 0.61, 0.22), p.TIMBER, shade=0.08)
    for x, y in ((0.55, 1.06), (0.84, 1.13), (1.16, 1.13), (1.45, 1.06)):
        canvas.fill(box(x - 0.05, y - 0.07, x + 0.05, y + 0.05), p.SPARK)
    _cone(canvas, 1, 0.13, 0.77, 0.72, p.ROOF_BLUE)


def _hq(canvas: Canvas, colour: Colour) -> None:
    canvas.shadow(box(0.4, 1.4, 2.84, 2.8, 0.3))
    for x in (0.6, 2.4):
        canvas.solid(drum(x, 0.8, 1.7, 0.28, 0.1), darker(p.MASONRY, 0.1))
        _cone(canvas, x, 0.24, 0.8, 0.37, colour)
    canvas.solid(box(0.5, 1.4, 2.5, 2.2), darker(p.MASONRY, 0.3), shade=0)
    canvas.solid(box(0.88, 1.1, 2.12, 2.1), p.MASONRY, shade=0.08)
    for x in (1.14, 1.5, 1.86):
        _arch(canvas, x, 1.4, 1.64, 0.075, p.SPARK)
    _roof(canvas, 1.5, 0.52, 1.27, 0.76, colour)
    canvas.solid(star(1.5, 0.92, 0.23, 0.115, 5), p.BRASS, 0.8, 0.1)
    for x in (0.98, 1.325, 1.675, 2.02):
        canvas.solid(box(x - 0.1, 1.8, x + 0.1, 2.05), lighter(p.MASONRY, 0.3), shade=0)
    canvas.solid(box(0.6, 1.97, 2.4, 2.66), p.MASONRY, shade=0.07)
    _bricks(canvas, 0.98, 2.12, 1.02, 2.45, 1.86, 2.16, 1.84, 2.46)
    canvas.solid(box(1.2, 2.64, 1.8, 2.8), lighter(p.PAVING, 0.3), 0.7, 0.2)
    _door(canvas, 1.5, 2.12, 2.66, 0.24)
    for x in (0.56, 2.44):
        canvas.solid(drum(x, 1.9, 2.62, 0.33, 0.13), p.MASONRY)
        _arch(canvas, x, 2.26, 2.5, 0.06, p.GUNMETAL)
        _cone(canvas, x, 1.3, 1.95, 0.42, colour)


def _mount(canvas: Canvas, colour: Colour) -> None:
    canvas.shadow(oval(1.06, 1.24, 0.8, 0.64))
    canvas.solid(drum(1, 1, 1.16, 0.78, 0.66), darker(p.MASONRY, 0.1), shade=0.07)
    canvas.solid(oval(1, 1, 0.78, 0.66), lighter(p.MASONRY, 0.2), 0.7, 0)
    canvas.solid(oval(1, 1, 0.62, 0.52), colour, 0.6, 0)
    canvas.shadow(oval(1.04, 1.1, 0.42, 0.32))
    for x, y in ((0.22, 1.72), (0.42, 1.77), (0.28, 1.57)):
        canvas.solid(oval(x, y, 0.095), p.GUNMETAL, 0.8, 0.25)


def _barrel(canvas: Canvas, degrees: float) -> None:
    """Seen from above on its carriage. It turns about (1, 1), and at 0 degrees points right."""
    tube = np.concatenate([arc(0.74, 1, 0.28, 0.27, 90, 270), path(1.76, 0.82, 1.76, 1.18)])
    for shape, colour, edge in (
        (box(0.62, 0.59, 1.22, 0.77, 0.07), p.TIMBER, 1.0),
        (box(0.62, 1.23, 1.22, 1.41, 0.07), p.TIMBER, 1.0),
        (oval(0.41, 1, 0.08), p.GUNMETAL, 1.0),
        (tube, p.GUNMETAL, 1.0),
        (box(0.68, 0.85, 1.62, 0.91, 0.03), p.STEEL, 0.0),
        (box(1.12, 0.76, 1.23, 1.24, 0.04), p.BRASS, 0.7),
        (box(1.7, 0.76, 1.92, 1.24, 0.08), p.STEEL, 1.0),
        (oval(1.84, 1, 0.05, 0.16), p.INK, 0.0),
    ):
        canvas.solid(turned(shape, 1, 1, degrees), colour, edge, 0.16 * edge)


def _cannon(canvas: Canvas, colour: Colour) -> None:
    _mount(canvas, colour)
    _barrel(canvas, -25)


@lru_cache(maxsize=1)
@predrawn
def barrel_image(px: int = 128) -> Image.Image:
    """A cannon's barrel, to lay over its `MOUNT`: as wide as that, half as high, and turning about its middle."""
    canvas = Canvas(px, 2)
    _barrel(canvas, 0)
    return canvas.image().crop((0, px // 4, px, px - px // 4))


def _pit(canvas: Canvas, colour: Colour) -> None:
    """A painted bed inside a ring of sandbags."""
    canvas.shadow(oval(1.05, 1.25, 0.85, 0.62))
    canvas.solid(oval(1, 1.14, 0.72, 0.56), p.SOIL, 0, 0)
    bags = arc(1, 1.12, 0.7, 0.55, 0, 360)[:-1:4]
    for x, y in sorted(bags.tolist(), key=lambda centre: centre[1]):
        canvas.solid(box(x - 0.2, y - 0.13, x + 0.2, y + 0.14, 0.12), p.SAND, 0.8, 0.25)
    canvas.solid(box(0.58, 1.04, 1.42, 1.46, 0.05), colour, shade=0.25)


def _tube(canvas: Canvas, degrees: float) -> None:
    """Seen from the side. It tilts about (1, 1), and at 0 degrees points straight up."""
    iron = darker(p.GUNMETAL, 0.15)
    pot = np.concatenate([arc(1, 1.04, 0.33, 0.3, 0, 180), path(0.63, 0.42, 1.37, 0.42)])
    for shape, colour, edge in (
        (pot, iron, 1.0),
        (box(0.73, 0.58, 0.81, 1.08, 0.04), p.STEEL, 0.0),
        (box(0.64, 0.78, 1.36, 0.89, 0.04), p.BRASS, 0.7),
        (oval(1, 0.4, 0.45, 0.21), p.BRASS, 1.0),
        (oval(1, 0.39, 0.32, 0.125), p.INK, 0.0),
        (oval(1, 1.1, 0.09), p.BRASS, 0.8),
    ):
        canvas.solid(turned(shape, 1, 1, degrees), colour, edge, 0.16 * edge)


def _mortar(canvas: Canvas, colour: Colour) -> None:
    _pit(canvas, colour)
    _tube(canvas, -22)


@lru_cache(maxsize=1)
@predrawn
def tube_image(px: int = 128) -> Image.Image:
    """A mortar's tube, to lay over its `PIT`: as large as that, and tilting about its middle."""
    canvas = Canvas(px, 2)
    _tube(canvas, 0)
    return canvas.image()


def _mine(canvas: Canvas, colour: Colour) -> None:
    """A crag with veins of gold, a timbered shaft and a loaded cart."""
    crag = softened(path(0.14, 1.62, 0.24, 0.9, 0.6, 0.42, 0.98, 0.16, 1.36, 0.44, 1.72, 0.8, 1.86, 1.62), 1, 0.12)
    canvas.solid(crag, _CRAG, shade=0.1)
    canvas.fill(path(0.98, 0.24, 0.64, 0.48, 0.36, 0.9, 0.8, 0.7, 1.04, 0.52), lighter(_CRAG, 0.28))
    for x, y, radius in ((0.46, 1.06, 0.1), (1.3, 0.62, 0.11), (1.58, 1.02, 0.09), (0.84, 0.56, 0.07)):
        canvas.solid(star(x, y, 1.3 * radius, radius, 3), p.BRASS, 0.6, 0.25)
    canvas.fill(box(0.7, 1.0, 1.3, 1.62), p.INK)
    for x in (0.68, 1.32):
        canvas.rod(path(x, 1.0, x, 1.62), p.TIMBER, 0.09)
    canvas.solid(box(0.56, 0.86, 1.44, 1.04, 0.04), colour, shade=0.25)
    for x, y in ((1.2, 1.42), (1.52, 1.42), (1.36, 1.32)):
        canvas.solid(oval(x, y, 0.13), p.BRASS, 0.8, 0.25)
    canvas.solid(path(1.02, 1.44, 1.7, 1.44, 1.62, 1.76, 1.1, 1.76), colour, shade=0.2)
    for x in (1.2, 1.52):
        canvas.solid(oval(x, 1.78, 0.08), p.GUNMETAL, 0.8, 0)


def _farm(canvas: Canvas, colour: Colour) -> None:
    """A barn behind rows of ripe wheat."""
    canvas.solid(box(0.14, 0.5, 1.86, 1.86, 0.1), p.SOIL, 0.6, 0)
    canvas.solid(box(0.3, 0.6, 1.2, 1.14), p.MASONRY, shade=0.08)
    _door(canvas, 0.75, 0.8, 1.14, 0.14)
    _roof(canvas, 0.75, 0.16, 0.72, 0.58, colour)
    _cone(canvas, 1.56, 0.56, 1.0, 0.24, p.SAND)
    for y in (1.38, 1.66):
        for x in np.linspace(0.32, 1.68, 7).tolist():
            canvas.solid(oval(x, y, 0.085, 0.15), p.BRASS, 0.6, 0.25)


def _house(canvas: Canvas, span: float) -> None:
    """The stand-in for types with no picture of their own; a wider one has more windows."""
    middle = span / 2
    foot = span * 0.87
    eaves = span * 0.55
    canvas.solid(box(span * 0.16, span * 0.4, span * 0.84, foot), p.MASONRY, shade=0.07)
    _door(canvas, middle, span * 0.64, foot, span * 0.075)
    for offset in (0.22 * span,) if span < 3 else (0.16 * span, 0.26 * span):
        for x in (middle - offset, middle + offset):
            _arch(canvas, x, span * 0.65, span * 0.76, 0.045 if span < 2 else 0.065, p.SPARK)
    _roof(canvas, middle, span * 0.15, eaves, span * 0.41, _ROOF_TEAL)
    canvas.solid(box(span * 0.62, span * 0.07, span * 0.72, span * 0.27), p.MASONRY, 0.8)


_TYPES: dict[str, tuple[Callable[[Canvas, Colour], None], int, Colour]] = {
    "depot": (_depot, 1, p.ROOF_RED),
    "tower": (_tower, 2, p.ROOF_BLUE),
    "hq": (_hq, 3, p.ROOF_RED),
    "cannon": (_cannon, 2, p.GUNMETAL),
    "mine": (_mine, 2, p.BRASS),
    "farm": (_farm, 2, p.BRASS),
    MOUNT: (_mount, 2, p.GUNMETAL),
    MORTAR: (_mortar, 2, p.SAND),
    PIT: (_pit, 2, p.SAND),
}


def _blank(name: str, size: int, px: int) -> tuple[Canvas, int]:
    """An empty canvas for the footprint, and the span that this type is drawn in."""
    if size < 1:
        raise ValueError(f"a building is at least 1 cell wide, not {size}")
    span = _TYPES[name][1] if name in _TYPES else min(size, 4)
    return Canvas(min(size * px, _MAX_SIDE_PX), span), span


@lru_cache(maxsize=8)
def _whole(name: str, size: int, px: int, teams: bool) -> tuple[Canvas, int]:
    canvas, span = _blank(name, size, px)
    _yard(canvas, span)
    if name in _TYPES:
        _TYPES[name][0](canvas, p.DEFENDER_BLUE if teams else p.ROOF_RED)
    else:
        _house(canvas, span)
    return canvas, span


def _flame(canvas: Canvas, x: float, y: float, size: float) -> None:
    tongue = softened(
        path(0, 0.1, -0.6, -0.1, -0.55, -0.9, -0.25, -0.6, 0.1, -1.6, 0.35, -0.7, 0.55, -0.95, 0.62, -0.1), 2, 0.2
    )
    canvas.solid(moved(tongue * size, x, y), p.FLAME, 0.6, 0)
    canvas.fill(moved(tongue * size * 0.55, x, y), p.SPARK)


def _batter(canvas: Canvas, span: int, stage: int) -> None:
    """Cracks first, then holes and soot, then fire: each is a bigger change, to read from far away."""
    crack = path(0, 0, -0.035, 0.05, 0.015, 0.09, -0.02, 0.17, 0.04, 0.095, -0.005, 0.045, 0.025, 0)
    for x, y, angle in ((0.57, 0.26, -15), (0.33, 0.6, 10), (0.68, 0.6, -20), (0.42, 0.4, 70), (0.6, 0.46, -80))[
        : stage + 2
    ]:
        canvas.stain(moved(turned(crack, 0, 0, angle), x, y) * span, p.INK, 0.9, 0.006)
    rng = Random(span)
    for x, y, radius in ((0.42, 0.35, 0.085), (0.66, 0.7, 0.055), (0.63, 0.42, 0.08), (0.3, 0.68, 0.06))[
        : 2 * stage - 2
    ]:
        canvas.stain(cloud(x, y, radius * 1.8, 7) * span, p.INK, 0.25)
        hole = lump(x, y, radius, rng, 7) * span
        canvas.stain(hole, p.INK)
        canvas.line(hole[[0, 3]], darker(p.TIMBER, 0.2), 0.035)
    for x, y in ((0.2, 0.87), (0.76, 0.89), (0.3, 0.9), (0.86, 0.84), (0.12, 0.8), (0.64, 0.9))[: 2 * stage]:
        canvas.solid(lump(x * span, y * span, 0.03 + 0.02 * span, rng, 5), p.MASONRY, 0.6, 0.25)
    if stage == 3:
        canvas.stain(box(0, 0, span, span), p.INK, 0.16)
        for x, y, size in ((0.42, 0.38, 0.16), (0.66, 0.5, 0.11), (0.3, 0.72, 0.08)):
            _flame(canvas, x * span, y * span, size * span)


@lru_cache(maxsize=128)
@predrawn
def building_image(
    name: str, size: int, stage: int = 0, px: int = 64, shoots: bool = False, teams: bool = False
) -> Image.Image:
    """A square over `size` x `size` cells at `px` pixels a cell (512 pixels at most), at damage stage 0 to 3.

    A type with no picture of its own is a cannon if it `shoots`, and otherwise a house. With `teams`, what is
    red is the defenders' blue.
    """
    check_stage(stage)
    canvas, span = _whole(_look(name, shoots), size, px, teams)
    if stage:
        canvas = canvas.copy()
        _batter(canvas, span, stage)
    return canvas.image()


@lru_cache(maxsize=64)
@predrawn
def ruin_image(name: str, size: int, px: int = 64, shoots: bool = False) -> Image.Image:
    """What is left of the building, at the same size: flat and dull, since units walk over it."""
    name = _look(name, shoots)
    canvas, span = _blank(name, size, px)
    roof = _TYPES[name][2] if name in _TYPES else _ROOF_TEAL
    canvas.shadow(box(0.1, 0.1, 0.9, 0.9, 0.2) * span, 0.7, 0.018 * span, p.SOIL)
    canvas.shadow(oval(0.5, 0.52, 0.27) * span, 0.4, 0.05 * span)
    stump = path(0.16, 0.42, 0.16, 0.18, 0.25, 0.18, 0.28, 0.26, 0.36, 0.27, 0.38, 0.34, 0.45, 0.36, 0.46, 0.42)
    canvas.solid(stump * span, p.PAVING, 0.7)
    canvas.solid(moved(stump * (-0.8, 0.8), 0.98, 0.48) * span, p.PAVING, 0.7)
    for beam in (path(0.25, 0.72, 0.55, 0.55), path(0.55, 0.3, 0.76, 0.46)):
        canvas.solid(np.concatenate([beam, moved(beam[::-1], 0, 0.05)]) * span, darker(p.TIMBER, 0.3), 0.6, 0)
    scatter(
        canvas,
        (p.PAVING, darker(p.MASONRY, 0.1), darker(roof, 0.2)),
        span / 2,
        span * 0.37,
        7 * span,
        0.055 + 0.03 * span,
    )
    return canvas.image()


def is_cannon(name: str) -> bool:
    """Whether a type that shoots is drawn as a cannon."""
    return _look(name, shoots=True) == "cannon"


def _look(name: str, shoots: bool) -> str:
    return name if name in _TYPES else "cannon" if shoots else "house"
