"""Outlines as arrays of (x, y) points, with y pointing down, for `Canvas` to paint."""

import math
from random import Random

import numpy as np
from numpy.typing import NDArray

Shape = NDArray[np.float64]


def path(*coordinates: float) -> Shape:
    """Points from x0, y0, x1, y1, ..."""
    return np.array(coordinates, dtype=np.float64).reshape(-1, 2)


def arc(x: float, y: float, radius_x: float, radius_y: float, start_deg: float, end_deg: float) -> Shape:
    """Part of an ellipse, clockwise from the right: 180 to 360 is the upper half."""
    angles = np.radians(np.linspace(start_deg, end_deg, max(4, int(abs(end_deg - start_deg) / 9) + 1)))
    return np.stack([x + radius_x * np.cos(angles), y + radius_y * np.sin(angles)], axis=1)


_CIRCLE = arc(0, 0, 1, 1, 0, 360)
_CORNERS = np.stack([arc(0, 0, 1, 1, start, start + 90)[::2] for start in (0, 90, 180, 270)])


def oval(x: float, y: float, radius_x: float, radius_y: float | None = None) -> Shape:
    """An ellipse, or a circle when one radius is given."""
    return _CIRCLE * (radius_x, radius_x if radius_y is None else radius_y) + (x, y)


def box(left: float, top: float, right: float, bottom: float, radius: float = 0.02) -> Shape:
    """A rectangle with round corners."""
    radius = min(radius, (right - left) / 2, (bottom - top) / 2)
    left, top = left + radius, top + radius
    right, bottom = right - radius, bottom - radius
    centres = path(right, bottom, left, bottom, left, top, right, top)
    return (_CORNERS * radius + centres[:, None]).reshape(-1, 2)


def drum(x: float, top: float, bottom: float, radius_x: float, radius_y: float) -> Shape:
    """The silhouette of an upright cylinder whose ends are centred on `top` and `bottom`."""
    return np.concatenate([arc(x, top, radius_x, radius_y, 180, 360), arc(x, bottom, radius_x, radius_y, 0, 180)])


def star(x: float, y: float, outer: float, inner: float, points: int) -> Shape:
    """A star with one point straight up."""
    angles = np.arange(2 * points) * math.pi / points
    radii = np.tile([outer, inner], points)
    return np.stack([x + radii * np.sin(angles), y - radii * np.cos(angles)], axis=1)


def cloud(x: float, y: float, radius: float, lobes: int, phase: float = 0.0) -> Shape:
    """A circle with a scalloped edge, for leaves and smoke."""
    angles = np.linspace(0, math.tau, lobes * 6, endpoint=False)
    radii = radius * (0.86 + 0.14 * np.abs(np.sin(angles * lobes / 2)))
    return np.stack([x + radii * np.cos(angles + phase), y + radii * np.sin(angles + phase)], axis=1)


def lump(x: float, y: float, radius: float, rng: Random, corners: int = 6) -> Shape:
    """An uneven polygon that stays within `radius`."""
    angles = (np.array([i + rng.uniform(-0.22, 0.22) for i in range(corners)]) + rng.random()) * math.tau / corners
    radii = radius * np.array([rng.uniform(0.82, 1) for _ in range(corners)])
    return np.stack([x + radii * np.cos(angles), y + 0.9 * radii * np.sin(angles)], axis=1)


def softened(shape: Shape, rounds: int = 2, cut: float = 0.25) -> Shape:
    """The polygon with its corners cut off `rounds` times."""
    for _ in range(rounds):
        step = np.roll(shape, -1, axis=0) - shape
        shape = np.stack([shape + cut * step, shape + (1 - cut) * step], axis=1).reshape(-1, 2)
    return shape


def turned(shape: Shape, x: float, y: float, degrees: float) -> Shape:
    """The shape turned clockwise about (x, y)."""
    cos = math.cos(math.radians(degrees))
    sin = math.sin(math.radians(degrees))
    return (shape - (x, y)) @ np.array([[cos, sin], [-sin, cos]]) + (x, y)


def moved(shape: Shape, right: float, down: float) -> Shape:
    """The same shape somewhere else."""
    return shape + np.array([right, down])
