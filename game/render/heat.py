"""Heat maps, which show a value for each cell as one texel of a texture."""

from typing import Any

import numpy as np
from arcade.gl import Texture2D
from numpy.typing import NDArray

from assets_code.palette import heat_ramp
from engine.grid.graph import unpad
from engine.sim.danger import danger_map
from engine.sim.world import World
from game.render.render_context import RenderContext

_STEPS = 255
_OPACITY = 185
_FAINT_OPACITY = 70
_COLOURS = np.zeros((_STEPS + 1, 4), np.uint8)
"""The colour ramp as RGBA. The last entry is transparent, for cells whose value is not finite."""
_COLOURS[:_STEPS, :3] = heat_ramp(_STEPS)
_COLOURS[:_STEPS, 3] = _OPACITY


class HeatMap:
    """A field of values, coloured along a ramp and kept on the GPU."""

    def __init__(self, stage: RenderContext) -> None:
        self._ctx = stage.ctx
        self.texture: Texture2D | None = None
        self.version = 0
        self.low = 0.0
        self.high = 0.0
        """The values at the two ends of the ramp."""

    def show(
        self,
        field: NDArray[Any],
        scaled_by: NDArray[np.bool_] | None = None,
        value_range: tuple[float, float] | None = None,
    ) -> None:
        """Colour a field [y, x] and upload it.

        The range of the ramp is `value_range` if that is given, or else that of the cells marked in `scaled_by`.
        Unmarked cells are clipped to the range and drawn faintly, since from afar a wall is only a colour in the ground
        and the heat would hide it.
        """
        finite = np.isfinite(field)
        in_scale = field[finite if scaled_by is None else finite & scaled_by]
        if value_range:
            self.low, self.high = value_range
        elif len(in_scale):
            self.low = float(in_scale.min())
            self.high = float(in_scale.max())
        else:
            self.low = 0.0
            self.high = 0.0
        steps = ((field - self.low) * ((_STEPS - 1) / max(self.high - self.low, 1e-9))).clip(0, _STEPS - 1)
        texels = _COLOURS.view(np.uint32)[:, 0].take(np.where(finite, steps, _STEPS).astype(np.uint8))
        if scaled_by is not None:
            texels.view(np.uint8).reshape(*field.shape, 4)[finite & ~scaled_by, 3] = _FAINT_OPACITY
        if self.texture is None or self.texture.size != field.shape[::-1]:
            self.texture = self._ctx.texture((field.shape[1], field.shape[0]), filter=(self._ctx.NEAREST,) * 2)
        self.texture.write(texels.tobytes())
        self.version += 1


class DangerMap:
    """A heat map of the damage per second at each cell. Safe cells are clear, and the scale holds as defences fall."""

    def __init__(self, stage: RenderContext) -> None:
        self.heat = HeatMap(stage)
        self._world: World | None = None
        self._standing = -1

    def of(self, world: World) -> HeatMap:
        """Return the world's heat map. It is computed again only when a building has fallen or the world is new."""
        site = world.site
        if world is not self._world or site.buildings.standing != self._standing:
            danger = unpad(site.graph, danger_map(site))
            max_danger = max(float(danger.max()), self.heat.high if world is self._world else 0.0)
            self.heat.show(np.where(danger > 0, danger, np.inf), value_range=(0.0, max_danger))
            self._world = world
            self._standing = site.buildings.standing
        return self.heat
