"""A level's map on the screen: the sandbox's view of a world, with labels on top."""

import math
from collections.abc import Sequence

from imgui_bundle import imgui

from assets_code import palette
from assets_code.palette import Colour
from engine.scenario import Scenario
from engine.scenario.shapes import Cell
from engine.sim.world import World
from game.render.camera import Box, Camera
from game.render.scene import MAX_EFFECT_STEP_SECONDS, Scene
from game.render.sprites import Sprites
from game.tab import Host
from game.ui import theme
from game.ui.map_area import Pointer, map_area
from game.ui.theme import packed

_LABEL_PADDING = 5


class Board:
    """Each frame, call `place` while the interface is built, and then `fill` and `draw`."""

    def __init__(self, host: Host, scenario: Scenario) -> None:
        self._host = host
        self._size = (scenario.width, scenario.height)
        self.scene = Scene(host.stage)
        self.camera = Camera()
        self.box = Box(0, 0, 1, 1)
        self.hovered: Cell | None = None

    def place(self, box: Box) -> None:
        self.box = Box(round(box.left), round(box.top), max(round(box.width), 1), max(round(box.height), 1))
        self.camera.frame(*self._size, self.box)

    def pointer(self) -> Pointer | None:
        """Take the pointer's input, and note the cell that it is on. A drag that leaves the map stays on its edge."""
        self.hovered = None
        pointer = map_area("level map", self.box, self.camera)
        if pointer and not pointer.panning:
            x, y = map(math.floor, pointer.place)
            nearest = (min(max(x, 0), self._size[0] - 1), min(max(y, 0), self._size[1] - 1))
            if nearest == (x, y) or (pointer.held and not pointer.pressed):
                self.hovered = nearest
        return pointer

    def label(self, text: str, x: float, y: float, fill: Colour = palette.BACKGROUND, size: float = 14) -> None:
        """Draw a label that is centred on a map position, or as near to it as keeps all of it in view."""
        box = self.box
        screen_x, screen_y = self.camera.to_screen(box, x, y)
        margin = self.camera.zoom * 2
        if not (
            box.left - margin < screen_x < box.right + margin and box.top - margin < screen_y < box.bottom + margin
        ):
            return
        draw_list = imgui.get_window_draw_list()
        with theme.bold(size if self.camera.zoom < 40 else size + 3):
            extent = imgui.calc_text_size(text)
            height = extent.y + 4
            width = max(extent.x + 2 * _LABEL_PADDING, height)
            left = round(min(max(screen_x - width / 2, box.left + 2), box.right - width - 2))
            top = round(min(max(screen_y - height / 2, box.top + 2), box.bottom - height - 2))
            right = left + width
            draw_list.add_rect_filled((left - 1, top - 1), (right + 1, top + height + 1), packed(palette.INK), 10)
            draw_list.add_rect_filled((left, top), (right, top + height), packed(fill), 9)
            draw_list.add_text((round(left + (width - extent.x) / 2), top + 2), packed(palette.ink_on(fill)), text)

    def fill(
        self,
        world: World,
        scenario: Scenario,
        timing: tuple[float, float, int],
        under_units: Sequence[Sprites] = (),
        on_top: Sequence[Sprites] = (),
    ) -> None:
        """Bring the sprites up to date. `timing` is the blend between ticks, the frame's seconds and the jumps."""
        blend, seconds, jumps = timing
        self.scene.update(world, scenario, self.camera, blend, min(seconds, MAX_EFFECT_STEP_SECONDS), jumps)
        self.scene.fill(under_units, on_top)

    def draw(self) -> None:
        with self._host.stage.panel(self.box, self.camera):
            self.scene.draw()
