"""Keeps a panel's worn paths, scorch marks and shadows, and the texture that the ground's shader reads them from."""

import numpy as np
from arcade import ArcadeContext
from arcade.gl import Texture2D

from assets_code.terrain import meadow_light
from engine.kernels import NONE, Bytes, ints
from engine.sim.world import World
from game.render.kernels.figures import Figures
from game.render.kernels.traces import LIGHT, SCORCH, TEXELS_PER_CELL, WEAR, Traces, cast_shadows, trample

MAX_TRACED_CELLS = 512 * 512
"""A larger map has plain ground, since its texture would take too long to keep up to date."""
_MAX_TICKS_WALKED = 8
_BANDS = 8
"""The rows in view are drawn again in this many bands, one at a time, so that no frame pays for a whole panel."""
_REGROWTH_SHARE = 0.35


def new_traces(width: int, height: int) -> Traces:
    """Return the traces of a map on which nothing has happened."""
    if width * height > MAX_TRACED_CELLS:
        width = height = 0
    shape = (TEXELS_PER_CELL * height, TEXELS_PER_CELL * width)
    texels = np.zeros((*shape, 4), np.uint8)
    if texels.size:
        texels[..., LIGHT] = meadow_light(width, height, TEXELS_PER_CELL)
    return Traces(texels, ints(shape), ints((height, width), NONE), np.ones(height, np.bool_))


class TraceMap:
    def __init__(self, ctx: ArcadeContext) -> None:
        self._ctx = ctx
        self.traces = new_traces(0, 0)
        self.texture: Texture2D | None = None
        self.outlasts_battles = False
        """If set, going back in time leaves the marks as they are. Call `regrow` or `clear` instead."""
        self._map_size = (0, 0)
        self._reliefs = b""
        self._next_band = 0

    def follow_map(self, world: World, reliefs: Bytes) -> None:
        """Cast the shadows of the map as it stands. Call this whenever it has changed."""
        graph = world.site.graph
        if (graph.width, graph.height) != self._map_size:
            self._map_size = (graph.width, graph.height)
            self.traces = new_traces(*self._map_size)
            rows, columns = self.traces.first_tick.shape
            edge = self._ctx.CLAMP_TO_EDGE
            self.texture = self._ctx.texture((columns, rows), wrap_x=edge, wrap_y=edge) if rows else None
        if reliefs.tobytes() != self._reliefs:
            self._reliefs = reliefs.tobytes()
            self.traces.shown[:] = NONE
        cast_shadows(self.traces, world.site, reliefs)

    def follow_figures(self, figures: Figures, tick: int) -> None:
        """Wear the ground under those who walk. If time has gone back, remove the marks that began later."""
        traces = self.traces
        ticks = tick - traces.tick
        traces.tick = tick
        if ticks > 0:
            trample(traces, figures, min(ticks, _MAX_TICKS_WALKED))
        elif ticks < 0 and not self.outlasts_battles:
            later = traces.first_tick > tick
            traces.first_tick[later] = 0
            traces.texels[later, WEAR : SCORCH + 1] = 0
            traces.is_dirty[:] = True

    def regrow(self, share: float = _REGROWTH_SHARE) -> None:
        """Let grass cover a share of every path and scorch mark."""
        marks = self.traces.texels[..., WEAR : SCORCH + 1]
        marks[:] = marks * (1 - share)
        self.traces.is_dirty[:] = True

    def clear(self) -> None:
        self.regrow(1.0)

    def upload(self, top: int = 0, bottom: int | None = None) -> bool:
        """Send what has changed between two rows of the map to the texture. Returns whether anything had."""
        is_dirty = self.traces.is_dirty[top:bottom]
        rows = np.flatnonzero(is_dirty)
        if not len(rows) or self.texture is None:
            return False
        is_dirty[:] = False
        first, end = TEXELS_PER_CELL * (top + int(rows[0])), TEXELS_PER_CELL * (top + int(rows[-1]) + 1)
        self.texture.write(
            self.traces.texels[first:end].tobytes(), viewport=(0, first, self.texture.width, end - first)
        )
        return True

    def upload_next_band(self, top: int, bottom: int) -> tuple[int, int] | None:
        """Upload the next band with a change, between two rows of the map. Returns its own top and bottom."""
        if not self.traces.is_dirty[top:bottom].any():
            return None
        for _ in range(_BANDS):
            band = self._next_band
            self._next_band = (band + 1) % _BANDS
            rows = top + (bottom - top) * band // _BANDS, top + (bottom - top) * (band + 1) // _BANDS
            if self.upload(*rows):
                return rows
        return None
