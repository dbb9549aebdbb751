"""What blows leave behind: cracks, a fallen wall's debris and flying rubble."""

from functools import lru_cache
from random import Random

import numpy as np
from PIL import Image

from assets_code.canvas import Canvas
from assets_code.palette import CREAM, INK, SOIL, WHITE, Colour, darker, lighter
from assets_code.predrawn import predrawn
from assets_code.shapes import Shape, box, lump, moved, path, softened, turned

STAGE_THRESHOLDS = (0.75, 0.5, 0.25)
"""The shares of hit points at or below which stages 1, 2 and 3 show."""
RUBBLE_VARIANTS = 4

# Each stage adds to the one before, and all stay on the part of a cell that every material covers.
_CRACKS = (
    (path(0.53, 0.22, 0.45, 0.35, 0.55, 0.44, 0.48, 0.56),),
    (path(0.48, 0.56, 0.56, 0.67, 0.49, 0.83), path(0.27, 0.79, 0.33, 0.7, 0.27, 0.62, 0.31, 0.54)),
    (path(0.7, 0.38, 0.74, 0.48, 0.68, 0.56, 0.74, 0.66),),
)
_SPLIT = np.concatenate(
    [
        path(0.51, 0.21, 0.41, 0.35, 0.5, 0.45, 0.41, 0.56, 0.49, 0.68, 0.4, 0.85),
        path(0.58, 0.85, 0.63, 0.67, 0.55, 0.56, 0.6, 0.44, 0.5, 0.34),
    ]
)


def check_stage(stage: int) -> None:
    """A stage counts the `STAGE_THRESHOLDS` that a share of hit points has come down to."""
    if not 0 <= stage <= len(STAGE_THRESHOLDS):
        raise ValueError(f"a damage stage is 0 to {len(STAGE_THRESHOLDS)}, not {stage}")


@lru_cache(maxsize=32)
@predrawn
def crack_image(stage: int, px: int = 64) -> Image.Image:
    """One cell to lay over any wall; stage 0 is clear. A pale lip keeps the cracks visible on dark materials."""
    check_stage(stage)
    canvas = Canvas(px)
    lines = [line for added in _CRACKS[:stage] for line in added]
    width = 0.034 + 0.003 * stage
    for line in lines:
        canvas.line(moved(line, 0.016, 0.016), CREAM, width + 0.012, 0.7)
    for line in lines:
        canvas.line(line, INK, width)
    if stage == len(STAGE_THRESHOLDS):
        canvas.fill(_SPLIT, INK)
    return canvas.image()


def scatter(canvas: Canvas, colours: tuple[Colour, ...], centre: float, spread: float, count: int, size: float) -> None:
    """Chunks strewn evenly about (centre, centre), the nearer ones over the farther."""
    rng = Random(count)
    index = np.arange(count)
    radii = spread * np.sqrt((index + 0.3) / count)
    angles = index * 2.4
    spots: Shape = centre + np.stack([radii * np.cos(angles), radii * np.sin(angles) * 0.9], axis=1)
    for x, y in spots[np.argsort(spots[:, 1])].tolist():
        canvas.solid(lump(x, y, size * rng.uniform(0.6, 1.2), rng, 5), rng.choice(colours), 0.55, 0.25)


@lru_cache(maxsize=64)
@predrawn
def debris_image(colour: Colour, px: int = 64) -> Image.Image:
    """One cell where a wall of this colour fell: low and sparse, so that it reads as a way through."""
    canvas = Canvas(px)
    canvas.shadow(softened(lump(0.5, 0.52, 0.44, Random(1), 8)), 0.55, 0.035, SOIL)
    scatter(canvas, (colour, lighter(colour, 0.25), darker(colour, 0.12)), 0.5, 0.33, 7, 0.095)
    return canvas.image()


@lru_cache(maxsize=32)
@predrawn
def rubble_image(variant: int, px: int = 32) -> Image.Image:
    """A near-white chunk to tint with the colour of what broke."""
    variant %= RUBBLE_VARIANTS
    canvas = Canvas(px, outline=0.07)
    splinter = turned(box(0.12, 0.35, 0.88, 0.65, 0.05), 0.5, 0.5, 25)
    canvas.solid(lump(0.5, 0.5, 0.41, Random(variant), 3 + variant) if variant else splinter, WHITE, shade=0.22)
    return canvas.image()
