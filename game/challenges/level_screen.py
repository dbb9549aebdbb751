"""The screen of one level, in what Hold and Storm share: the coach's line, the map, the goals and the playback."""

import abc
from collections import Counter
from collections.abc import Sequence
from typing import Generic, TypeVar

from imgui_bundle import imgui

from assets_code import palette
from engine.challenges.model import MAX_STARS, Attempt
from game.challenges import controls, wording
from game.challenges.board import Board
from game.challenges.controls import GAP
from game.challenges.play import Play
from game.challenges.stars import draw_stars
from game.render import type_pictures
from game.render.camera import Box
from game.render.sprites import Sprites
from game.sandbox.counts import draw_counts
from game.sandbox.playback_bar import SPEEDS, change_speed
from game.tab import Host
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

_Play = TypeVar("_Play", bound=Play)
_SIDEBAR_SHARE = 0.27
_SIDEBAR_WIDTHS = (236, 430)
_COACH_HEIGHT = 40
_TRAY_HEIGHT = 52
_ROSTER_ROW_HEIGHT = 42
PICTURE_PX = 96
GOAL_HEIGHT = 24
CARD_PADDING = 12


class LevelScreen(abc.ABC, Generic[_Play]):
    def __init__(self, host: Host, pictures: Pictures, play: _Play) -> None:
        self._host = host
        self._pictures = pictures
        self.play = play
        self.board = Board(host, play.level.scenario)
        self.shows_hint = False
        self.is_guided = play.level.challenge.guided
        """Whether the map points out the next step of the stored solution."""
        self.scale = 1.0
        self._seconds = 0.0
        self.shortcuts: Sequence[Shortcut] = [
            Shortcut("Battle", "Space", "Start, pause or go on", play.start_or_pause),
            Shortcut("Battle", "R", "Back to the plan", play.back_to_planning),
            Shortcut("Battle", "]", "Faster", lambda: change_speed(play.clock, 1)),
            Shortcut("Battle", "[", "Slower", lambda: change_speed(play.clock, -1)),
            Shortcut("Battle", "H", "Hint", self.toggle_hint),
            Shortcut("Battle", "Ctrl+Z", "Undo", play.undo, repeats=True),
            *self._own_shortcuts(),
            Shortcut("Map", "Right drag", "Pan"),
            Shortcut("Map", "Wheel", "Zoom"),
            Shortcut("Map", "F", "Fit the map", self.board.camera.fit),
        ]

    @abc.abstractmethod
    def _own_shortcuts(self) -> list[Shortcut]: ...

    @abc.abstractmethod
    def _coach(self) -> str:
        """What the player should do next."""

    @abc.abstractmethod
    def _use_map(self) -> None:
        """Act on the pointer, and draw the labels on the map."""

    @abc.abstractmethod
    def _tray(self, box: Box) -> None:
        """Build the row of controls under the map."""

    @abc.abstractmethod
    def _scoreboard(self, box: Box) -> float:
        """Build the sidebar's cards, up from the bottom of the box. Returns the top of the highest."""

    @abc.abstractmethod
    def _is_ready(self) -> bool:
        """Whether the plan is far enough along that starting the battle is the thing to do."""

    @abc.abstractmethod
    def _marks(self) -> tuple[list[Sprites], list[Sprites]]:
        """The sprites to draw under the units, and on top of everything."""

    def toggle_hint(self) -> None:
        self.shows_hint = not self.shows_hint

    def interface(self, box: Box, title: str) -> None:
        self.scale = scale = controls.scale_for(box)
        side_width = round(min(max(box.width * _SIDEBAR_SHARE, _SIDEBAR_WIDTHS[0]), _SIDEBAR_WIDTHS[1]))
        width = box.width - side_width - GAP
        coach = Box(box.left, box.top, width, round(_COACH_HEIGHT * scale))
        tray = Box(box.left, box.bottom - round(_TRAY_HEIGHT * scale), width, round(_TRAY_HEIGHT * scale))
        buttons = Box(box.right - side_width, tray.top, side_width, tray.height)
        self.board.place(Box(box.left, coach.bottom, width, tray.top - GAP - coach.bottom))
        with controls.text_size(round(theme.TEXT_SIZE * scale)):
            self._use_map()
            self._coach_line(coach)
            self._tray(tray)
            top = self._scoreboard(Box(buttons.left, box.top, side_width, buttons.top - GAP - box.top))
            self._briefing(Box(buttons.left, box.top, side_width, max(top - GAP - box.top, 1)), title)
            self._playback(buttons)

    def _coach_line(self, box: Box) -> None:
        backgrounds.add(Box(box.left, box.top + 10, box.width, box.height - 10), palette.PANEL)
        corner = (box.right, box.top + 11)
        draw_list = imgui.get_window_draw_list()
        draw_list.add_rect_filled(box[:2], corner, theme.packed(palette.PANEL), 10, imgui.ImDrawFlags_.round_top)
        middle = box.top + box.height / 2
        left = box.left + CARD_PADDING
        right = box.right - CARD_PADDING
        if self.play.has_started:
            with theme.bold(round(20 * self.scale)):
                controls.draw_text(
                    f"{icons.CLOCK}  {wording.format_ticks(self.play.world.tick)}", right, middle, align=1
                )
            right -= 100 * self.scale
        if advice := "" if self.play.result else self._coach():
            size = round(17 * self.scale)
            with theme.bold(size):
                fitting_size = min(size, int(size * (right - left) / imgui.calc_text_size(advice).x))
            with theme.bold(max(fitting_size, 12)):
                controls.draw_text(widgets.shortened(advice, right - left), left, middle, palette.ACCENT)
        else:
            draw_counts(self.play.world, left, right, middle - imgui.get_font_size() / 2)

    def _briefing(self, box: Box, title: str) -> None:
        level = self.play.level
        with widgets.card("briefing", box):
            with theme.bold(round(21 * self.scale)):
                widgets.paragraph(f"{wording.kind_icon(level.kind)}  {widgets.printable(title)}", palette.ACCENT)
            if not self.shows_hint:
                widgets.paragraph(widgets.printable(level.scenario.description))
                self._roster()
                return
            widgets.paragraph(widgets.printable(level.challenge.hint) or "This level has no hint.", palette.INFO)
            tip = "Start afresh, with the map pointing out each step of a solution"
            if level.solution is not None and widgets.button("Show me", tip, self.is_guided):
                self.is_guided = not self.is_guided
                if self.is_guided:
                    self.play.load(Attempt())

    def _roster(self) -> None:
        """List the types of attacker at the foot of the briefing, as far as there is room."""
        scenario = self.play.level.scenario
        counts: Counter[str] = Counter()
        for wave in scenario.deployments:
            counts[wave.type] += wave.count
        row_height = _ROSTER_ROW_HEIGHT * self.scale
        room = imgui.get_content_region_avail()
        if room.y < row_height * len(counts):
            return
        left, top = widgets.cursor()
        top += room.y - row_height * len(counts)
        for name, count in counts.items():
            unit_type = scenario.unit_types[name]
            picture = self._pictures.of(type_pictures.unit_picture, name, unit_type, PICTURE_PX)
            imgui.get_window_draw_list().add_image(picture, (left, top), (left + row_height, top + row_height))
            x = left + row_height + 6
            width = left + room.x - x
            with theme.bold(round(15 * self.scale)):
                title = widgets.shortened(f"{count} × {widgets.printable(name)}", width)
                controls.draw_text(title, x, top + row_height * 0.28)
            with controls.text_size(round(14 * self.scale)):
                traits = widgets.shortened(wording.traits(unit_type), width)
                controls.draw_text(traits, x, top + row_height * 0.7, palette.TEXT_DIM)
            top += row_height

    def _goals(self, left: float, top: float, width: float, reached: Sequence[bool]) -> None:
        """List what the stars ask for. Those that are `reached` are lit."""
        rows = wording.goal_rows(self.play.level, self.play.goals)
        size = 14 * self.scale
        for index, ((task, time), is_lit) in enumerate(zip(rows, reached, strict=True)):
            y = top + (index + 0.5) * GOAL_HEIGHT * self.scale
            colour = palette.TEXT if is_lit else palette.TEXT_DIM
            task_left = left + MAX_STARS * size + 8
            draw_stars(left - 2, y, size, MAX_STARS * is_lit, index + 1)
            task_width = left + width - task_left - imgui.calc_text_size(time).x - 4
            controls.draw_text(widgets.shortened(task, task_width), task_left, y, colour)
            controls.draw_text(time, left + width, y, colour, align=1)

    def _playback(self, box: Box) -> None:
        play = self.play
        if not play.has_started:
            if controls.big_button(f"{icons.PLAY}  Start the battle", "start", box, "Space", self._is_ready()):
                play.start()
            if self.is_guided and self._is_ready():
                controls.beckon(box)
            return
        if play.result:
            if controls.big_button(f"{icons.RESET}  Back to the plan", "back", box, "R"):
                play.back_to_planning()
            return
        back, pause, speed, skip = controls.columns(box, 4)
        if controls.big_button(icons.RESET, "back", back, "Back to the plan (R)"):
            play.back_to_planning()
        if controls.big_button(icons.PLAY if play.is_paused else icons.PAUSE, "pause", pause, "Space", True):
            play.start_or_pause()
        if controls.big_button(f"{play.clock.speed:g}×", "speed", speed, "Speed ([ and ])"):
            play.clock.speed = SPEEDS[(SPEEDS.index(play.clock.speed) + 1) % len(SPEEDS)]
        if controls.big_button(icons.NEXT_EVENT, "skip", skip, "Skip ahead (Enter)"):
            play.skip()

    def fill(self, seconds: float) -> None:
        play = self.play
        self._seconds += seconds
        self.board.fill(*play.shown, (play.blend, seconds, play.jumps), *self._marks())
        self._host.audio.play(self.board.scene.effects.sounds - {"victory"})  # The verdict has a sound of its own.

    def draw(self) -> None:
        self.board.draw()
