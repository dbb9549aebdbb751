"""Lays the sandbox out and wires its parts together."""

import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from engine.scenario import Scenario, editing
from engine.sharing.envelope import has_code
from engine.sharing.model import SharedMap
from game.render.camera import Box, Camera
from game.render.scene import MAX_EFFECT_STEP_SECONDS
from game.sandbox import map_dialogs, messages
from game.sandbox import tools as toolbox
from game.sandbox.autosave_dialogs import AutosaveDialogs
from game.sandbox.banner import draw_banner
from game.sandbox.dock import Card, Dock
from game.sandbox.document import Document
from game.sandbox.files import FileCommands
from game.sandbox.layout import GAP, Layout, lay_out
from game.sandbox.log_page import LogPage
from game.sandbox.panel import HEADING_HEIGHT, Panel
from game.sandbox.plan_page import PlanPage
from game.sandbox.playback_bar import PlaybackBar, change_speed
from game.sandbox.preview import preview_sprites
from game.sandbox.session import Session
from game.sandbox.setup_cards import SetupCards
from game.sandbox.shown_panels import ShownPanels
from game.sandbox.toolbar import toolbar
from game.sandbox.type_card import TypeCard
from game.sandbox.why_page import WhyPage
from game.sharing.opening import open_pasted_text
from game.tab import Host
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

_DANGER_WIDTH = 100
_BATTLE_PAGE = "Battle"
_WHY_PAGE = "Why"
_PLAN_PAGE = "Plan"
_LOG_PAGE = "Log"


