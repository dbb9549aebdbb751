"""The Why page: the followed unit's decision, its candidates and the walls."""

import re

from imgui_bundle import imgui

from assets_code import palette
from engine.kernels.preparation import Preparation
from engine.planners.protocol import Candidate, Explanation
from game.sandbox import messages
from game.sandbox.panel import Panel
from game.settings import Settings
from game.ui import icons, theme, widgets
from game.ui.plurals import counted

_MAX_STAGES_LISTED = 5
_TEXT = int(imgui.Col_.text)
_WHOLE_ROW = int(imgui.SelectableFlags_.span_all_columns)


class WhyPage:
    """One panel's cards on the Why page. Each public method fills one card."""

    def __init__(self, panel: Panel, settings: Settings, side: int, debug_kernels: Preparation) -> None:
        self._debug_kernels = debug_kernels
        self._panel = panel
        self._settings = settings
        self._side = side
        self._formatted_explanation: Explanation | None = None
        self._last_column = ""
        self._candidate_rows: list[tuple[Candidate, str, tuple[str, ...]]] = []

    def decision(self) -> None:
        """Show what the followed unit has decided and why, what that cost, and how its forecasts turned out."""
        self.reasons()
        self._cost_and_forecasts()

    def reasons(self) -> None:
        """Show what the followed unit has decided and why."""
        tracker = self._panel.tracker
        battle = self._panel.battle
        if not self._settings.debug:
            widgets.heading(battle.planner_name)
            self._settings.debug = widgets.button(f"{icons.DEBUG}  Show why it does what it does")
            return
        explanation = tracker.explanation
        if explanation is None:
            widgets.heading(battle.planner_name)
            widgets.paragraph(self._why_no_decision(), palette.TEXT_DIM)
        else:
            self._explanation(explanation)

    def _cost_and_forecasts(self) -> None:
        tracker = self._panel.tracker
        if not self._settings.debug:
            return
        if explanation := tracker.explanation:
            if explanation.agenda and not explanation.agenda.thinking:
                cost = "The plan is settled: no search now"
            else:
                cost = f"Last decision: {explanation.work:,} steps of search"
            widgets.paragraph(cost, palette.TEXT_DIM)
        if tracker.record.verdict:
            widgets.paragraph(_prose(tracker.record.verdict), palette.TEXT_DIM)

    def _why_no_decision(self) -> str:
        if not self._debug_kernels.done:
            return "The decision will show once the debug view is compiled."
        if self._panel.battle.outcome:
            return "The battle is over. Go back along the timeline to see a decision."
        return "No unit is fighting. Play the battle to see a decision."

    def _explanation(self, explanation: Explanation) -> None:
        tracker = self._panel.tracker
        others = len(explanation.members) - 1
        company = f" with {counted(others, 'other')}" if others else ", alone"
        clock = messages.format_seconds(explanation.clock)
        widgets.heading(f"{self._panel.battle.planner_name}: unit {explanation.unit + 1}{company}, at {clock}")
        widgets.paragraph(_prose(tracker.sentence))
        if explanation.plan and explanation.other_way:
            for way in (explanation.plan, explanation.other_way):
                colour = palette.ROUTE_BREAK if way.walls else palette.ROUTE_WALK
                widgets.legend(colour, f"{messages.manner_of(way)}: {messages.format_seconds(way.seconds)}")
                if imgui.is_item_hovered():
                    tracker.hovered = way
                imgui.same_line(0, 14)
            imgui.new_line()

    def tables(self) -> None:
        """Show the table of candidates and the table of walls."""
        self.candidates()
        self._walls()

    def candidates(self) -> None:
        explanation = self._panel.tracker.explanation
        if not self._settings.debug:
            widgets.paragraph("The debug view lists the candidates and the walls here.", palette.TEXT_DIM)
        elif explanation:
            self._candidates(explanation)

    def details(self) -> None:
        """Show what `reasons` and `candidates` leave out."""
        if not self._settings.debug:
            self.candidates()
        self._cost_and_forecasts()
        self._walls()

    def _walls(self) -> None:
        wall_table = self._panel.tracker.wall_table if self._settings.debug else None
        if wall_table and widgets.begin_table("walls", "Wall", "Hit points", "Standing", "Damaged"):
            widgets.row(*wall_table)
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


def _format_positions(candidate: Candidate) -> str:
    """Format how many units can hit each wall of the route, and then the target."""
    counts = [str(len(stage)) for stage in candidate.positions]
    return ", ".join(counts[:_MAX_STAGES_LISTED]) + ("…" if len(counts) > _MAX_STAGES_LISTED else "")


def _prose(text: str) -> str:
    """Escape a text for a paragraph, and keep each time on one line with its unit."""
    return re.sub(r"(?<=\d) s\b", "\N{NO-BREAK SPACE}s", widgets.literal(text))
