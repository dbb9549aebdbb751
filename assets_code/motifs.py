"""What lies on a terrain tile: blades, flowers, trees, boulders and the like, each kept within its cell."""

from collections.abc import Callable
from functools import lru_cache
from random import Random

from PIL import Image

from assets_code.canvas import Canvas
from assets_code.palette import BRASS, CREAM, TIMBER, WHITE, Colour, darker, lighter, mix
from assets_code.shapes import arc, box, cloud, lump, moved, oval, path, softened

VARIANTS = 16
_DISTINCT = 6
"""How many variants a busy pattern has; only open turf, which covers most of a map, shows repeats with so few."""


def _tufts(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    x, y = rng.uniform(0.22, 0.78), rng.uniform(0.3, 0.8)
    if variant < 7:
        blades = path(-0.06, 0, -0.11, -0.11, -0.03, -0.05, 0, -0.16, 0.03, -0.05, 0.11, -0.12, 0.06, 0)
        tone = mix(colour, (40, 120, 60), 0.3) if variant < 5 else lighter(colour, 0.24)
        canvas.fill(moved(blades * rng.uniform(0.7, 1.05), x, y), tone, grow=0.006)
    elif variant == 7:
        canvas.fill(oval(x + 0.01, y + 0.03, 0.07, 0.05), darker(colour, 0.14))
        canvas.fill(cloud(x, y, 0.062, 5), CREAM, 0.9)
        canvas.fill(oval(x, y, 0.022), BRASS)
    for _ in range(variant % 3):
        canvas.fill(oval(rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9), 0.035, 0.02), lighter(colour, 0.14))


def _tree(canvas: Canvas, colour: Colour, x: float, y: float, radius: float, rng: Random) -> None:
    leaves = mix(colour, (150, 206, 80), rng.uniform(0.05, 0.4))
    canvas.shadow(oval(x + 0.02, y + radius * 0.95, radius * 0.85, radius * 0.3), 0.4, 0.02)
    canvas.solid(box(x - radius * 0.16, y, x + radius * 0.16, y + radius * 1.2), darker(TIMBER, 0.15), 0.7, 0)
    canvas.solid(cloud(x, y, radius, 8, rng.random()), leaves, 0.8, 0.2)
    canvas.fill(cloud(x - radius * 0.2, y - radius * 0.28, radius * 0.52, 6, rng.random()), lighter(leaves, 0.24))
    canvas.line(arc(x + radius * 0.3, y + radius * 0.1, radius * 0.2, radius * 0.16, 0, 140), colour, 0.025)


def _pine(canvas: Canvas, colour: Colour, x: float) -> None:
    canvas.shadow(oval(x + 0.02, 0.84, 0.3, 0.1), 0.4, 0.02)
    canvas.solid(box(x - 0.05, 0.6, x + 0.05, 0.88), darker(TIMBER, 0.15), 0.7, 0)
    for tier, (top, bottom, half) in enumerate(((0.28, 0.76, 0.36), (0.14, 0.56, 0.29), (0.04, 0.36, 0.2))):
        skirt = path(x, top, x + half, bottom - 0.04, x, bottom + 0.03, x - half, bottom - 0.04)
        canvas.solid(softened(skirt, 2, 0.1), lighter(mix(colour, (36, 132, 100), 0.5), 0.06 * tier), 0.8)


