"""Terrain for generated maps. Kinds are picked from the registry by what they do and how they look."""

import numpy as np

from engine.grid.kinds import BLOCKED, DEFAULT, PASSABLE, registered_kinds
from engine.kernels import FloatTable
from engine.scenario.generators.map_builder import Box, MapBuilder


def _letter(access: int, pattern: str) -> str:
    return next(kind.letter for kind in registered_kinds().values() if (kind.access, kind.pattern) == (access, pattern))


TREES = _letter(PASSABLE, "trees")
PUDDLES = _letter(PASSABLE, "puddles")
PLANKS = _letter(PASSABLE, "planks")
WAVES = _letter(BLOCKED, "waves")
BOULDERS = _letter(BLOCKED, "boulders")


_PATCHES = ((TREES, 0.85, 0.22), (PUDDLES, 0.4, 0.08), (WAVES, 0.4, 0.1), (BOULDERS, 0.4, 0.06))
"""For each kind of terrain: the chance that a map has it, and the largest share of the map that it covers."""
_DETAIL_STRENGTH = 0.3
_DETAIL_FREQUENCY = 2.5
"""A second, finer octave of noise roughens the edges of patches."""


def value_noise(builder: MapBuilder, scale_cells: float) -> FloatTable:
    """Value noise: smooth random heights [y, x] from 0 to 1, with features about `scale_cells` wide."""
    ys = np.arange(builder.height) / scale_cells
    xs = np.arange(builder.width) / scale_cells
    heights = np.array([[builder.random.random() for _ in range(int(xs[-1]) + 2)] for _ in range(int(ys[-1]) + 2)])
    for along in (ys, xs):
        before = along.astype(int)
        fraction = (along % 1)[:, None]
        eased = fraction * fraction * (3 - 2 * fraction)
        heights = (heights[before] * (1 - eased) + heights[before + 1] * eased).T
    return heights


def scatter(builder: MapBuilder, letter: str, share: float, scale_cells: float) -> None:
    """Cover about this share of the map with patches."""
    heights = value_noise(builder, scale_cells) + _DETAIL_STRENGTH * value_noise(
        builder, scale_cells / _DETAIL_FREQUENCY
    )
    builder.letters[heights > np.quantile(heights, 1 - share)] = letter


def countryside(builder: MapBuilder, scale_cells: float = 6) -> None:
    """Scatter slow terrain on most maps, and impassable terrain on some."""
    for letter, chance, max_share in _PATCHES:
        if builder.random.random() < chance:
            scatter(builder, letter, max_share * builder.random.uniform(0.5, 1), scale_cells)


def river(builder: MapBuilder, width_cells: float) -> None:
    """A winding stream from one edge to the opposite one."""
    letters = builder.letters if builder.random.random() < 0.5 else builder.letters.T
    heights = value_noise(builder, min(builder.width, builder.height) / 3)
    bends = (heights if letters is builder.letters else heights.T)[:, :1]
    middle = letters.shape[1] * (0.3 + 0.4 * bends)
    letters[np.abs(np.arange(letters.shape[1]) - middle) <= width_cells / 2] = WAVES


def lay_road(builder: MapBuilder, box: Box) -> None:
    """Make a strip quick to walk wherever no wall stands on it."""
    left, top, right, bottom = box
    strip = builder.letters[max(top, 0) : bottom + 1, max(left, 0) : right + 1]
    strip[strip == WAVES] = PLANKS
    strip[np.isin(strip, (TREES, PUDDLES, BOULDERS))] = DEFAULT.letter


def connect(builder: MapBuilder, start: tuple[int, int], end: tuple[int, int]) -> None:
    """Lay a road with one bend, so that no terrain can cut one place off from the other."""
    left, right = sorted((start[0], end[0]))
    top, bottom = sorted((start[1], end[1]))
    if right - left > bottom - top:
        lay_road(builder, (left, start[1], right, start[1] + 1))
        lay_road(builder, (end[0], top, end[0] + 1, bottom))
    else:
        lay_road(builder, (start[0], top, start[0] + 1, bottom))
        lay_road(builder, (left, end[1], right, end[1] + 1))
