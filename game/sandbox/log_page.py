"""The Log page: one panel's events, newest first."""

from imgui_bundle import imgui

from assets_code import palette
from engine.scenario.ticks import TICKS_PER_SECOND
from game.sandbox import messages
from game.sandbox.playback_bar import EVENT_COLOURS
from game.sandbox.session import Session
from game.ui import widgets


class LogPage:
    """One panel's card on the Log page."""

    def __init__(self, session: Session, side: int) -> None:
        self._session = session
        self._side = side

    def events(self) -> None:
        """List the events, newest first. Events of one kind in one tick share a line, and a click seeks to it."""
        timeline = self._session.timeline
        rows = timeline.history[self._side][::-1]
        widgets.heading(self._session.battles[self._side].planner_name)
        if not len(rows):
            widgets.text("Nothing has happened yet.", palette.TEXT_DIM)
        clipper = imgui.ListClipper()
        clipper.begin(len(rows))
        while clipper.step():
            for tick, event, x, y, count in rows[clipper.display_start : clipper.display_end].tolist():
                label = f"{tick / TICKS_PER_SECOND:.1f} s###event {self._side} {tick} {event}"
                clicked, _ = imgui.selectable(label, tick == timeline.tick)
                if clicked:
                    self._session.playing = False
                    self._session.seek(tick)
                imgui.same_line(76)
                colour = EVENT_COLOURS.get(event, palette.TEXT) if tick <= timeline.tick else palette.BORDER
                widgets.text(messages.describe_events(event, count) + (f" at ({x}, {y})" if count == 1 else ""), colour)
