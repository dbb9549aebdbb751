"""A field as a texture, one texel a cell."""

from typing import Any

import numpy as np
from arcade.gl import Texture2D
from numpy.typing import NDArray

from assets_code.palette import heat_ramp
from engine.grid.graph import unpad
from engine.sim.danger import danger_map
from engine.sim.world import World
from game.render.render_context import Stage

_STEPS = 255
_OPACITY = 185
_FAINT_OPACITY = 70
_COLOURS = np.zeros((_STEPS + 1, 4), np.uint8)
"""The last entry is clear, for cells with no way."""
_COLOURS[:_STEPS, :3] = heat_ramp(_STEPS)
_COLOURS[:_STEPS, 3] = _OPACITY


class HeatMap:
    def __init__(self, stage: Stage) -> None:
        self._ctx = stage.ctx
        self.texture: Texture2D | None = None
        self.version = 0
        self.low = self.high = 0.0
        """The values at the two ends of the ramp."""

    def show(
        self, field: NDArray[Any], scaled_by: NDArray[np.bool_] | None = None, span: tuple[float, float] | None = None
    ) -> None:
        """Upload a field [y, x]. `scaled_by` marks the cells whose values set the range; others are clipped to it.

        Those are also drawn faintly, since from afar a wall is only a colour in the ground.
        A `span` sets the range outright.
        """
        finite = np.isfinite(field)
        counted = field[finite if scaled_by is None else finite & scaled_by]
        self.low, self.high = span or ((float(counted.min()), float(counted.max())) if len(counted) else (0.0, 0.0))
        steps = ((field - self.low) * ((_STEPS - 1) / max(self.high - self.low, 1e-9))).clip(0, _STEPS - 1)
        texels = _COLOURS.view(np.uint32)[:, 0].take(np.where(finite, steps, _STEPS).astype(np.uint8))
        if scaled_by is not None:
            texels.view(np.uint8).reshape(*field.shape, 4)[finite & ~scaled_by, 3] = _FAINT_OPACITY
        if self.texture is None or self.texture.size != field.shape[::-1]:
            self.texture = self._ctx.texture((field.shape[1], field.shape[0]), filter=(self._ctx.NEAREST,) * 2)
        self.texture.write(texels.tobytes())
        self.version += 1


class DangerMap:
    """Damage a second at each cell. Safe cells are clear, and the scale stays as defences fall."""

    def __init__(self, stage: Stage) -> None:
        self.heat = HeatMap(stage)
        self._world: World | None = None
        self._standing = -1

    def of(self, world: World) -> HeatMap:
        site = world.site
        if world is not self._world or site.buildings.standing != self._standing:
            danger = unpad(site.graph, danger_map(site))
            most = max(float(danger.max()), self.heat.high if world is self._world else 0.0)
            self.heat.show(np.where(danger > 0, danger, np.inf), span=(0.0, most))
            self._world = world
            self._standing = site.buildings.standing
        return self.heat
