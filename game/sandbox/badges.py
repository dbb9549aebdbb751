"""The numbers on the buildings that a plan will bring down next."""

from imgui_bundle import imgui

from assets_code import palette
from game.render.camera import Box, Camera
from game.sandbox.schedule import Schedule, Target
from game.ui import theme
from game.ui.theme import packed

_MOST_BADGES = 30
_HALF_HEIGHT = 8


class Badges:
    def __init__(self) -> None:
        self._placed: list[tuple[float, float, float, Target]] = []
        """Each badge's centre, half its width, and its target."""
        self._placed_for: tuple[object, ...] = ()

    def draw(self, schedule: Schedule, camera: Camera, box: Box) -> None:
        if (state := (schedule, camera.view, box)) != self._placed_for:
            self._placed_for = state
            self._place(schedule, camera, box)
        draw = imgui.get_window_draw_list()
        edge = packed(palette.INK)
        with theme.bold(14):
            for x, y, half, target in self._placed:
                colour = palette.group_colour(target.group)
                number = str(target.number)
                top = y - _HALF_HEIGHT
                bottom = y + _HALF_HEIGHT
                draw.add_rect_filled((x - half - 1, top - 1), (x + half + 1, bottom + 1), edge)
                draw.add_rect_filled((x - half, top), (x + half, bottom), packed(colour))
                draw.add_text((x - 3.5 * len(number), top + 1), packed(palette.ink_on(colour)), number)

    def _place(self, schedule: Schedule, camera: Camera, box: Box) -> None:
        """The first to fall among those in view. Each goes above its building or below, if that covers no other."""
        self._placed = []
        for target in schedule.targets.values():
            x, y = map(round, camera.to_screen(box, *target.centre))
            half = 4 + 4 * len(str(target.number))
            if not (box.left < x < box.right and box.top < y < box.bottom):
                continue
            reach = round(target.size * camera.zoom / 2) + _HALF_HEIGHT // 2
            if (free := next((row for row in (y - reach, y + reach) if self._is_free(x, row, half)), None)) is not None:
                self._placed.append((x, free, half, target))
            if len(self._placed) == _MOST_BADGES:
                return

    def _is_free(self, x: float, y: float, half: float) -> bool:
        return all(abs(x - at) > half + its or abs(y - row) > 2 * _HALF_HEIGHT for at, row, its, _ in self._placed)