class Sandbox:
    """The sandbox's tab. See `Tab` for the order in which the window calls its methods."""

    title = "Sandbox"

    def __init__(self, host: Host, scenario: Scenario, path: Path | None, planners: Sequence[str]) -> None:
        self._host = host
        self._pictures = Pictures(host.stage.ctx)
        session = Session(Document(scenario, path), planners)
        self.session = session
        self.camera = Camera()
        self.tools = toolbox.Tools(session, host.dialogs.notify)
        self.panels = [Panel(host, session, self.tools, self.camera, side) for side in range(2)]
        self._files = FileCommands(host, session)
        self._playback_bar = PlaybackBar(session, self.camera)
        setup = SetupCards(session, self.tools, self._pictures)
        self._shown = ShownPanels(self.panels, host.settings)
        self._why_pages = [
            WhyPage(panel, host.settings, side, host.kernels.debug_view) for side, panel in enumerate(self.panels)
        ]
        self._log_pages = [LogPage(session, side) for side in range(2)]
        plan = PlanPage(self._shown.panels, host.settings, setup.thinking_slider)
        pages: dict[str, list[Card]] = {
            _BATTLE_PAGE: [setup.description_card, setup.waves_card, TypeCard(session, self.tools).sliders],
            "Rules": [setup.planners_card, setup.walls_card, setup.defaults_card],
            _WHY_PAGE: [],
            _PLAN_PAGE: [plan.forecast, plan.gantt],
            _LOG_PAGE: [],
        }
        self._pages = pages
        self._dock = Dock(host.settings, pages)
        self._show_cards_of_shown_panels()
        self._debugging = False
        self._document = session.document
        self._autosave = AutosaveDialogs(host, session)
        self._framed_scenario: Scenario | None = None
        self.shortcuts: Sequence[Shortcut] = self._shortcuts()

    @property
    def has_work_to_restore(self) -> bool:
        """Whether an earlier run left an unsaved map, which this tab offers as soon as it is open."""
        return self._autosave.has_offers

    @property
    def caption(self) -> str:
        document = self.session.document
        name = widgets.printable(document.name)
        return f"{name}*" if document.unsaved else name

    def _shortcuts(self) -> list[Shortcut]:
        session = self.session
        tools = self.tools
        files = self._files
        camera = self.camera
        choices = [
            Shortcut("Tools", str((index + 1) % 10), tool.name, functools.partial(tools.choose, tool))
            for index, tool in enumerate(toolbox.TOOLS)
        ]
        return [
            Shortcut("Battle", "Space", "Play or pause", session.play_or_pause),
            Shortcut("Battle", "R", "Start again", session.reset),
            Shortcut("Battle", "Right", "One tick on", lambda: session.step(1), repeats=True),
            Shortcut("Battle", "Left", "One tick back", lambda: session.step(-1), repeats=True),
            Shortcut("Battle", "Shift+Right", "Next event", lambda: session.jump_to_event(1)),
            Shortcut("Battle", "Shift+Left", "Previous event", lambda: session.jump_to_event(-1)),
            Shortcut("Battle", "]", "Faster", lambda: change_speed(session.timeline.clock, 1)),
            Shortcut("Battle", "[", "Slower", lambda: change_speed(session.timeline.clock, -1)),
            Shortcut("Battle", "A", "Add at spawn points", tools.add_at_spawns),
            Shortcut("Battle", "S", "Stacking", self._toggle_stacking),
            Shortcut("Map", "Click, drag", "Use the tool in both panels"),
            Shortcut("Map", "Shift+click", "Follow a unit"),
            Shortcut("Map", "Right drag", "Pan"),
            Shortcut("Map", "Wheel", "Zoom"),
            Shortcut("Map", "=", "Zoom in", lambda: camera.zoom_by(1.25), repeats=True),
            Shortcut("Map", "-", "Zoom out", lambda: camera.zoom_by(0.8), repeats=True),
            Shortcut("Map", "F", "Fit the map", camera.fit),
            Shortcut("Map", "V", "One panel or both", self._shown.toggle),
            Shortcut("Map", "Shift+V", "Only the other panel", self._shown.swap),
            Shortcut("Map", "D", "Debug view", self._toggle_debug),
            Shortcut("Map", "G", "Danger from defences", self._toggle_danger),
            Shortcut("Map", "Tab", "Hide or show the pages", self._dock.toggle),
            *choices,
            Shortcut("Editing", "Ctrl+Z", "Undo", session.undo, repeats=True),
            Shortcut("Editing", "Ctrl+Y", "Redo", session.redo, repeats=True),
            Shortcut("Editing", "Ctrl+Shift+Z", "Redo", session.redo, repeats=True),
            Shortcut("Editing", "Ctrl+C", "Copy the region", tools.copy),
            Shortcut("Editing", "Ctrl+V", "Paste it, or a code", self._paste),
            Shortcut("Editing", "Esc", "Back to dropping units", lambda: tools.choose(toolbox.DROP)),
            Shortcut("Files", "Ctrl+N", "New map", files.new),
            Shortcut("Files", "N", "Another random map", files.random_map),
            Shortcut("Files", "Ctrl+O", "Open", files.browse),
            Shortcut("Files", "Ctrl+S", "Save", files.save),
            Shortcut("Files", "Ctrl+Shift+S", "Save as", files.save_as),
            Shortcut("Files", "Ctrl+E", "Export a GIF", files.export),
            Shortcut("Files", "Ctrl+Shift+C", "Share as a code", files.share),
            Shortcut("Files", "Drop a file", "Open or import it"),
        ]

    def _paste(self) -> None:
        """Paste the copied region, unless there is a code on the clipboard and the Copy tool has been put away."""
        tools = self.tools
        is_copying = tools.tool is toolbox.SELECT
        text = "" if is_copying and tools.clipboard else imgui.get_clipboard_text()
        if (is_copying or tools.clipboard) and not has_code(text):
            tools.paste()
        else:
            open_pasted_text(self._host, text)

    def _toggle_stacking(self) -> None:
        self.session.edit(lambda scenario: editing.set_stacking(scenario, not scenario.stacking), pause=False)

    def _show_cards_of_shown_panels(self) -> None:
        why_pages = [self._why_pages[side] for side in self._shown.sides]
        self._pages[_WHY_PAGE] = [card for page in why_pages for card in (page.decision, page.tables)]
        self._dock.parts[_WHY_PAGE] = {
            "Decision": [page.reasons for page in why_pages],
            "Candidates": [page.candidates for page in why_pages],
            "Details": [page.details for page in why_pages],
        }
        self._pages[_LOG_PAGE] = [self._log_pages[side].events for side in self._shown.sides]

    def _toggle_debug(self) -> None:
        self._host.settings.debug = not self._host.settings.debug

    @property
    def _has_defences(self) -> bool:
        return self.session.battles[0].world.site.buildings.defences > 0

    def _toggle_danger(self) -> None:
        settings = self._host.settings
        tools = self.tools
        if not self._has_defences:
            self._host.dialogs.notify(
                "Nothing shoots on this map. Place a cannon or a mortar with the Buildings tool (5)."
            )
            return
        tools.shows_danger = not (settings.debug and tools.shows_danger)
        settings.debug = True

    def top_bar(self, width: float) -> None:
        """Add the file menus and the Stacking and Debug switches to the top bar."""
        show_labels = width >= 560
        stacking = self.session.scenario.stacking
        self._files.menus(min(max(width - (400 if show_labels else 204), 56), 260), show_labels)
        imgui.same_line()
        tip = f"Stacking is {'on: attackers may' if stacking else 'off: attackers may not'} hit from the same cell (S)"
        label = f"{icons.STACK}  Stacking" if show_labels else icons.STACK
        if widgets.button(f"{label}###stacking", tip, stacking):
            self._toggle_stacking()
        imgui.same_line()
        tip = "Debug view: show why each planner does what it does (D)"
        label = f"{icons.DEBUG}  Debug" if show_labels else icons.DEBUG
        if widgets.button(f"{label}###debug", tip, self._host.settings.debug):
            self._toggle_debug()

    def _danger_button(self, layout: Layout) -> None:
        width = widgets.ICON_WIDTH if layout.dock_is_beside else _DANGER_WIDTH
        label = icons.DANGER if layout.dock_is_beside else f"{icons.DANGER}  Danger"
        imgui.set_cursor_screen_pos((layout.dock.right - widgets.ICON_WIDTH - 6 - width, layout.dock.top))
        tip = "Show the damage a second at each cell (G)"
        lit = self._host.settings.debug and self.tools.shows_danger
        if widgets.button(f"{label}###danger", tip, lit, width):
            self._toggle_danger()

    @property
    def moving_area(self) -> Box | None:
        first = self._shown.panels[0].box
        last = self._shown.panels[-1].box
        return Box(first.left, first.top, last.right - first.left, last.bottom - first.top)

    def interface(self, box: Box) -> None:
        """Build the toolbar, the panels, the playback bar and the dock, from top to bottom."""
        session = self.session
        if shared := self._host.inbox.take(SharedMap):
            self._files.open_shared(shared)
        self._follow_document()
        self._follow_debug_switch()
        if self._shown.follow_settings():
            self._show_cards_of_shown_panels()
        top = box.top + toolbar(box, self.tools, session, self._pictures)
        area = Box(box.left, top, box.width, box.bottom - top)
        layout = lay_out(area, session.scenario, len(self._shown.panels), self._host.settings.dock_open)
        for first, last in itertools.pairwise(layout.panels):
            gap = (
                Box(first.right, first.top, GAP, first.height)
                if first.top == last.top
                else Box(first.left, first.bottom, first.width, GAP + HEADING_HEIGHT)
            )
            backgrounds.add(gap, palette.BACKGROUND)  # With this, the panels cover all of `moving_area`.
        for panel, place in zip(self._shown.panels, layout.panels, strict=True):
            panel.interface(place)
        self._playback_bar.interface(layout.playback_bar)
        if self._has_defences:
            self._danger_button(layout)
        self._dock.interface(layout.dock, layout.dock_is_beside)
        self._banner(layout)
        if cell := self.tools.hp_dialog_cell:
            self.tools.hp_dialog_cell = None
            map_dialogs.ask_hp(self._host.dialogs, session, cell)
        if self.tools.wants_new_type:
            self.tools.wants_new_type = False
            map_dialogs.ask_new_type(self._host.dialogs, session, self.tools, self._show_type_card)
        if not imgui.is_any_item_active():
            session.document.end_gesture()

    def _show_type_card(self) -> None:
        self._dock.page = _BATTLE_PAGE
        self._host.settings.dock_open = True

    def _follow_debug_switch(self) -> None:
        """Open the Why page when the debug view is turned on, and leave that page when it is turned off."""
        settings = self._host.settings
        if settings.debug == self._debugging:
            return
        self._debugging = settings.debug
        settings.hint_seen = True
        if settings.debug and self._dock.page != _PLAN_PAGE:
            self._dock.page = _WHY_PAGE
        elif not settings.debug and self._dock.page == _WHY_PAGE:
            self._dock.page = _BATTLE_PAGE

    def _banner(self, layout: Layout) -> None:
        """Show the result or a hint, beside the dock's buttons if there is room."""
        session = self.session
        left = self._dock.buttons_right + GAP
        right = layout.dock.right - widgets.ICON_WIDTH - GAP - (_DANGER_WIDTH if self._has_defences else 0)
        strip = Box(left, layout.dock.top, right - left, theme.CONTROL_HEIGHT)
        if verdict := messages.result_banner(session.battles):
            won = session.timeline.finished and any(battle.outcome == "won" for battle in session.battles)
            draw_banner(f"{icons.TROPHY}  {verdict}" if won else verdict, won, strip, layout.maps)
        elif hint := self._hint():
            draw_banner(hint, False, strip, layout.maps)

    def _hint(self) -> str:
        session = self.session
        tool = self.tools.tool
        if self.tools.drag_start:
            return ""
        if self._host.settings.debug and not self._host.kernels.debug_view.done:
            return f"The debug view is being compiled for this computer: {self._host.kernels.debug_view.share:.0%}"
        if not session.scenario.buildings:
            return "" if tool is toolbox.BUILD else "Place a building to attack: choose the Buildings tool (5)."
        if not session.scenario.deployments:
            return (
                "Click open ground to drop a unit." if tool is toolbox.DROP else "Drop units with the Units tool (1)."
            )
        if not session.playing and session.timeline.tick == 0:
            return "Paused. Press Space to start the battle."
        if not self._host.settings.hint_seen and self._host.interactive:
            return "Two planners, one map. Click to drop a unit, or press D to see them think."
        return ""

    def _follow_document(self) -> None:
        """If another map has been opened, drop the selection, drag and followed unit.

        That can happen before or after the panels are built in a frame, so this is called at both points.
        """
        if self.session.document is not self._document:
            self._document = self.session.document
            tools = self.tools
            tools.followed = None
            tools.selection = None
            tools.drag_start = None
            self.camera.fit()

    def advance(self, seconds: float) -> float:
        session = self.session
        host = self._host
        before = self.session.timeline.planning_seconds
        self._follow_document()
        if not host.dialogs.is_open:
            session.advance(seconds, host.pace.is_real_time)
        planning_seconds = session.timeline.planning_seconds - before
        if session.failure:
            host.dialogs.alert("A planner failed", session.failure)
            session.failure = ""
        self._autosave.update()
        return planning_seconds

    def fill(self, seconds: float) -> None:
        """Bring the shown panels' sprites up to date, and play their sounds."""
        session = self.session
        host = self._host
        scenario = session.scenario
        hovered = self.panels[0].hovered or self.panels[1].hovered
        if scenario is not self._framed_scenario:
            self._framed_scenario = scenario
            self.camera.frame(scenario.width, scenario.height, self._shown.panels[0].box)
            self.tools.reset_invalid_choices()
        preview = preview_sprites(host.stage.atlas, self.tools, session, hovered, self.camera.zoom)
        if host.settings.debug and host.kernels.debug_view.done:
            self._update_trackers(seconds)
        blend = session.blend
        for panel in self._shown.panels:
            panel.fill(min(seconds, MAX_EFFECT_STEP_SECONDS), blend, preview)
            if sounds := panel.scene.effects.sounds:
                host.audio.play(sounds)

    def _update_trackers(self, seconds: float) -> None:
        """Explaining is slow, so at most one panel asks its planner in a frame, and none does during a seek."""
        session = self.session
        may_ask = session.seeking is None and not session.reader.is_busy
        with session.replacing_failed_planners():
            for panel in self._shown.panels:
                if panel.tracker.update(panel.battle, self.tools.followed, session.restarts, seconds, may_ask):
                    may_ask = False

    def draw(self) -> None:
        for panel in self._shown.panels:
            panel.draw_static()
        for panel in self._shown.panels:
            panel.draw_dynamic()

    def open_file(self, path: Path) -> None:
        self._files.open(path)

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        def agreed() -> None:
            self._autosave.discard_unsaved()
            proceed()

        self._files.confirm_unsaved(agreed)

    def close(self) -> None:
        self._autosave.close()
        self.session.reader.wait()
