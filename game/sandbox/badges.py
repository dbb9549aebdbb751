"""The numbered badges on the buildings that the Why and Plan pages name."""

from typing import NamedTuple

from imgui_bundle import imgui

from assets_code import palette
from game.render.camera import Box, Camera
from game.sandbox.schedule import Target
from game.ui import theme
from game.ui.theme import packed

_MAX_BADGES = 30
_MAX_BADGES_FROM_AFAR = 8
_MIN_CLOSE_ZOOM = 4.0
"""From further off, a badge is many times the size of its building, and hides the battle."""
_HALF_HEIGHT = 8
_CLEARANCE = 4
"""A badge stands this far from its building, and so hides neither that nor its health bar."""


class _Badge(NamedTuple):
    x: float
    y: float
    half_width: float
    target: Target


class Badges:
    """Lays out and draws one panel's badges."""

    def __init__(self) -> None:
        self._badges: list[_Badge] = []
        self._layout_state: tuple[object, ...] = ()

    def draw(self, targets: list[Target], camera: Camera, box: Box) -> None:
        """Draw the badges. They are laid out again only when the targets or the view has changed."""
        state = (targets, camera.view, box)
        if state != self._layout_state:
            self._layout_state = state
            self._lay_out(targets, camera, box)
        draw_list = imgui.get_window_draw_list()
        edge = packed(palette.INK)
        with theme.bold(14):
            for x, y, half_width, target in self._badges:
                colour = palette.CREAM if target.group is None else palette.group_colour(target.group)
                number = str(target.number)
                top = y - _HALF_HEIGHT
                bottom = y + _HALF_HEIGHT
                draw_list.add_rect_filled((x - half_width - 1, top - 1), (x + half_width + 1, bottom + 1), edge)
                draw_list.add_rect_filled((x - half_width, top), (x + half_width, bottom), packed(colour))
                draw_list.add_text((x - 3.5 * len(number), top + 1), packed(palette.ink_on(colour)), number)

    def _lay_out(self, targets: list[Target], camera: Camera, box: Box) -> None:
        """Place a badge on each of the first targets in view: above it, or else below, wherever no other badge is."""
        self._badges = []
        max_badges = _MAX_BADGES if camera.zoom >= _MIN_CLOSE_ZOOM else _MAX_BADGES_FROM_AFAR
        for target in targets:
            x, y = map(round, camera.to_screen(box, *target.centre))
            half_width = 4 + 4 * len(str(target.number))
            if not (box.left < x < box.right and box.top < y < box.bottom):
                continue
            offset_y = round(target.size * camera.zoom / 2) + _HALF_HEIGHT + _CLEARANCE
            for badge_y in (y - offset_y, y + offset_y):
                if self._is_free(x, badge_y, half_width):
                    self._badges.append(_Badge(x, badge_y, half_width, target))
                    break
            if len(self._badges) == max_badges:
                return

    def _is_free(self, x: float, y: float, half_width: float) -> bool:
        return all(
            abs(x - other.x) > half_width + other.half_width or abs(y - other.y) > 2 * _HALF_HEIGHT
            for other in self._badges
        )
