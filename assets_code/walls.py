"""Wall posts that join their neighbours. Each material has its own outline, so colour is never the only clue."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assets_code.canvas import Canvas, stacked
from assets_code.gates import GATE, doors_image, gateway_image
from assets_code.palette import SAND, WHITE, Colour, darker, lighter, mix
from assets_code.predrawn import predrawn
from assets_code.shapes import arc, box, drum, moved, oval, path, softened, star

NORTH = 1
EAST = 2
SOUTH = 4
WEST = 8
"""The bits of a join mask. North is the image's top, and the row before in a map."""

_EDGES = {NORTH: (0.5, 0.0), EAST: (1.0, 0.5), SOUTH: (0.5, 1.0), WEST: (0.0, 0.5)}


def _stake(canvas: Canvas, colour: Colour, x: float, top: float, bottom: float, half: float) -> None:
    neck = top + half * 1.5
    canvas.solid(
        np.concatenate([path(x - half, neck, x, top, x + half, neck), arc(x, bottom, half, 0.04, 0, 180)]), colour
    )
    canvas.fill(path(x - half, neck, x, top, x + half, neck, x, neck + 0.04), lighter(colour, 0.5))


def _stakes(canvas: Canvas, colour: Colour) -> None:
    _stake(canvas, darker(colour, 0.06), 0.29, 0.2, 0.78, 0.1)
    _stake(canvas, darker(colour, 0.06), 0.71, 0.2, 0.78, 0.1)
    _stake(canvas, colour, 0.5, 0.07, 0.83, 0.125)
    canvas.solid(box(0.18, 0.58, 0.82, 0.645, 0.03), SAND, 0.7, 0)


def _blocks(canvas: Canvas, colour: Colour) -> None:
    canvas.solid(box(0.19, 0.3, 0.81, 0.86, 0.05), darker(colour, 0.16), shade=0.08)
    for joint in (
        path(0.19, 0.7, 0.81, 0.7),
        path(0.5, 0.54, 0.5, 0.7),
        path(0.35, 0.7, 0.35, 0.86),
        path(0.66, 0.7, 0.66, 0.86),
    ):
        canvas.line(joint, darker(colour, 0.55), 0.024)
    canvas.solid(box(0.17, 0.16, 0.83, 0.53, 0.04), colour, shade=0)
    canvas.fill(box(0.3, 0.26, 0.7, 0.45, 0.04), darker(colour, 0.14))
    for top in (0.09, 0.36):
        for left in (0.17, 0.63):
            canvas.solid(box(left, top, left + 0.2, top + 0.17), lighter(colour, 0.42), 0.7, 0.24)


def _plates(canvas: Canvas, colour: Colour) -> None:
    body = path(0.34, 0.14, 0.66, 0.14, 0.85, 0.32, 0.85, 0.72, 0.66, 0.88, 0.34, 0.88, 0.15, 0.72, 0.15, 0.32)
    canvas.solid(body, darker(colour, 0.16), shade=0.08)
    lid = path(0.34, 0.14, 0.66, 0.14, 0.85, 0.32, 0.85, 0.44, 0.66, 0.6, 0.34, 0.6, 0.15, 0.44, 0.15, 0.32)
    canvas.solid(lid, lighter(colour, 0.2), 0.6, 0)
    for x in (0.34, 0.66):
        canvas.line(path(x, 0.6, x, 0.88), darker(colour, 0.6), 0.024)
    for x, y in ((0.24, 0.66), (0.43, 0.74), (0.57, 0.74), (0.76, 0.66), (0.25, 0.38), (0.75, 0.38)):
        canvas.solid(oval(x, y, 0.028), lighter(colour, 0.65), 0.35, 0)
    canvas.solid(path(0.5, 0.06, 0.64, 0.4, 0.5, 0.48, 0.36, 0.4), mix(colour, WHITE, 0.65), 0.8, 0)
    canvas.fill(path(0.5, 0.06, 0.64, 0.4, 0.5, 0.48), lighter(colour, 0.15))


def _domes(canvas: Canvas, colour: Colour) -> None:
    deep = mix(colour, (190, 96, 30), 0.35)
    canvas.solid(drum(0.5, 0.56, 0.76, 0.31, 0.12), deep)
    canvas.solid(oval(0.5, 0.57, 0.35, 0.13), lighter(colour, 0.3), 0.8, 0)
    canvas.solid(np.concatenate([arc(0.5, 0.48, 0.3, 0.3, 180, 360), arc(0.5, 0.48, 0.3, 0.15, 0, 180)]), colour, 0.9)
    canvas.line(arc(0.5, 0.47, 0.21, 0.21, 195, 250), WHITE, 0.055, 0.85)
    canvas.solid(oval(0.5, 0.14, 0.06), lighter(colour, 0.3), 0.9, 0)
    canvas.solid(star(0.5, 0.79, 0.05, 0.035, 4), (230, 70, 80), 0.4, 0)


