"""The cards that set a battle up: the map's description, its units and its rules."""

from collections import Counter
from collections.abc import Callable

from imgui_bundle import imgui
from msgspec.structs import replace

from assets_code import palette
from engine.scenario import Scenario, editing, limits
from engine.scenario.model import Settings
from game.render.type_pictures import unit_picture
from game.sandbox import messages
from game.sandbox.session import Session
from game.sandbox.tools import Tools
from game.ui import icons, widgets
from game.ui.pictures import Pictures
from game.ui.plurals import counted

_MAX_WAVES_LISTED = 30


class SetupCards:
    """The cards of the Battle and Rules pages. Each public method fills one card or part of one."""

    def __init__(self, session: Session, tools: Tools, pictures: Pictures) -> None:
        self._session = session
        self._tools = tools
        self._pictures = pictures
        self._waves: list[tuple[tuple[float, str], int]] = []
        self._waves_scenario: Scenario | None = None
        self._facts = ""
        self._described_scenario: Scenario | None = None

    def _edit(self, change: Callable[[Scenario], Scenario]) -> None:
        with self._tools.reporting_errors():
            self._session.edit(change, pause=False)

    def description_card(self) -> None:
        """Show the map's name, description and size."""
        scenario = self._session.scenario
        widgets.heading(widgets.literal(scenario.name or "Untitled"))
        if scenario.description:
            widgets.paragraph(widgets.literal(scenario.description))
        if scenario is not self._described_scenario:
            self._described_scenario = scenario
            self._facts = f"{scenario.width} × {scenario.height} cells  ·  {messages.count_buildings(scenario)}"
        widgets.paragraph(self._facts, palette.TEXT_DIM)
        if scenario.edits:
            label = f"Remove {counted(len(scenario.edits), 'timed edit')}"
            if widgets.button(label, "Forget the walls that rise or fall during the battle"):
                self._edit(editing.clear_edits)

    def waves_card(self) -> None:
        """List the waves of units that will land."""
        scenario = self._session.scenario
        widgets.heading("Will land")
        tip = "Add the chosen unit type at each flag (A)"
        if widgets.button(f"{icons.FLAG}  Add at spawn points", tip, enabled=bool(scenario.spawns)):
            self._tools.add_at_spawns()
        imgui.same_line()
        if widgets.button("Clear", "Remove every unit", enabled=bool(scenario.deployments)):
            self._edit(editing.clear_units)
        if scenario is not self._waves_scenario:
            counts: Counter[tuple[float, str]] = Counter()
            for wave in scenario.deployments:
                counts[round(wave.time, 1), wave.type] += wave.count
            self._waves_scenario = scenario
            self._waves = sorted(counts.items())
        for (time, name), count in self._waves[:_MAX_WAVES_LISTED]:
            imgui.image(self._pictures.of(unit_picture, name, scenario.unit_types[name], 40), (20, 20))
            imgui.same_line()
            widgets.text(f"{count:,} × {widgets.literal(name)}")
            imgui.same_line()
            widgets.text(f"at {messages.format_seconds(time)}" if time else "at the start", palette.TEXT_DIM)
        if len(self._waves) > _MAX_WAVES_LISTED:
            widgets.text(f"and {counted(len(self._waves) - _MAX_WAVES_LISTED, 'later wave')}", palette.TEXT_DIM)
        if not self._waves:
            widgets.paragraph("Nobody yet. Click the map to drop a unit.", palette.TEXT_DIM)

    def _change_settings(self, **changes: float | None) -> None:
        self._edit(lambda scenario: editing.change_settings(scenario, **changes))

    def planners_card(self) -> None:
        """Show the settings of the squad and army planners."""
        settings = self._session.scenario.settings
        widgets.heading("Squads")
        tip = "Units this near each other share one plan."
        value = widgets.slider("Radius", settings.squad_radius, (0, 20), "%.1f cells", tip)
        if value is not None:
            self._change_settings(squad_radius=value)
        value_range = (1, limits.CANDIDATES)
        tip = "How many ways a squad weighs before it chooses."
        value = widgets.slider("Candidates", settings.max_candidates, value_range, "%.0f", tip)
        if value is not None:
            self._change_settings(max_candidates=round(value))
        widgets.heading("Army")
        self.thinking_slider()

    def thinking_slider(self) -> None:
        tip = "How much army may search in each tick. More finds a good plan sooner, and takes longer to compute."
        thinking = self._session.scenario.settings.army_thinking
        value = widgets.slider("Thinking", thinking, (0.1, 4), "×%.2f", tip, True)
        if value is not None:
            self._change_settings(army_thinking=value)

    def walls_card(self) -> None:
        """Show the settings for walls."""
        settings = self._session.scenario.settings
        widgets.heading("Walls")
        tip = "Multiplies the hit points of every wall."
        value = widgets.slider("Strength", settings.wall_hp_multiplier, (0.1, 10), "×%.2f", tip, True)
        if value is not None:
            self._change_settings(wall_hp_multiplier=value)
        tip = "The classic planner breaks a wall only if the way round is longer than this."
        toggled, limited = imgui.checkbox("Limit how far classic walks", settings.classic_max_walk is not None)
        widgets.tooltip(tip)
        if toggled:
            self._change_settings(classic_max_walk=30.0 if limited else None)
        walk = settings.classic_max_walk
        if walk is None:
            return
        value = widgets.slider("Walk limit", walk, (1, 200), "%.0f cells", tip)
        if value is not None:
            self._change_settings(classic_max_walk=value)

    def defaults_card(self) -> None:
        """Show the button that restores the standard rules and units."""
        widgets.heading("Start afresh")
        widgets.paragraph("Each change restarts both panels, and is saved with the map.", palette.TEXT_DIM)
        if widgets.button("Standard rules and units", "Put every slider back"):
            self._edit(_with_default_rules)


def _with_default_rules(scenario: Scenario) -> Scenario:
    return replace(editing.restore_built_in_types(scenario), settings=Settings())
