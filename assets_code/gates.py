"""A gate is a cell of wall in two layers: a gateway that stands still, and doors that open and break."""

from functools import lru_cache

from PIL import Image

from assets_code import palette as p
from assets_code.canvas import Canvas
from assets_code.damage import check_stage
from assets_code.palette import Colour, darker, lighter
from assets_code.shapes import Shape, box, moved, oval, path

GATE = "gate"
"""The pattern of a cell kind that is drawn as a gate."""
OPENING_STEPS = 2
"""How many pictures the doors have besides the shut one. The last is wide open."""

_OPEN_LEAF_SHARE = 0.2
"""An open door is seen edge on, at this share of its width."""
_GASHES = (
    path(0.4, 0.28, 0.33, 0.42, 0.41, 0.5, 0.35, 0.66, 0.47, 0.49, 0.4, 0.41, 0.46, 0.28),
    path(0.58, 0.5, 0.7, 0.44, 0.66, 0.6, 0.72, 0.72, 0.56, 0.78, 0.6, 0.64),
    path(0.44, 0.36, 0.6, 0.26, 0.58, 0.46, 0.64, 0.56, 0.46, 0.72, 0.48, 0.54),
)
"""Each damage stage adds one."""


def _pier(canvas: Canvas, x: float, top: float, bottom: float, half: float) -> None:
    canvas.solid(box(x - half, top + 0.1, x + half, bottom, 0.03), darker(p.MASONRY, 0.14), shade=0.1)
    canvas.solid(box(x - half, top, x + half, top + 0.2, 0.04), p.DEFENDER_BLUE, 0.8, 0.2)


@lru_cache(maxsize=8)
def gateway_image(north_south: bool, px: int = 64) -> Image.Image:
    """A paved way between two piers, which stand at the edges of the cell where the wall arrives."""
    canvas = Canvas(px)
    canvas.solid(box(0.06, 0.06, 0.94, 0.94, 0.1), p.PAVING, 0.5, 0)
    if north_south:
        _pier(canvas, 0.5, 0.02, 0.2, 0.27)
        _pier(canvas, 0.5, 0.78, 0.98, 0.27)
    else:
        for x in (0.09, 0.91):
            _pier(canvas, x, 0.06, 0.9, 0.07)
    return canvas.image()


def _leaf(canvas: Canvas, colour: Colour, outline: Shape, north_south: bool) -> None:
    """One door, of planks held by two iron bands."""
    (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    canvas.solid(outline, lighter(colour, 0.08), 0.9, 0.12)
    for share in (0.28, 0.72):
        x, y = left + share * (right - left), top + share * (bottom - top)
        band = path(x, top + 0.02, x, bottom - 0.02) if north_south else path(left + 0.02, y, right - 0.02, y)
        canvas.line(band, p.GUNMETAL, 0.07)


@lru_cache(maxsize=64)
def doors_image(colour: Colour, north_south: bool, stage: int = 0, opening: int = 0, px: int = 64) -> Image.Image:
    """Two doors at damage stage 0 to 3, from shut at an `opening` of 0 to wide open at `OPENING_STEPS`."""
    check_stage(stage)
    canvas = Canvas(px)
    reach = 1 - (1 - _OPEN_LEAF_SHARE) * opening / OPENING_STEPS
    for side in (-1, 1):
        if north_south:
            leaf = box(-0.21, -0.32, 0.21, -0.32 * (1 - reach)) * (1, side)
        else:
            leaf = path(-0.34, -0.2, -0.34 * (1 - reach), -0.34, -0.34 * (1 - reach), 0.36, -0.34, 0.36) * (side, 1)
        _leaf(canvas, colour, moved(leaf, 0.5, 0.5), north_south)
    if not opening:
        canvas.solid(oval(0.5, 0.52, 0.065), p.BRASS, 0.7, 0)
    for gash in _GASHES[:stage]:
        canvas.stain(moved(gash, 0.02, 0.02), p.CREAM, 0.8)
        canvas.stain(gash, p.INK)
    return canvas.image()
