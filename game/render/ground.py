"""Draws the ground as one quad. Its texture covers the cells in view, at a level of detail that suits the zoom."""

from collections.abc import Sequence

import numpy as np
from arcade.gl import Texture2D
from numpy.typing import NDArray

from assets_code.terrain import REACH_CELLS, terrain_image
from assets_code.tiles import Style
from assets_code.walls import WALL_PATTERNS
from game.render.camera import Camera, CellRect
from game.render.heat import HeatMap
from game.render.render_context import GROUND_UNIT, HEAT_UNIT, TRACES_UNIT, RenderContext

_DETAILS_PX = (8, 16, 32, 64)
"""The levels of detail, in pixels per cell."""
_MIN_DETAILED_PX = 5.0
"""When a cell is smaller than this on the screen, it is drawn as a single texel."""
_MIN_TEXELS_PER_PIXEL = 0.9
"""A texture may be stretched a little before the next level of detail is used."""
_MARGIN_PX = 256
"""How far the view can pan before the texture is drawn again."""


def _detail_for(zoom_px: float) -> int:
    """Return the texture's pixels per cell, for cells that are `zoom_px` wide on the screen."""
    if zoom_px < _MIN_DETAILED_PX:
        return 1
    for px in _DETAILS_PX:
        if px >= _MIN_TEXELS_PER_PIXEL * zoom_px:
            return px
    return _DETAILS_PX[-1]


class Ground:
    """The terrain texture of one panel. Only the cells that change are painted again."""

    def __init__(self, stage: RenderContext) -> None:
        self._stage = stage
        self._texture: Texture2D | None = None
        self._styles: Sequence[Style] = ()
        self._painted_kinds: NDArray[np.uint8] = np.zeros((0, 0), np.uint8)
        self._shape: tuple[int, ...] = ()
        self._px_per_cell = 0
        self.cells = CellRect(0, 0, 0, 0)
        """The cells that the texture covers."""

    @property
    def detailed(self) -> bool:
        """False when zoomed far out. Each cell is then one texel of its kind's colour, and walls have no sprites."""
        return self._px_per_cell > 1

    def update(self, kinds: NDArray[np.uint8], styles: Sequence[Style], camera: Camera, changed: bool) -> bool:
        """Follow the camera, and repaint from `kinds` [y, x] if they have `changed`.

        Returns whether the texture now covers other cells or has another level of detail.
        """
        px = _detail_for(camera.zoom * self._stage.pixels_per_point)
        same_look = (px, styles, kinds.shape) == (self._px_per_cell, self._styles, self._shape)
        if same_look and self.cells.covers(camera.visible()):
            if changed:
                self._repaint(kinds)
            return False
        self._px_per_cell = px
        self._styles = styles
        self._shape = kinds.shape
        cells = camera.visible(_MARGIN_PX // px)
        self.cells = cells
        ctx = self._stage.ctx
        size = ((cells.right - cells.left) * px, (cells.bottom - cells.top) * px)
        self._texture = ctx.texture(
            size,
            data=self._pixels(kinds, cells),
            filter=(ctx.LINEAR, ctx.LINEAR if self.detailed else ctx.NEAREST),
            wrap_x=ctx.CLAMP_TO_EDGE,
            wrap_y=ctx.CLAMP_TO_EDGE,
        )
        self._painted_kinds = self._shown_kinds(kinds)
        return True

    def _shown_kinds(self, kinds: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return the kind that the texture shows in each cell. Under a wall's sprite it shows open ground, kind 0."""
        if not self.detailed:
            return kinds[self.cells.index].copy()
        shown = [0 if pattern in WALL_PATTERNS else kind for kind, (pattern, _) in enumerate(self._styles)]
        return np.array(shown, np.uint8)[kinds[self.cells.index]]

    def _repaint(self, kinds: NDArray[np.uint8]) -> None:
        """Paint again the smallest rectangle that holds every changed cell."""
        shown_kinds = self._shown_kinds(kinds)
        cells = self.cells
        px = self._px_per_cell
        differs = shown_kinds != self._painted_kinds
        self._painted_kinds = shown_kinds
        rows = np.flatnonzero(differs.any(axis=1))
        columns = np.flatnonzero(differs.any(axis=0))
        if len(rows) and self._texture:
            reach = REACH_CELLS if self.detailed else 0
            left = max(int(columns[0]) - reach, 0)
            top = max(int(rows[0]) - reach, 0)
            right = min(int(columns[-1]) + reach + 1, shown_kinds.shape[1])
            bottom = min(int(rows[-1]) + reach + 1, len(shown_kinds))
            part = CellRect(cells.left + left, cells.top + top, cells.left + right, cells.top + bottom)
            viewport = (left * px, top * px, (right - left) * px, (bottom - top) * px)
            self._texture.write(self._pixels(kinds, part), viewport=viewport)

    def _pixels(self, kinds: NDArray[np.uint8], part: CellRect) -> bytes:
        if self.detailed:
            rect = (part.left, part.top, part.right - part.left, part.bottom - part.top)
            return terrain_image(kinds, self._styles, self._px_per_cell, rect).tobytes()
        colours = np.array([(*colour, 255) for _, colour in self._styles], np.uint8).view(np.uint32)[:, 0]
        return colours.take(kinds[part.index]).tobytes()

    def draw(self, heat: HeatMap | None = None, traces: Texture2D | None = None) -> None:
        """Draw the ground into the open panel, with any heat map and traces mixed in."""
        if self._texture is None:
            return
        stage = self._stage
        program = self._stage.ground_program
        if heat and heat.texture:
            program = stage.heat_map_program
            heat.texture.use(HEAT_UNIT)
        (traces or stage.no_traces).use(TRACES_UNIT)
        program["map_size"] = self._shape[::-1]
        self._texture.use(GROUND_UNIT)
        program["cells"] = self.cells
        stage.ctx.disable(stage.ctx.BLEND)  # type: ignore[no-untyped-call]
        stage.quad.render(program, vertices=4)
        stage.ctx.enable(stage.ctx.BLEND)
