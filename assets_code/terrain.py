"""A map's terrain as one image, so that the window can draw it as a single quad."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assets_code.motifs import VARIANTS
from assets_code.palette import lighter
from assets_code.tiles import ALL_JOINED, NEIGHBOURS, Style, tile
from assets_code.walls import WALL_PATTERNS

Rect = tuple[int, int, int, int]
"""Cells as (x, y, width, height), with y counting rows from the top."""

REACH_CELLS = 4
"""How far away a cell can change another's picture: planks look this far for the banks that they span."""
MIN_DETAIL_PX = 6
"""Below this many pixels a cell, motifs would be noise, and cells are plain colour."""
_MEADOW_OCTAVES = ((9, 85), (3, 35))
"""The width of a patch in cells, and how far its light can differ from the middle."""

_Cells = NDArray[np.integer[Any]]


def terrain_image(kinds: _Cells, styles: Sequence[Style], px: int, rect: Rect | None = None) -> Image.Image:
    """The opaque picture of `kinds[y, x]`, which indexes `styles`, at `px` pixels a cell.

    `styles[0]` is the backdrop that shores fade into, and is also drawn under walls. With `rect`, the result is
    exactly that part of the whole picture, at a cost that depends on the part alone.
    """
    rows, columns = kinds.shape
    x, y, width, height = rect or (0, 0, columns, rows)
    if px < 1:
        raise ValueError(f"a cell needs at least 1 pixel, not {px}")
    if not (0 <= x < x + width <= columns and 0 <= y < y + height <= rows):
        raise ValueError(f"{(x, y, width, height)} is not a rectangle within a {columns}x{rows} map")
    shown = np.array([0 if pattern in WALL_PATTERNS else i for i, (pattern, _) in enumerate(styles)], np.int32)
    variants = _variants(x, y, width, height)
    if px < MIN_DETAIL_PX:
        return _plain(shown[kinds[y : y + height, x : x + width]], variants, styles, px)

    # Repeating the border lets a river run off the map instead of ending in a shore.
    near_y = np.arange(y - REACH_CELLS, y + height + REACH_CELLS).clip(0, rows - 1)
    near_x = np.arange(x - REACH_CELLS, x + width + REACH_CELLS).clip(0, columns - 1)
    near = shown[kinds[np.ix_(near_y, near_x)]]
    wet, deck = (np.array([style[0] == pattern for style in styles])[near] for pattern in ("waves", "planks"))
    chequer = np.add.outer(np.arange(y, y + height), np.arange(x, x + width)) % 2
    flags = np.where(_at(deck), _runs_north_south(wet, deck), chequer)

    key_shape = (len(styles), ALL_JOINED + 1, VARIANTS, 2)
    keys = np.ravel_multi_index((_at(near), _masks(near, wet, deck), variants, flags), key_shape)
    used = np.flatnonzero(np.bincount(keys.ravel()))
    atlas = np.stack(
        [
            tile(styles[kind], styles[0][1], mask, variant, bool(flag), px)
            for kind, mask, variant, flag in np.transpose(np.unravel_index(used, key_shape)).tolist()
        ]
    )
    pixels = atlas[np.searchsorted(used, keys)[:, None, :], np.arange(px)[None, :, None]]
    return Image.fromarray(pixels.reshape(height * px, width * px, 4))


def meadow_light(columns: int, rows: int, px: int) -> NDArray[np.uint8]:
    """The broad patches of light and dark on a map, as an array [y, x] at `px` values a cell. The middle is 128."""
    random = np.random.default_rng(0)
    light = np.full((rows * px, columns * px), 128, np.float32)
    for patch_cells, depth in _MEADOW_OCTAVES:
        coarse = random.uniform(-depth, depth, (rows // patch_cells + 2, columns // patch_cells + 2))
        light += np.asarray(
            Image.fromarray(coarse.astype(np.float32)).resize(light.shape[::-1], Image.Resampling.BICUBIC)
        )
    return light.clip(0, 255).astype(np.uint8)


def _variants(x: int, y: int, width: int, height: int) -> _Cells:
    """A hash of each cell's coordinates, so that painting one cell leaves the others as they were."""
    across = np.arange(x, x + width, dtype=np.uint32) * np.uint32(0x9E3779B1)
    down = np.arange(y, y + height, dtype=np.uint32) * np.uint32(0x85EBCA77)
    mixed = np.add.outer(down, across)
    mixed ^= mixed >> 15
    mixed *= np.uint32(0x2C1B3C6D)
    return ((mixed >> 20) % VARIANTS).astype(np.uint8)


def _plain(cells: _Cells, variants: _Cells, styles: Sequence[Style], px: int) -> Image.Image:
    tones = [[(*lighter(colour, 0.04 * v / VARIANTS), 255) for v in range(VARIANTS)] for _, colour in styles]
    image = Image.fromarray(np.array(tones, np.uint8).reshape(-1, 4).take(cells * VARIANTS + variants, axis=0))
    return image.resize((image.width * px, image.height * px), Image.Resampling.NEAREST)


def _at(near: NDArray[Any], dx: int = 0, dy: int = 0) -> NDArray[Any]:
    """For each cell being drawn, the value (dx, dy) away in an array that has a margin of `REACH_CELLS`."""
    rows, columns = near.shape
    return near[REACH_CELLS + dy : rows - REACH_CELLS + dy, REACH_CELLS + dx : columns - REACH_CELLS + dx]


def _masks(near: _Cells, wet: NDArray[np.bool_], deck: NDArray[np.bool_]) -> _Cells:
    """Which neighbours each cell joins: its own kind, and for waves also other waves and the planks above them."""
    joins = {
        step: (_at(near, *step) == _at(near)) | (_at(wet) & (_at(wet, *step) | _at(deck, *step))) for step in NEIGHBOURS
    }
    masks = np.zeros(_at(near).shape, np.uint8)
    for bit, (dx, dy) in enumerate(NEIGHBOURS):
        # A corner matters only between two joined sides, which cuts 256 masks down to 47.
        joined = joins[dx, dy] & joins[dx, 0] & joins[0, dy] if dx and dy else joins[dx, dy]
        masks |= joined.astype(np.uint8) << bit
    masks[_at(near) == 0] = ALL_JOINED
    return masks


def _runs_north_south(wet: NDArray[np.bool_], deck: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A deck runs between the banks, with waves to its sides. Where that does not decide, it runs the longer way."""
    votes = np.zeros(_at(deck).shape, np.int16)
    for dx, dy in NEIGHBOURS[:4]:
        on_deck = _at(deck)
        for distance in range(1, REACH_CELLS + 1):
            meets_waves = on_deck & _at(wet, dx * distance, dy * distance)
            on_deck = on_deck & _at(deck, dx * distance, dy * distance)
            votes += (1 if dx else -1) * (meets_waves * np.int16(4 * REACH_CELLS) - on_deck)
    return votes > 0
