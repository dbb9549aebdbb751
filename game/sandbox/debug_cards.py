"""The cards that explain one panel: the decision, its candidates, the walls and the event log."""

import numpy as np
from imgui_bundle import imgui

from assets_code import palette
from engine.kernels.preparation import Preparation
from engine.planners.protocol import Candidate, Explanation
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.events import Event
from game.sandbox import messages
from game.sandbox.panel import Panel
from game.sandbox.playback_bar import EVENT_COLOURS
from game.sandbox.session import Session
from game.settings import Settings
from game.ui import icons, theme, widgets
from game.ui.plurals import counted

_NOBODY_FIGHTS = "No unit is fighting. Play the battle to see a decision."
_NOT_COMPILED = "The decision will show once the debug view is compiled."
_MAX_STAGES_LISTED = 5
_TEXT = int(imgui.Col_.text)
_WHOLE_ROW = int(imgui.SelectableFlags_.span_all_columns)


class DebugCards:
    """The cards of the Why and Log pages for one panel. Each public method fills one card."""

    def __init__(
        self, panel: Panel, session: Session, settings: Settings, side: int, debug_kernels: Preparation
    ) -> None:
        self._debug_kernels = debug_kernels
        self._panel = panel
        self._session = session
        self._settings = settings
        self._side = side
        self._formatted_explanation: Explanation | None = None
        self._last_column = ""
        self._candidate_rows: list[tuple[Candidate, str, tuple[str, ...]]] = []
        self._log_rows = np.zeros((0, 5), int)
        self._log_state: tuple[int, ...] = ()

    def decision(self) -> None:
        """Show what the followed unit has decided and why, and how its forecasts turned out."""
        tracker = self._panel.tracker
        battle = self._panel.battle
        if not self._settings.debug:
            widgets.heading(battle.planner_name)
            self._settings.debug = widgets.button(f"{icons.DEBUG}  Show why it does what it does")
            return
        explanation = tracker.explanation
        if explanation is None:
            widgets.heading(battle.planner_name)
            widgets.paragraph(_NOBODY_FIGHTS if self._debug_kernels.done else _NOT_COMPILED, palette.TEXT_DIM)
            return
        others = len(explanation.members) - 1
        company = f" with {counted(others, 'other')}" if others else ", alone"
        widgets.heading(f"{battle.planner_name}: unit {explanation.unit + 1}{company}")
        with theme.bold():
            widgets.paragraph(widgets.literal(tracker.sentence))
        for colour, title, candidate in (
            (palette.ROUTE_WALK, "Best walk", explanation.best_walk),
            (palette.ROUTE_BREAK, "Best break", explanation.best_break),
        ):
            widgets.legend(colour, f"{title}: {messages.format_seconds(candidate.seconds) if candidate else 'none'}")
            if imgui.is_item_hovered():
                tracker.hovered = candidate
            imgui.same_line(0, 14)
        imgui.new_line()
        for cell, (name, forecast) in list(tracker.forecasts.items())[-2:]:
            outcome = "still stands"
            if cell in tracker.fall_seconds:
                outcome = f"fell at {messages.format_seconds(tracker.fall_seconds[cell])}"
            widgets.paragraph(f"The {widgets.literal(name)}: estimate {messages.format_seconds(forecast)}, {outcome}")
        if explanation.agenda and not explanation.work:
            cost = "The plan is settled: no search now"
        else:
            cost = f"Last decision: {explanation.work:,} steps of search"
        widgets.paragraph(cost, palette.TEXT_DIM)

    def tables(self) -> None:
        """Show the table of candidates and the table of walls."""
        tracker = self._panel.tracker
        if not self._settings.debug:
            widgets.paragraph("The debug view lists the candidates and the walls here.", palette.TEXT_DIM)
            return
        if tracker.explanation:
            self._candidates(tracker.explanation)
        if tracker.wall_table and widgets.begin_table("walls", "Wall", "Hit points", "Standing", "Damaged"):
            widgets.row(*tracker.wall_table)
            imgui.end_table()

    def _candidates(self, explanation: Explanation) -> None:
        tracker = self._panel.tracker
        if explanation is not self._formatted_explanation:
            self._format_candidates(explanation)
        if not widgets.begin_table("candidates", "Candidate", "Estimate", "Walls", self._last_column):
            return
        for candidate, label, cells in self._candidate_rows:
            imgui.table_next_column()
            imgui.push_style_color(_TEXT, theme.packed(palette.ACCENT if candidate.in_use else palette.TEXT))
            imgui.selectable(label, False, _WHOLE_ROW)
            if imgui.is_item_hovered():
                tracker.hovered = candidate
                widgets.tooltip(label.partition("###")[0])
            for cell in cells:
                imgui.table_next_column()
                imgui.text_unformatted(cell)
            imgui.pop_style_color()
        imgui.end_table()

    def _format_candidates(self, explanation: Explanation) -> None:
        """Format the candidates' rows once, for the many frames that show them."""
        under_fire = any(candidate.damage for candidate in explanation.candidates)
        self._formatted_explanation = explanation
        self._last_column = "Damage" if under_fire else "Positions"
        self._candidate_rows = []
        for index, (candidate, goal) in enumerate(
            zip(explanation.candidates, self._panel.tracker.candidate_names, strict=True)
        ):
            label = (
                f"{widgets.literal(goal)} {icons.CHECK if candidate.in_use else ''}###candidate {self._side} {index}"
            )
            last = f"{candidate.damage:,.0f}" if under_fire else _format_positions(candidate)
            self._candidate_rows.append(
                (candidate, label, (messages.format_seconds(candidate.seconds), str(len(candidate.walls)), last))
            )

    def log(self) -> None:
        """List the events, newest first. Events of one kind in one tick share a line, and a click seeks to it."""
        timeline = self._session.timeline
        events = timeline.history[self._side]
        state = (self._session.restarts, len(events))
        if state != self._log_state:
            keys = events["tick"].astype(np.int64) * len(Event) + events["event"]
            _, first, counts = np.unique(keys, return_index=True, return_counts=True)
            columns = [events[name][first] for name in ("tick", "event", "x", "y")]
            self._log_state = state
            self._log_rows = np.stack([*columns, counts], axis=1)[::-1]
        widgets.heading(self._panel.battle.planner_name)
        if not len(self._log_rows):
            widgets.text("Nothing has happened yet.", palette.TEXT_DIM)
        clipper = imgui.ListClipper()
        clipper.begin(len(self._log_rows))
        while clipper.step():
            for tick, event, x, y, count in self._log_rows[clipper.display_start : clipper.display_end].tolist():
                label = f"{tick / TICKS_PER_SECOND:.1f} s###event {self._side} {tick} {event}"
                clicked, _ = imgui.selectable(label, tick == timeline.tick)
                if clicked:
                    self._session.playing = False
                    self._session.seek(tick)
                imgui.same_line(76)
                colour = EVENT_COLOURS.get(event, palette.TEXT) if tick <= timeline.tick else palette.BORDER
                widgets.text(messages.describe_events(event, count) + (f" at ({x}, {y})" if count == 1 else ""), colour)


def _format_positions(candidate: Candidate) -> str:
    """Format how many units can hit each wall of the route, and then the target."""
    counts = [str(len(stage)) for stage in candidate.positions]
    return ", ".join(counts[:_MAX_STAGES_LISTED]) + ("…" if len(counts) > _MAX_STAGES_LISTED else "")
