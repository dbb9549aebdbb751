"""Effects that a game sets off over a circle of the map: shock waves and volleys of arrows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from assets_code import effects, palette
from game.render.art import art_of
from game.render.atlas import Atlas
from game.render.kernels.sprite_buffer import UNTINTED
from game.render.sprites import Sprites, faded, sprites, tint

_SHOCK_WAVE_SECONDS = 0.5
_ARROWS_PER_SQUARE_CELL = 1.6
_MAX_ARROWS = 90
_ARROW_SIZE_CELLS = 1.1
_ARROW_FALL_CELLS = (2.5, 7.0)
"""How far right and down an arrow travels while it can be seen."""
_ARROW_FALL_SECONDS = 0.35
_VOLLEY_SPREAD_SECONDS = 0.35
"""The last arrow of a volley lands this long after the first."""
_ARROW_STAYS_SECONDS = 1.2
_GOLDEN_ANGLE_RADIANS = 2.4
_GOLDEN_RATIO = 0.618


class AreaEffects:
    """The area effects of one panel. Each is a function from its age to its sprites, and has none once it is over."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._seconds = 0.0
        self._running: list[tuple[float, Callable[[float], list[Sprites]]]] = []
        """Each effect with the time at which it began."""

    def clear(self) -> None:
        self._running = []

    def add_shock_wave(self, x: float, y: float, radius_cells: float, colour: palette.Colour) -> None:
        self._running.append((self._seconds, partial(self._shock_wave, x, y, radius_cells, colour)))

    def add_volley(self, x: float, y: float, radius_cells: float, flight_seconds: float) -> None:
        self._running.append((self._seconds, partial(self._volley, x, y, radius_cells, flight_seconds)))

    def advance(self, seconds: float) -> list[Sprites]:
        """Let `seconds` pass, and return the sprites of the effects that are still running."""
        self._seconds += seconds
        drawn = [draw(self._seconds - start) for start, draw in self._running]
        self._running = [effect for effect, parts in zip(self._running, drawn, strict=True) if parts]
        return [part for parts in drawn for part in parts]

    def _shock_wave(self, x: float, y: float, radius_cells: float, colour: palette.Colour, age: float) -> list[Sprites]:
        progress = age / _SHOCK_WAVE_SECONDS
        if progress >= 1:
            return []
        width = 2 * radius_cells * (1 - (1 - progress) ** 3)
        alpha = min(2 * (1 - progress), 1.0)
        return [sprites(self._atlas.frame(effects.shock_wave_image), x, y, width, colour=tint(colour, alpha))]

    def _volley(self, x: float, y: float, radius_cells: float, flight_seconds: float, age: float) -> list[Sprites]:
        if age >= flight_seconds + _VOLLEY_SPREAD_SECONDS + _ARROW_STAYS_SECONDS:
            return []
        count = min(int(_ARROWS_PER_SQUARE_CELL * np.pi * radius_cells**2) + 1, _MAX_ARROWS)
        index = np.arange(count)
        distance = radius_cells * np.sqrt((index + 0.5) / count)
        since_landing = age - flight_seconds - _VOLLEY_SPREAD_SECONDS * (index * _GOLDEN_RATIO % 1 - 0.5)
        to_fall = np.maximum(-since_landing / _ARROW_FALL_SECONDS, 0)
        right, down = _ARROW_FALL_CELLS
        arrow_x = x + distance * np.cos(index * _GOLDEN_ANGLE_RADIANS) - right * to_fall
        arrow_y = y + distance * np.sin(index * _GOLDEN_ANGLE_RADIANS) - down * to_fall - 0.4 * _ARROW_SIZE_CELLS
        alpha = np.minimum(3 * (1 - to_fall), 3 * (_ARROW_STAYS_SECONDS - since_landing))
        arrows = sprites(
            art_of(self._atlas).arrow,
            arrow_x,
            arrow_y,
            _ARROW_SIZE_CELLS,
            colour=faded(UNTINTED, alpha),
            angle=np.arctan2(down, right),
        )
        ring_tint = tint(palette.CREAM, min(max(3 * (flight_seconds + _VOLLEY_SPREAD_SECONDS - age), 0.0), 0.8))
        ring = sprites(self._atlas.frame(effects.ring_image, 192, 0.05), x, y, 2 * radius_cells, colour=ring_tint)
        return [ring, arrows[alpha > 0]]
