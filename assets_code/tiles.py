"""One finished terrain cell, given which of its eight neighbours it joins."""

from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from assets_code.canvas import Canvas
from assets_code.motifs import filler, motif
from assets_code.palette import SAND, SOIL, WHITE, Colour, darker, lighter, mix
from assets_code.predrawn import predrawn
from assets_code.shapes import box, oval, path

Style = tuple[str, Colour]
"""A cell kind's pattern and colour."""

NEIGHBOURS = ((0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1))
"""The (dx, dy) of each bit of a tile's mask: the four sides as in `walls`, then the corners."""
ALL_JOINED = 255

_CORNER_RADIUS = 0.5


def _joined(mask: int, dx: int, dy: int) -> bool:
    return bool(mask >> NEIGHBOURS.index((dx, dy)) & 1)


@lru_cache(maxsize=256)
def _depth(mask: int, px: int) -> NDArray[np.float64]:
    """How far each pixel lies inside its patch, in cells. The wobble repeats every cell, so that shores meet."""
    y, x = (np.mgrid[:px, :px] + 0.5) / px
    depth = np.ones((px, px))
    for dx, dy in NEIGHBOURS[4:]:
        across, down = (1 - x if dx > 0 else x), (1 - y if dy > 0 else y)
        open_x, open_y = not _joined(mask, dx, 0), not _joined(mask, 0, dy)
        if open_x and open_y:
            bend = np.hypot(np.maximum(_CORNER_RADIUS - across, 0), np.maximum(_CORNER_RADIUS - down, 0))
            depth = np.minimum(depth, _CORNER_RADIUS - bend)
        elif open_x or open_y:
            depth = np.minimum(depth, across if open_x else down)
        elif not _joined(mask, dx, dy):
            depth = np.minimum(depth, np.hypot(across, down))
    return depth - 0.014 * (2 - np.cos(x * 2 * np.pi) - np.cos(y * 2 * np.pi)) * (
        1.5 + 0.5 * np.sin((x + y) * 4 * np.pi)
    )


def _bands(pattern: str, colour: Colour) -> list[tuple[float, float, Colour]]:
    """A patch's rings of colour from the outside in, each as (depth where it starts, softness, colour)."""
    if pattern == "waves":
        return [
            (0.0, 0.0, SAND),
            (0.085, 0.0, darker(SAND, 0.2)),
            (0.115, 0.0, mix(colour, WHITE, 0.85)),
            (0.155, 0.0, mix(colour, (170, 240, 240), 0.5)),
            (0.28, 0.2, colour),
        ]
    if pattern == "tar":
        return [(0.0, 0.03, SOIL), (0.06, 0.0, darker(SOIL, 0.5)), (0.1, 0.0, colour)]
    if pattern == "trees":
        return [(0.08, 0.14, darker(colour, 0.06))]
    if pattern == "boulders":
        return [(0.04, 0.05, darker(colour, 0.25))]
    return [(0.02, 0.0, lighter(colour, 0.2)), (0.065, 0.0, darker(colour, 0.16)), (0.15, 0.1, colour)]


@lru_cache(maxsize=1024)
def _patch(style: Style, mask: int, px: int) -> Image.Image:
    """The kind's own surface, clear where it draws back from its neighbours."""
    bands = _bands(*style)
    layer = Image.new("RGBA", (px, px), (*bands[0][2], 0))
    for start, softness, colour in bands:
        cover = np.clip((_depth(mask, px) - start) / max(softness, 1 / px) + 0.5, 0, 1)
        band = Image.new("RGBA", (px, px), colour)
        band.putalpha(Image.fromarray((cover * 255).astype(np.uint8)))
        layer.alpha_composite(band)
    if (between := filler(*style, px)) is not None:
        # Each of the four cells round a corner draws its own quarter.
        quarters = ImageChops.offset(between, px // 2)
        half = px // 2
        for dx, dy in NEIGHBOURS[4:]:
            if _joined(mask, dx, dy):
                left, right = (half, px) if dx > 0 else (0, half)
                top, bottom = (half, px) if dy > 0 else (0, half)
                layer.alpha_composite(quarters, (left, top), (left, top, right, bottom))
    return layer


@lru_cache(maxsize=128)
def _deck(colour: Colour, rails: tuple[bool, bool], variant: int, px: int) -> Image.Image:
    """Planks to be crossed from left to right, with a rail at the top, the bottom, both or neither."""
    canvas = Canvas(px)
    rng = Random(variant)
    canvas.fill(box(-1, -1, 2, 2), darker(colour, 0.5))
    for left in (0, 0.25, 0.5, 0.75):
        tone = lighter(colour, 0.1) if left % 0.5 else colour
        canvas.fill(box(left + 0.012, -0.1, left + 0.228, 1.1), tone)
        x, y = left + rng.uniform(0.07, 0.17), rng.uniform(0.15, 0.6)
        canvas.line(path(x, y, x, y + 0.22), darker(tone, 0.16), 0.02)
    for y, present in zip((0.085, 0.915), rails, strict=True):
        if present:
            canvas.line(path(-1, y, 2, y), darker(colour, 0.9), 0.3, 0.2)
            canvas.rod(path(-1, y, 2, y), darker(colour, 0.15), 0.1)
            canvas.solid(oval(0.5, y, 0.07), lighter(colour, 0.2), 0.7, 0)
    return canvas.image()


@lru_cache(maxsize=4096)
@predrawn
def tile(style: Style, backdrop: Colour, mask: int, variant: int, flag: bool, px: int) -> NDArray[np.uint8]:
    """Opaque RGBA pixels of one cell.

    `flag` turns planks to run north to south; for any other pattern it picks the chequerboard's lighter square.
    """
    pattern, colour = style
    if pattern == "planks":
        sides = ((-1, 0), (1, 0)) if flag else ((0, -1), (0, 1))
        deck = _deck(colour, (not _joined(mask, *sides[0]), not _joined(mask, *sides[1])), variant % 2, px)
        return np.asarray(deck.transpose(Image.Transpose.TRANSPOSE) if flag else deck)
    image = Image.new("RGBA", (px, px), lighter(backdrop, 0.022) if flag else backdrop)
    if colour != backdrop or mask != ALL_JOINED:
        image.alpha_composite(_patch(style, mask, px))
    image.alpha_composite(motif(pattern, colour, variant, px))
    return np.asarray(image)
