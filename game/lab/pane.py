"""One view of a tool's world, and the pointer in it."""

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from assets_code import palette
from game.lab import art
from game.lab.terrain import STYLES, Terrain
from game.lab.tool import Point, Tool
from game.render.backdrop import Backdrop
from game.render.camera import Box, Camera
from game.render.ground import Ground
from game.render.heat import HeatMap
from game.render.render_context import Stage
from game.render.sprites import SpriteBatch
from game.ui import theme, widgets
from game.ui.map_area import Pointer, map_area

HEADING_HEIGHT = 28


class _Wash(HeatMap):
    """Any colours in the heat map's place, which the ground mixes in without a second pass."""

    def paint(self, texels: NDArray[np.uint32]) -> None:
        if self.texture is None or self.texture.size != texels.shape[::-1]:
            self.texture = self._ctx.texture((texels.shape[1], len(texels)), filter=(self._ctx.NEAREST,) * 2)
        self.texture.write(texels.tobytes())


class Pane:
    def __init__(self, stage: Stage, tool: Tool, index: int, camera: Camera) -> None:
        self._stage = stage
        self._tool = tool
        self._index = index
        self._camera = camera
        self._ground = Ground(stage)
        self._wash = _Wash(stage)
        self._washed = False
        self._backdrop = Backdrop(stage)
        self._still = SpriteBatch(stage)
        self._moving = SpriteBatch(stage)
        self._filled_as: tuple[float, ...] = ()
        self._held: str | None = None
        self._last: Point = np.zeros(2)
        self.box = Box(0, 0, 1, 1)

    def interface(self, box: Box) -> None:
        tool = self._tool
        draw = imgui.get_window_draw_list()
        if heading := tool.panes[self._index]:
            corner = (box.right, box.top + HEADING_HEIGHT)
            plate = theme.packed(palette.PANEL)
            draw.add_rect_filled(box[:2], corner, plate, 10, imgui.ImDrawFlags_.round_top)
            with theme.bold():
                draw.add_text((box.left + 12, box.top + 6), theme.packed(palette.TEXT), heading)
            box = Box(box.left, box.top + HEADING_HEIGHT, box.width, box.height - HEADING_HEIGHT)
        self.box = box
        self._camera.frame(*tool.size, box)
        if pointer := map_area(f"lab map {self._index}", box, self._camera):
            self._point(pointer)
        tool.chart(self._index, box)
        if tool.notice:
            widgets.pill(tool.notice, box.left + box.width / 2, box.bottom - 12, box.width - 20, ink=palette.WARNING)

    def _point(self, pointer: Pointer) -> None:
        tool = self._tool
        x, y = pointer.place
        point = np.clip(pointer.place, -1e4, 1e4)
        if pointer.pressed or not (pointer.held or pointer.panning):
            self._held = tool.handle_near(point, self._camera.zoom)
            self._last = point
        if self._held:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if pointer.held and self._held:
            tool.drag(self._held, point)
        elif pointer.held and 0 <= x < tool.size[0] and 0 <= y < tool.size[1]:
            tool.stroke(self._last, point)
        self._last = point

    @property
    def _squares(self) -> Terrain | None:
        terrain = self._tool.terrain
        return terrain if terrain and not terrain.layout.is_hex else None

    def fill(self) -> None:
        tool = self._tool
        camera = self._camera
        atlas = self._stage.atlas
        camera.frame(*tool.size, self.box)
        if (tool.version, *camera.view) != self._filled_as:
            self._filled_as = (tool.version, *camera.view)
            self._fill_still()
        self._moving.fill([*tool.moving(atlas, self._index, camera.zoom), *tool.markers(atlas, camera.zoom)])

    def _fill_still(self) -> None:
        tool = self._tool
        camera = self._camera
        atlas = self._stage.atlas
        if squares := self._squares:
            self._ground.update(squares.kinds, STYLES, camera, changed=True)
        texels = tool.wash(self._index) if squares else None
        self._washed = texels is not None
        if texels is not None:
            self._wash.paint(texels)
        parts = [art.terrain_sprites(atlas, tool.terrain)] if tool.terrain else []
        self._still.fill([*parts, *tool.still(atlas, self._index, camera.zoom)])

    def _paint_still(self) -> None:
        if self._squares:
            self._ground.draw(self._wash if self._washed else None)
        self._still.draw()

    def draw(self) -> None:
        with self._stage.panel(self.box, self._camera):
            self._backdrop.draw(self._filled_as, self._paint_still)
            self._moving.draw()
