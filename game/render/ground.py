"""The ground as one quad. Its texture covers the cells in view, at a detail that suits the zoom."""

from collections.abc import Sequence

import numpy as np
from arcade.gl import Texture2D
from numpy.typing import NDArray

from assets_code.terrain import REACH_CELLS, terrain_image
from assets_code.tiles import Style
from assets_code.walls import WALL_PATTERNS
from game.render.camera import Camera, Cells
from game.render.heat import HeatMap
from game.render.render_context import GROUND_UNIT, HEAT_UNIT, Stage

_DETAILS_PX = (8, 16, 32, 64)
_LEAST_DETAILED_PX = 5.0
_MARGIN_PX = 256
"""How far the view can pan before the texture is drawn again."""


class Ground:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._texture: Texture2D | None = None
        self._styles: Sequence[Style] = ()
        self._drawn: NDArray[np.uint8] = np.zeros((0, 0), np.uint8)
        self._shape: tuple[int, ...] = ()
        self._px = 0
        self.cells = Cells(0, 0, 0, 0)
        """What the texture covers."""

    @property
    def detailed(self) -> bool:
        """From afar a cell is one texel of its kind's colour, walls included, and walls need no sprites."""
        return self._px > 1

    def update(self, kinds: NDArray[np.uint8], styles: Sequence[Style], camera: Camera, changed: bool) -> bool:
        """Follow the camera and, if they `changed`, the kinds [y, x]. Returns whether `cells` or the detail is new."""
        zoom_px = camera.zoom * self._stage.pixels_per_point
        px = 1 if zoom_px < _LEAST_DETAILED_PX else next((px for px in _DETAILS_PX if px >= 0.9 * zoom_px), 64)
        if (px, styles, kinds.shape) == (self._px, self._styles, self._shape) and self.cells.covers(camera.visible()):
            if changed:
                self._repaint(kinds)
            return False
        self._px = px
        self._styles = styles
        self._shape = kinds.shape
        self.cells = cells = camera.visible(_MARGIN_PX // px)
        ctx = self._stage.ctx
        size = ((cells.right - cells.left) * px, (cells.bottom - cells.top) * px)
        self._texture = ctx.texture(
            size,
            data=self._pixels(kinds, cells),
            filter=(ctx.LINEAR, ctx.LINEAR if self.detailed else ctx.NEAREST),
            wrap_x=ctx.CLAMP_TO_EDGE,
            wrap_y=ctx.CLAMP_TO_EDGE,
        )
        self._drawn = self._looks(kinds)
        return True

    def _looks(self, kinds: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The covered cells' kinds, as far as they show: a wall that is a sprite stands on the first kind."""
        if not self.detailed:
            return kinds[self.cells.index].copy()
        shown = [0 if pattern in WALL_PATTERNS else kind for kind, (pattern, _) in enumerate(self._styles)]
        return np.array(shown, np.uint8)[kinds[self.cells.index]]

    def _repaint(self, kinds: NDArray[np.uint8]) -> None:
        looks = self._looks(kinds)
        cells = self.cells
        px = self._px
        differs = looks != self._drawn
        self._drawn = looks
        rows = np.flatnonzero(differs.any(axis=1))
        columns = np.flatnonzero(differs.any(axis=0))
        if len(rows) and self._texture:
            reach = REACH_CELLS if self.detailed else 0
            left, top = max(int(columns[0]) - reach, 0), max(int(rows[0]) - reach, 0)
            right = min(int(columns[-1]) + reach + 1, looks.shape[1])
            bottom = min(int(rows[-1]) + reach + 1, len(looks))
            part = Cells(cells.left + left, cells.top + top, cells.left + right, cells.top + bottom)
            place = (left * px, top * px, (right - left) * px, (bottom - top) * px)
            self._texture.write(self._pixels(kinds, part), viewport=place)

    def _pixels(self, kinds: NDArray[np.uint8], part: Cells) -> bytes:
        if self.detailed:
            rect = (part.left, part.top, part.right - part.left, part.bottom - part.top)
            return terrain_image(kinds, self._styles, self._px, rect).tobytes()
        colours = np.array([(*colour, 255) for _, colour in self._styles], np.uint8).view(np.uint32)[:, 0]
        return colours.take(kinds[part.index]).tobytes()

    def draw(self, heat: HeatMap | None = None) -> None:
        if self._texture is None:
            return
        stage = self._stage
        program = self._stage.ground_program
        if heat and heat.texture:
            program = stage.heated_program
            heat.texture.use(HEAT_UNIT)
        self._texture.use(GROUND_UNIT)
        program["cells"] = self.cells
        stage.ctx.disable(stage.ctx.BLEND)  # type: ignore[no-untyped-call]
        stage.quad.render(program, vertices=4)
        stage.ctx.enable(stage.ctx.BLEND)