def _trees(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    if variant % 3 == 2:
        _pine(canvas, colour, rng.uniform(0.43, 0.57))
    else:
        _tree(canvas, colour, rng.uniform(0.43, 0.57), rng.uniform(0.41, 0.45), rng.uniform(0.32, 0.38), rng)


def _boulder(canvas: Canvas, colour: Colour, x: float, y: float, radius: float, rng: Random) -> None:
    body = lump(x, y, radius, rng, 7)
    tone = lighter(colour, rng.uniform(0, 0.16))
    canvas.shadow(moved(body, 0.02, 0.05), 0.4, 0.015)
    canvas.solid(softened(body, 2, 0.14), tone, 0.9, 0.2)
    top = moved((body - (x, y)) * (0.62, 0.52), x - radius * 0.12, y - radius * 0.24)
    canvas.fill(softened(top, 1, 0.12), lighter(tone, 0.3))
    canvas.line(moved(path(0.2, 0.2, 0.3, 0.42, 0.2, 0.6) * radius, x, y), darker(tone, 0.45), 0.02)


def _boulders(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    side = 1 if variant % 2 else -1
    _boulder(canvas, colour, 0.5 - 0.03 * side, 0.45, rng.uniform(0.4, 0.46), rng)
    if variant % 3:
        _boulder(canvas, colour, 0.5 + 0.25 * side, 0.73, rng.uniform(0.15, 0.2), rng)


def _puddles(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    x, y = rng.uniform(0.44, 0.56), rng.uniform(0.36, 0.62)
    radius = rng.uniform(0.24, 0.36)
    if variant % 3:
        pool = softened(lump(0, 0, radius, rng)) * (1, 0.66)
        canvas.fill(moved(pool, x, y + 0.025), lighter(colour, 0.16), grow=0.01)
        canvas.fill(moved(pool, x, y), darker(colour, 0.24))
        canvas.line(path(x - radius * 0.4, y - 0.02, x, y - 0.04), lighter(colour, 0.4), 0.03)
        return
    for tone in (darker(colour, 0.2), lighter(colour, 0.16), darker(colour, 0.14)):
        canvas.line(arc(rng.uniform(0.3, 0.7), rng.uniform(0.3, 0.75), 0.07, 0.04, 190, 350), tone, 0.035)


def _tar(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    sheen = mix(colour, (190, 170, 230), 0.45)
    x, y = rng.uniform(0.36, 0.5), rng.uniform(0.3, 0.42)
    canvas.line(arc(x, y + 0.08, 0.16, 0.09, 190, 300), sheen, 0.04)
    for index in range(1 + variant % 2):
        x, y, radius = rng.uniform(0.4, 0.66), rng.uniform(0.52, 0.68) - 0.2 * index, rng.uniform(0.05, 0.09)
        canvas.solid(oval(x, y, radius), lighter(colour, 0.14), 0.5, 0)
        canvas.fill(oval(x - 0.3 * radius, y - 0.35 * radius, 0.35 * radius), lighter(sheen, 0.5))


def _waves(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    x, y = rng.uniform(0.4, 0.6), rng.uniform(0.3, 0.66)
    if variant < 3:
        for offset in (-0.08, 0.08):
            canvas.line(arc(x + offset, y, 0.08, 0.05, 10, 170), mix(colour, WHITE, 0.45), 0.032)
    elif variant == 3:
        canvas.line(path(x - 0.1, y, x + 0.1, y), mix(colour, WHITE, 0.2), 0.04)


def _speckles(canvas: Canvas, colour: Colour, variant: int, rng: Random) -> None:
    for index in range(6):
        tone = lighter(colour, 0.3) if index % 2 else darker(colour, 0.18)
        radius = rng.uniform(0.02, 0.05)
        canvas.fill(oval(rng.uniform(0.22, 0.78), rng.uniform(0.22, 0.78), radius, radius * 0.75), tone)


_MOTIFS: dict[str, Callable[[Canvas, Colour, int, Random], None]] = {
    "tufts": _tufts,
    "trees": _trees,
    "boulders": _boulders,
    "puddles": _puddles,
    "tar": _tar,
    "waves": _waves,
}
_FILLERS = {"trees": _tree, "boulders": _boulder}


def motif(pattern: str, colour: Colour, variant: int, px: int) -> Image.Image:
    """One cell's decoration on a clear background. An unknown pattern gets speckles."""
    return _motif(pattern, colour, variant if pattern == "tufts" else variant % _DISTINCT, px)


@lru_cache(maxsize=512)
def _motif(pattern: str, colour: Colour, variant: int, px: int) -> Image.Image:
    canvas = Canvas(px)
    _MOTIFS.get(pattern, _speckles)(canvas, colour, variant, Random(f"{pattern} {variant}"))
    return canvas.image()


@lru_cache(maxsize=64)
def filler(pattern: str, colour: Colour, px: int) -> Image.Image | None:
    """What stands where four cells of this pattern meet, to hide the grid; None if nothing does."""
    if pattern not in _FILLERS:
        return None
    canvas = Canvas(px)
    _FILLERS[pattern](canvas, darker(colour, 0.12), 0.5, 0.46, 0.34, Random(4))
    return canvas.image()
