"""One view of a tool's world. It draws the world and passes the pointer on to the tool."""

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
from game.render.render_context import RenderContext
from game.render.sprites import SpriteBatch
from game.ui import theme, widgets
from game.ui.map_area import Pointer, map_area

HEADING_HEIGHT = 28


class _GroundOverlay(HeatMap):
    """A texture of any colours that takes the heat map's place, so the ground mixes it in without a second pass."""

    def paint(self, texels: NDArray[np.uint32]) -> None:
        if self.texture is None or self.texture.size != texels.shape[::-1]:
            self.texture = self._ctx.texture((texels.shape[1], len(texels)), filter=(self._ctx.NEAREST,) * 2)
        self.texture.write(texels.tobytes())


class Pane:
    """Draws one of a tool's views, and turns the pointer's input there into drags and brush strokes."""

    def __init__(self, stage: RenderContext, tool: Tool, index: int, camera: Camera) -> None:
        self._stage = stage
        self._tool = tool
        self._index = index
        self._camera = camera
        self._ground = Ground(stage)
        self._overlay = _GroundOverlay(stage)
        self._has_overlay = False
        self._backdrop = Backdrop(stage)
        self._static = SpriteBatch(stage)
        self._dynamic = SpriteBatch(stage)
        self._static_state: tuple[float, ...] = ()
        self._held_handle: str | None = None
        self._last_point: Point = np.zeros(2)
        self.box = Box(0, 0, 1, 1)

    def interface(self, box: Box) -> None:
        """Build the heading, handle the pointer, and show the tool's chart and notice."""
        tool = self._tool
        draw_list = imgui.get_window_draw_list()
        if heading := tool.panes[self._index]:
            corner = (box.right, box.top + HEADING_HEIGHT)
            background = theme.packed(palette.PANEL)
            draw_list.add_rect_filled(box[:2], corner, background, 10, imgui.ImDrawFlags_.round_top)
            with theme.bold():
                draw_list.add_text((box.left + 12, box.top + 6), theme.packed(palette.TEXT), heading)
            box = Box(box.left, box.top + HEADING_HEIGHT, box.width, box.height - HEADING_HEIGHT)
        self.box = box
        self._camera.frame(*tool.size, box)
        if pointer := map_area(f"lab map {self._index}", box, self._camera):
            self._handle_pointer(pointer)
        tool.draw_chart(self._index, box)
        if tool.notice:
            widgets.pill(tool.notice, box.left + box.width / 2, box.bottom - 12, box.width - 20, ink=palette.WARNING)

    def _handle_pointer(self, pointer: Pointer) -> None:
        tool = self._tool
        x, y = pointer.place
        point = np.clip(pointer.place, -1e4, 1e4)
        if pointer.pressed or not (pointer.held or pointer.panning):
            self._held_handle = tool.handle_near(point, self._camera.zoom)
            self._last_point = point
        if self._held_handle:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if pointer.held and self._held_handle:
            tool.drag(self._held_handle, point)
        elif pointer.held and 0 <= x < tool.size[0] and 0 <= y < tool.size[1]:
            tool.stroke(self._last_point, point)
        self._last_point = point

    @property
    def _square_terrain(self) -> Terrain | None:
        terrain = self._tool.terrain
        return terrain if terrain and not terrain.layout.is_hex else None

    def fill(self) -> None:
        """Bring the sprites up to date. The static ones are rebuilt only if the tool or the camera has changed."""
        tool = self._tool
        camera = self._camera
        atlas = self._stage.atlas
        camera.frame(*tool.size, self.box)
        state = (tool.version, *camera.view)
        if state != self._static_state:
            self._static_state = state
            self._fill_static()
        self._dynamic.fill([*tool.dynamic_sprites(atlas, self._index, camera.zoom), *tool.markers(atlas, camera.zoom)])

    def _fill_static(self) -> None:
        tool = self._tool
        camera = self._camera
        atlas = self._stage.atlas
        if squares := self._square_terrain:
            self._ground.update(squares.kinds, STYLES, camera, changed=True)
        texels = tool.ground_overlay(self._index) if squares else None
        self._has_overlay = texels is not None
        if texels is not None:
            self._overlay.paint(texels)
        parts = [art.terrain_sprites(atlas, tool.terrain)] if tool.terrain else []
        self._static.fill([*parts, *tool.static_sprites(atlas, self._index, camera.zoom)])

    def _draw_static(self) -> None:
        if self._square_terrain:
            self._ground.draw(self._overlay if self._has_overlay else None)
        self._static.draw()

    def draw(self) -> None:
        with self._stage.panel(self.box, self._camera):
            self._backdrop.draw(self._static_state, self._draw_static)
            self._dynamic.draw()