def _shard(canvas: Canvas, colour: Colour, x: float, lean: float, top: float, bottom: float, half: float) -> None:
    tip = x + lean
    neck = top + half * 1.4
    mid = x + lean * 0.75
    left = path(tip, top, mid - half, neck, x - half * 0.7, bottom - 0.05, x, bottom)
    canvas.solid(np.concatenate([left, path(x + half * 0.7, bottom - 0.05, mid + half, neck)]), colour, shade=0)
    canvas.fill(np.concatenate([left, path(mid, neck + 0.05)]), mix(colour, (206, 160, 255), 0.36))
    canvas.fill(path(tip, top, mid - half, neck, mid, neck + 0.05), mix(colour, (236, 210, 255), 0.75))


def _shards(canvas: Canvas, colour: Colour) -> None:
    canvas.solid(softened(path(0.14, 0.62, 0.5, 0.45, 0.86, 0.62, 0.8, 0.88, 0.2, 0.88), 1), darker(colour, 0.25))
    _shard(canvas, colour, 0.34, -0.18, 0.24, 0.8, 0.12)
    _shard(canvas, colour, 0.66, 0.18, 0.2, 0.8, 0.12)
    _shard(canvas, colour, 0.5, 0.0, 0.05, 0.87, 0.17)


_POSTS: dict[str, Callable[[Canvas, Colour], None]] = {
    "stakes": _stakes,
    "blocks": _blocks,
    "plates": _plates,
    "domes": _domes,
    "shards": _shards,
}
POST_PATTERNS = tuple(_POSTS)
WALL_PATTERNS = (*POST_PATTERNS, GATE)
"""The patterns that are drawn as sprites, on open ground."""


@lru_cache(maxsize=256)
def _link(pattern: str, colour: Colour, side: int, px: int) -> Image.Image:
    """Half a link. Both cells draw the same piece centred on their shared edge, so the halves meet."""
    canvas = Canvas(px)
    x, y = _EDGES[side]
    half = 0.11 if pattern == "stakes" else 0.17
    if side in (EAST, WEST):
        canvas.shadow(moved(box(-0.4, 0.1, 0.4, 0.37), x, y), 0.32, 0.025)
        canvas.solid(moved(box(-0.4, -0.08, 0.4, 0.12 + half * 0.9), x, y), darker(colour, 0.22), shade=0)
        if pattern != "stakes":
            canvas.solid(moved(box(-0.4, -0.14, 0.4, 0.05), x, y), lighter(colour, 0.12), 0.8, 0)
    else:
        # Seen from above, the north link runs up behind its post and the south link starts at the post's foot.
        canvas.shadow(moved(box(0, -0.4, half + 0.11, 0.4), x, y), 0.32, 0.025)
        canvas.solid(moved(box(-half, -0.4, half, 0.4), x, y), darker(colour, 0.22), shade=0)
        canvas.fill(moved(box(-half, -0.4, half * 0.45, 0.4), x, y), lighter(colour, 0.1))
    if pattern == "stakes" and side in (EAST, WEST):
        _stake(canvas, colour, x, 0.24, 0.77, 0.11)
    elif pattern == "shards" and side in (EAST, WEST):
        _shard(canvas, colour, x, 0, 0.26, 0.76, 0.09)
    elif pattern in ("plates", "domes"):
        canvas.solid(oval(x, y + (0.17 if side in (EAST, WEST) else 0), 0.04), lighter(colour, 0.6), 0.4, 0)
    return canvas.image()


@lru_cache(maxsize=64)
def _post(pattern: str, colour: Colour, px: int) -> Image.Image:
    canvas = Canvas(px)
    canvas.shadow(oval(0.54, 0.8, 0.38, 0.14), 0.35, 0.02)
    _POSTS[pattern](canvas, colour)
    return canvas.image()


@lru_cache(maxsize=1024)
@predrawn
def wall_image(pattern: str, colour: Colour, mask: int, px: int = 64) -> Image.Image:
    """One cell of wall, linked to the sides in `mask`. An unknown pattern is drawn as blocks."""
    if pattern == GATE:
        return stacked(gateway_image(runs_north_south(mask), px), doors_image(colour, runs_north_south(mask), px=px))
    pattern = pattern if pattern in _POSTS else "blocks"
    return stacked(*(_link(pattern, colour, side, px) for side in _EDGES if mask & side), _post(pattern, colour, px))


def runs_north_south(mask: Any) -> Any:
    """Whether a cell with this join mask, or each of an array of them, is part of a wall from north to south."""
    return (mask & (NORTH | SOUTH) != 0) & (mask & (EAST | WEST) != (EAST | WEST))


def join_masks(standing: NDArray[Any]) -> NDArray[np.uint8]:
    """The join mask of every cell, from an array [y, x] that is true where a wall stands."""
    near = np.pad(standing.astype(bool), 1).astype(np.uint8)
    masks = near[:-2, 1:-1] * NORTH | near[1:-1, 2:] * EAST | near[2:, 1:-1] * SOUTH | near[1:-1, :-2] * WEST
    return masks.astype(np.uint8)
