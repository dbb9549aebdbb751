"""The list of levels: a column of cards for each chapter."""

import datetime
import time
from collections.abc import Callable

from imgui_bundle import imgui

from assets_code import palette
from engine.challenges.catalogue import CHAPTERS, LEVEL_IDS, built_in
from engine.challenges.daily import daily_id
from engine.challenges.model import HOLD, MAX_STARS
from engine.challenges.progress import Progress
from game.challenges import controls, thumbnails, wording
from game.challenges.controls import GAP
from game.challenges.stars import PITCH, draw_stars
from game.render.camera import Box
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.theme import packed

_HEADER_HEIGHT = 44
_CHAPTER_HEIGHT = 30
_CAPTION_HEIGHT = 26
_DRAWING_SECONDS_PER_FRAME = 0.03
"""Thumbnails are drawn for no longer than this in a frame, so the list appears at once and then fills in."""


def title_of(level_id: str) -> str:
    return f"{LEVEL_IDS.index(level_id) + 1}. {built_in(level_id).name}"


def todays_id() -> str:
    return daily_id(datetime.date.today())


class Menu:
    def __init__(self, pictures: Pictures, progress: Progress, open_level: Callable[[str], None]) -> None:
        self._pictures = pictures
        self._progress = progress
        self._open_level = open_level
        self._drawn: set[str] = set()
        self._drawing_deadline = 0.0

    def next_id(self) -> str:
        """The first level with no star or, if there is none, the first of those with the fewest."""
        return min(LEVEL_IDS, key=self._progress.stars)

    def interface(self, box: Box) -> None:
        scale = controls.scale_for(box)
        self._drawing_deadline = time.perf_counter() + _DRAWING_SECONDS_PER_FRAME
        header = Box(box.left, box.top, box.width, _HEADER_HEIGHT * scale)
        self._header(header, scale)
        top = header.bottom + _CHAPTER_HEIGHT * scale + GAP / 2
        rows = max(map(len, CHAPTERS.values()))
        pitch = (box.bottom - top + GAP) / rows
        for (chapter, level_ids), column in zip(CHAPTERS.items(), controls.columns(box, len(CHAPTERS)), strict=True):
            with theme.bold(round(16 * scale)):
                y = top - _CHAPTER_HEIGHT * scale / 2
                controls.draw_text(widgets.shortened(chapter, column.width), column.left + 2, y, palette.TEXT_DIM)
            for row, level_id in enumerate(level_ids):
                place = Box(round(column.left), round(top + row * pitch), round(column.width), round(pitch - GAP))
                self._card(level_id, place, scale)

    def _header(self, box: Box, scale: float) -> None:
        progress = self._progress
        middle = box.top + box.height / 2
        with theme.bold(round(26 * scale)):
            earned = sum(map(progress.stars, LEVEL_IDS))
            controls.draw_text(
                f"{icons.STAR} {earned} / {MAX_STARS * len(LEVEL_IDS)}", box.left + 4, middle, palette.ACCENT
            )
        width = min(box.width - 150 * scale, 580 * scale)
        daily, onward = controls.columns(Box(box.right - width, box.top, width, box.height), 2)
        stars = f"  {icons.STAR}" * bool(progress.stars(todays_id())) + icons.STAR * (progress.stars(todays_id()) - 1)
        tip = "A new level each day, the same for everyone (D)"
        if controls.big_button(f"{icons.CALENDAR}  Daily level{stars}", "daily", daily, tip):
            self._open_level(todays_id())
        if controls.big_button(f"{icons.PLAY}  {title_of(self.next_id())}", "continue", onward, "Enter", True):
            self._open_level(self.next_id())

    def _tip(self, level_id: str) -> str:
        level = built_in(level_id)
        tip = f"{level.kind.title()}: {level.name}\n{level.scenario.description}"
        if record := self._progress.records.get(level_id):
            best = "you stopped the army" if record.ticks is None else wording.format_ticks(record.ticks)
            tip += f"\nYour best: {best}"
        return tip

    def _card(self, level_id: str, box: Box, scale: float) -> None:
        level = built_in(level_id)
        imgui.set_cursor_screen_pos(box[:2])
        if imgui.invisible_button(level_id, box[2:]):
            self._open_level(level_id)
        if is_hovered := imgui.is_item_hovered():
            widgets.tooltip(self._tip(level_id))
        backgrounds.add(box, palette.PANEL_LIGHT, rounding=8)
        picture = Box(box.left, box.top, box.width, box.height - _CAPTION_HEIGHT * scale)
        self._thumbnail(level_id, picture)
        with theme.bold(round((14 if box.width > 140 else 12) * scale)):
            title = widgets.shortened(title_of(level_id), box.width - 10)
            controls.draw_text(title, box.left + 7, (picture.bottom + box.bottom) / 2)
        draw_list = imgui.get_window_draw_list()
        shade = packed(palette.BACKGROUND, 0.88)
        size = 15 * scale
        left = picture.right - MAX_STARS * size * PITCH - 9
        top = picture.bottom - size - 10
        draw_list.add_rect_filled((left - 5, top), (picture.right - 4, picture.bottom - 4), shade, 9)
        draw_stars(left, top + size / 2 + 3, size, self._progress.stars(level_id))
        with theme.bold(round(13 * scale)):
            kind = f"{wording.kind_icon(level.kind)} {level.kind.title()}"
            corner = (box.left + imgui.calc_text_size(kind).x + 16, box.top + size + 10)
            draw_list.add_rect_filled((box.left + 4, box.top + 4), corner, shade, 9)
            colour = palette.INFO if level.kind == HOLD else palette.BAD
            controls.draw_text(kind, box.left + 10, box.top + size / 2 + 7, colour)
        if is_hovered or level_id == self.next_id():
            controls.outline(box, palette.CREAM if is_hovered else palette.ACCENT)

    def _thumbnail(self, level_id: str, box: Box) -> None:
        """Fill a box with the middle of a level's picture."""
        if level_id not in self._drawn and time.perf_counter() > self._drawing_deadline:
            return
        self._drawn.add(level_id)
        scenario = built_in(level_id).scenario
        zoom = max(box.width / scenario.width, box.height / scenario.height)
        crop_x = (1 - box.width / zoom / scenario.width) / 2
        crop_y = (1 - box.height / zoom / scenario.height) / 2
        imgui.get_window_draw_list().add_image_rounded(
            self._pictures.of(thumbnails.thumbnail, level_id),
            box[:2],
            (box.right, box.bottom),
            (crop_x, crop_y),
            (1 - crop_x, 1 - crop_y),
            packed(palette.WHITE),
            8,
            imgui.ImDrawFlags_.round_top,
        )
