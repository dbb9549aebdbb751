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
from game.ui.words import counted

_NOBODY_FIGHTS = "No unit is fighting. Play the battle to see a decision."
_NOT_COMPILED = "The decision will show once the debug view is compiled."
_MOST_STAGES_LISTED = 5
_TEXT = int(imgui.Col_.text)
_WHOLE_ROW = int(imgui.SelectableFlags_.span_all_columns)


class DebugCards:
    def __init__(self, panel: Panel, session: Session, settings: Settings, side: int, code: Preparation) -> None:
        self._code = code
        self._panel = panel
        self._session = session
        self._settings = settings
        self._side = side
        self._told: Explanation | None = None
        self._last_column = ""
        self._candidate_rows: list[tuple[Candidate, str, tuple[str, ...]]] = []
        self._rows = np.zeros((0, 5), int)
        self._rows_of: tuple[int, ...] = ()

    def decision(self) -> None:
        follower = self._panel.follower
        battle = self._panel.battle
        if not self._settings.debug:
            widgets.heading(battle.planner_name)
            self._settings.debug = widgets.button(f"{icons.DEBUG}  Show why it does what it does")
            return
        if (explanation := follower.explanation) is None:
            widgets.heading(battle.planner_name)
            widgets.paragraph(_NOBODY_FIGHTS if self._code.done else _NOT_COMPILED, palette.TEXT_DIM)
            return
        others = len(explanation.members) - 1
        company = f" with {counted(others, 'other')}" if others else ", alone"
        widgets.heading(f"{battle.planner_name}: unit {explanation.unit + 1}{company}")
        with theme.bold():
            widgets.paragraph(widgets.literal(follower.sentence))
        for colour, title, way in (
            (palette.ROUTE_WALK, "Best walk", explanation.best_walk),
            (palette.ROUTE_BREAK, "Best break", explanation.best_break),
        ):
            widgets.legend(colour, f"{title}: {messages.seconds(way.seconds) if way else 'none'}")
            if imgui.is_item_hovered():
                follower.hovered = way
            imgui.same_line(0, 14)
        imgui.new_line()
        for cell, (name, forecast) in list(follower.forecasts.items())[-2:]:
            real = f"fell at {messages.seconds(follower.falls[cell])}" if cell in follower.falls else "still stands"
            widgets.paragraph(f"The {widgets.literal(name)}: estimate {messages.seconds(forecast)}, {real}")
        settled = explanation.agenda and not explanation.work
        cost = (
            "The plan is settled: no search now" if settled else f"Last decision: {explanation.work:,} steps of search"
        )
        widgets.paragraph(cost, palette.TEXT_DIM)

    def tables(self) -> None:
        follower = self._panel.follower
        if not self._settings.debug:
            widgets.paragraph("The debug view lists the candidates and the walls here.", palette.TEXT_DIM)
            return
        if follower.explanation:
            self._candidates(follower.explanation)
        if follower.walls and widgets.begin_table("walls", "Wall", "Hit points", "Standing", "Damaged"):
            widgets.row(*follower.walls)
            imgui.end_table()

    def _candidates(self, explanation: Explanation) -> None:
        follower = self._panel.follower
        if explanation is not self._told:
            self._tabulate(explanation)
        if not widgets.begin_table("candidates", "Candidate", "Estimate", "Walls", self._last_column):
            return
        for way, label, cells in self._candidate_rows:
            imgui.table_next_column()
            imgui.push_style_color(_TEXT, theme.packed(palette.ACCENT if way.in_use else palette.TEXT))
            imgui.selectable(label, False, _WHOLE_ROW)
            if imgui.is_item_hovered():
                follower.hovered = way
                widgets.tooltip(label.partition("###")[0])
            for cell in cells:
                imgui.table_next_column()
                imgui.text_unformatted(cell)
            imgui.pop_style_color()
        imgui.end_table()

    def _tabulate(self, explanation: Explanation) -> None:
        """Word the candidates once, for the many frames that show them."""
        risky = any(way.damage for way in explanation.candidates)
        self._told = explanation
        self._last_column = "Damage" if risky else "Positions"
        self._candidate_rows = []
        for index, (way, goal) in enumerate(zip(explanation.candidates, self._panel.follower.goals, strict=True)):
            label = f"{widgets.literal(goal)} {icons.CHECK if way.in_use else ''}###candidate {self._side} {index}"
            last = f"{way.damage:,.0f}" if risky else _positions(way)
            self._candidate_rows.append((way, label, (messages.seconds(way.seconds), str(len(way.walls)), last)))

    def log(self) -> None:
        """Newest first. Events of one kind in one tick share a line, and a click goes there."""
        timeline = self._session.timeline
        events = timeline.history[self._side]
        if (state := (self._session.restarts, len(events))) != self._rows_of:
            keys = events["tick"].astype(np.int64) * len(Event) + events["event"]
            _, first, counts = np.unique(keys, return_index=True, return_counts=True)
            columns = [events[name][first] for name in ("tick", "event", "x", "y")]
            self._rows_of = state
            self._rows = np.stack([*columns, counts], axis=1)[::-1]
        widgets.heading(self._panel.battle.planner_name)
        if not len(self._rows):
            widgets.text("Nothing has happened yet.", palette.TEXT_DIM)
        clipper = imgui.ListClipper()
        clipper.begin(len(self._rows))
        while clipper.step():
            for tick, event, x, y, count in self._rows[clipper.display_start : clipper.display_end].tolist():
                if imgui.selectable(
                    f"{tick / TICKS_PER_SECOND:.1f} s###event {self._side} {tick} {event}", tick == timeline.tick
                )[0]:
                    self._session.playing = False
                    self._session.seek(tick)
                imgui.same_line(76)
                colour = EVENT_COLOURS.get(event, palette.TEXT) if tick <= timeline.tick else palette.BORDER
                widgets.text(messages.event_words(event, count) + (f" at ({x}, {y})" if count == 1 else ""), colour)


def _positions(way: Candidate) -> str:
    """How many can hit each wall, and then the target."""
    counts = [str(len(stage)) for stage in way.positions]
    return ", ".join(counts[:_MOST_STAGES_LISTED]) + ("…" if len(counts) > _MOST_STAGES_LISTED else "")
