"""The playback controls: play and pause, steps, the timeline with its event marks, and the speed."""

from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui

from assets_code import palette
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.clock import Clock
from engine.sim.events import Event
from game.render.camera import Box, Camera
from game.sandbox.session import Session
from game.ui import icons, widgets
from game.ui.theme import packed

SPEEDS = (0.5, 1.0, 2.0, 4.0)
EVENT_COLOURS = {
    Event.LANDED: palette.INFO,
    Event.EDITED: palette.CREAM,
    Event.DIED: palette.DEATH,
    Event.WALL_FELL: palette.ROUTE_BREAK,
    Event.BUILDING_FELL: palette.GOOD,
}
_MIN_SPAN_TICKS = 10 * TICKS_PER_SECOND
_SLOW_SHARE = 0.8
"""A battle that reaches less than this share of the chosen speed is marked as slow."""
_MARK_SLOTS = 100
_MARK_REFRESH_FRAMES = 10
"""While events keep coming, the marks are rebuilt no more often than this."""


def change_speed(clock: Clock, steps: int) -> None:
    """Move up or down the list of speeds, stopping at its ends."""
    clock.speed = SPEEDS[min(max(SPEEDS.index(clock.speed) + steps, 0), len(SPEEDS) - 1)]


class PlaybackBar:
    """The row of playback controls under the panels."""

    def __init__(self, session: Session, camera: Camera) -> None:
        self._session = session
        self._camera = camera
        self._marks: list[tuple[int, int, int]] = []
        """Each mark's tick, panel and colour."""
        self._marks_state: tuple[int, ...] = ()
        self._marks_frame = 0

    def interface(self, box: Box) -> None:
        """Build the buttons, the timeline and the speed controls. A narrow bar has one button that cycles the speed."""
        clock = self._session.timeline.clock
        imgui.set_cursor_screen_pos(box[:2])
        self._buttons()
        wide = box.width >= 900
        left = widgets.cursor()[0] + 10
        right = box.right - (4 * 52 if wide else 68) - widgets.ICON_WIDTH - 14
        self._timeline(Box(left, box.top, right - left - 110, box.height))
        imgui.set_cursor_screen_pos((right - 92, box.top))
        self._clock_label()
        imgui.set_cursor_screen_pos((right + 8, box.top))
        for speed in SPEEDS if wide else (clock.speed,):
            lit = wide and speed == clock.speed
            if widgets.button(f"{speed:g}×", "Speed ([ and ])", lit, 48 if wide else 64):
                clock.speed = speed if wide else SPEEDS[(SPEEDS.index(speed) + 1) % len(SPEEDS)]
            imgui.same_line(0, 4)
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        tip = "Fit the map (F). The wheel zooms, and a right drag pans."
        if widgets.icon_button(icons.FIT, "fit", tip, enabled=not self._camera.fitted):
            self._camera.fit()

    def _clock_label(self) -> None:
        """Show the time played. While the computer cannot keep up, show the speed that it does reach."""
        session = self._session
        timeline = session.timeline
        if session.running and session.speed_share < _SLOW_SHARE:
            widgets.label(f"Only {session.speed_share * timeline.clock.speed:.1f}×", palette.WARNING)
            widgets.tooltip("The battle is slowed down, because this computer cannot play it any faster.")
        else:
            widgets.label(f"{timeline.tick / TICKS_PER_SECOND:.1f} / {timeline.end / TICKS_PER_SECOND:.1f} s")

    def _buttons(self) -> None:
        session = self._session
        playing = session.playing and not session.timeline.finished
        action: Callable[[], None]
        for icon, name, tip, action in (
            (icons.RESET, "reset", "Start again (R)", session.reset),
            (icons.LAST_EVENT, "last event", "Previous event (Shift+Left)", lambda: session.jump_to_event(-1)),
            (icons.STEP_BACK, "step back", "One tick back (Left)", lambda: session.step(-1)),
            (icons.PAUSE if playing else icons.PLAY, "play", "Play or pause (Space)", session.play_or_pause),
            (icons.STEP, "step", "One tick on (Right)", lambda: session.step(1)),
            (icons.NEXT_EVENT, "next event", "Next event (Shift+Right)", lambda: session.jump_to_event(1)),
        ):
            if widgets.icon_button(icon, name, tip, highlighted=name == "play"):
                action()
            imgui.same_line(0, 4)

    def _timeline(self, box: Box) -> None:
        session = self._session
        timeline = self._session.timeline
        draw_list = imgui.get_window_draw_list()
        span_ticks = max(timeline.end, 1 if timeline.finished else _MIN_SPAN_TICKS)
        scale = box.width / span_ticks
        middle = box.top + box.height / 2
        imgui.set_cursor_screen_pos((box.left - 6, box.top))
        imgui.invisible_button("timeline", (box.width + 12, box.height))
        if imgui.is_item_active():
            session.playing = False
            session.seek(round((imgui.get_io().mouse_pos.x - box.left) / scale))
        widgets.tooltip(
            "Drag to go back in time. Marks above the bar are the left panel's, and below it the right's:"
            " blue for a landing, orange for a broken wall, green for a destroyed building,"
            " pink for a lost unit, white for an edit."
        )
        now = timeline.tick if session.seeking is None else session.seeking
        for tick, colour in ((span_ticks, palette.PANEL), (timeline.end, palette.BORDER), (now, palette.ACCENT)):
            draw_list.add_rect_filled((box.left, middle - 3), (box.left + tick * scale, middle + 3), packed(colour), 3)
        for tick, side, packed_colour in self._current_marks(span_ticks):
            x, y = box.left + tick * scale, middle + (5 if side else -13)
            draw_list.add_rect_filled((x - 1.5, y), (x + 1.5, y + 8), packed_colour)
        draw_list.add_circle_filled((box.left + now * scale, middle), 8, packed(palette.CREAM))

    def _current_marks(self, span_ticks: int) -> list[tuple[int, int, int]]:
        """Return the event marks. Each slot of the bar gets at most one, however many events there are."""
        history = self._session.timeline.history
        frame = imgui.get_frame_count()
        state = (self._session.restarts, *map(len, history))
        restarted = state[:1] != self._marks_state[:1]
        outdated = state != self._marks_state and frame - self._marks_frame > _MARK_REFRESH_FRAMES
        if restarted or outdated:
            self._marks_state = state
            self._marks_frame = frame
            self._marks = []
            for side, events in enumerate(history):
                slots: dict[int, tuple[int, int, int]] = {}
                for event, colour in EVENT_COLOURS.items():
                    ticks = events["tick"][events["event"] == event.value]
                    taken, first = np.unique(ticks * _MARK_SLOTS // span_ticks, return_index=True)
                    marks = ((tick, side, packed(colour)) for tick in ticks[first].tolist())
                    slots.update(zip(taken.tolist(), marks, strict=True))
                self._marks += slots.values()
        return self._marks
