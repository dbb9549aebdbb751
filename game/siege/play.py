"""The Siege tab. It lays out the parts and binds the keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.repairs import repair
from game.render.camera import Box
from game.render.scene import MAX_EFFECT_STEP_SECONDS
from game.settings import data_folder
from game.siege import messages
from game.siege.builder import Builder
from game.siege.debrief_screen import CHOICE_HEIGHT, DEBRIEF_WIDTH, debrief_card, upgrade_choice
from game.siege.drawer import DRAWER_WIDTH, Drawer
from game.siege.end_screen import end_screen
from game.siege.feedback import Feedback
from game.siege.map_labels import draw_map_labels
from game.siege.orders import Orders
from game.siege.overlays import OVERLAYS
from game.siege.pane import Pane
from game.siege.saves import SiegeSaves
from game.siege.screens import GameChoice, Screens
from game.siege.session import Phase, Session
from game.siege.status_bar import ROW_GAP, STATUS_HEIGHT, StatusBar
from game.siege.toolbar import Toolbar
from game.siege.tools import Tool
from game.tab import Host
from game.ui import icons, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut
from game.ui.theme import CONTROL_HEIGHT

_NOTICE_ABOVE_MAP_EDGE = 40
"""This keeps a notice clear of the line at the foot of the map."""


class SiegeTab:
    """`game.tab.Tab` describes the methods that the window calls."""

    title = "Siege"
    caption = "Siege"

    def __init__(self, host: Host) -> None:
        self._host = host
        pictures = Pictures(host.stage.ctx)
        saves = SiegeSaves(data_folder() if host.interactive else None)
        choice = GameChoice()
        self.session = Session(saves, choice.campaign(), host.dialogs.notify)
        self.builder = Builder(self.session, on_purchase=lambda: host.audio.play(["coin"]))
        self.orders = Orders(self.session)
        self.drawer = Drawer(self.session)
        self.pane = Pane(host.stage, self.session, self.builder, self.orders)
        self.feedback = Feedback(self.session, self.pane.scene)
        self.status_bar = StatusBar(self.session, pictures)
        self.toolbar = Toolbar(self.session, self.builder, self.orders, self.drawer, pictures)
        self.screens = Screens(self.session, choice, host.dialogs, pictures, self.begin)
        self._start_screen_revision = self.session.revision
        self._bind_keys()

    def begin(self, campaign: Campaign) -> None:
        """Begin or continue a game, with nothing left over from the last one."""
        self.session.begin(campaign)
        self.builder.select(self.builder.tools[0])
        self.pane.start_afresh()
        self.status_bar.shown_score = campaign.score
        self._bind_keys()

    def _bind_keys(self) -> None:
        """The rulebook of the game in hand says which guns and abilities there are."""
        session = self.session
        tool_keys = [
            Shortcut("Between waves", tool.key, tool.name.capitalize(), partial(self._select_tool, tool))
            for tool in self.builder.tools
        ]
        ability_keys = [
            Shortcut("In a wave", ability.key, name.capitalize(), partial(self.orders.use_ability, name))
            for name, ability in session.campaign.rulebook.abilities.items()
        ]
        overlay_keys = [
            Shortcut("The drawer", str(index + 1), overlay.tooltip, partial(self._press_number, index))
            for index, overlay in enumerate(OVERLAYS)
        ]
        self.shortcuts = self.screens.shortcuts = [
            *tool_keys,
            Shortcut("Between waves", "R", "Repair", partial(session.purchase, repair)),
            Shortcut("Between waves", "Ctrl+Z", "Undo", session.undo, repeats=True),
            Shortcut("Between waves", "Space", "Start the wave", session.start_wave),
            Shortcut("In a wave", "Click", "Move the Commander"),
            *ability_keys,
            Shortcut("In a wave", "G", "Guard the base, or rejoin", partial(session.toggle_option, "guarding")),
            Shortcut("In a wave", "L", "Formation: line, V, box", session.next_formation),
            Shortcut("In a wave", "S", "Faster, or normal speed", session.toggle_speed),
            Shortcut("In a wave", "Esc", "Pause", self._cancel_or_toggle_pause),
            Shortcut("In a wave", "H", "Help", self.screens.open_help),
            Shortcut("In a wave", "Wheel", "Zoom"),
            Shortcut("In a wave", "Right drag", "Pan"),
            Shortcut("In a wave", "F", "Fit the map", self.pane.camera.fit),
            Shortcut("The drawer", "O", "Open or close it", self.drawer.toggle),
            Shortcut("The drawer", "K", "Kinematic or steering", partial(self._toggle_test_switch, "kinematic")),
            Shortcut("The drawer", "P", "Predictable enemies", partial(self._toggle_test_switch, "predictable")),
            Shortcut("The drawer", "T", f"Add {rules.HORDE_SIZE} enemies", session.call_horde),
            *overlay_keys,
        ]

    def _select_tool(self, tool: Tool) -> None:
        if self.session.is_building:
            self.builder.select(tool)

    def _press_number(self, index: int) -> None:
        if self.session.phase is Phase.DEBRIEF:
            self.session.leave_debrief(index)
        else:
            self.drawer.toggle_overlay(index)

    def _toggle_test_switch(self, name: str) -> None:
        """The drawer opens, so that a switch is never on without the player seeing it."""
        self.session.toggle_option(name)
        self.drawer.is_open = True

    def _cancel_or_toggle_pause(self) -> None:
        if self.builder.drag_start or self.orders.aiming:
            self.builder.drag_start = None
            self.orders.aiming = None
        elif self.session.is_in_game:
            self.session.paused = not self.session.paused

    @property
    def moving_area(self) -> Box:
        return self.pane.box

    def top_bar(self, width: float) -> None:
        session = self.session
        if not session.is_in_game:
            return
        if widgets.icon_button(icons.PAUSE, "pause siege", "Pause (Esc)", session.paused):
            self._cancel_or_toggle_pause()
        gap = 10
        imgui.same_line(0, gap)
        text = messages.level_and_seed(session.campaign) + ("" if session.is_ranked else "  ·  no record")
        widgets.label(widgets.shortened(text, width - widgets.ICON_WIDTH - gap))

    def interface(self, box: Box) -> None:
        session = self.session
        if session.saves.warnings:
            self._host.dialogs.alert("Siege's saved files", "\n\n".join(session.saves.warnings))
            session.saves.warnings.clear()
        if session.phase is Phase.START:
            if self._start_screen_revision != session.revision:
                self._start_screen_revision = session.revision
                self.pane.start_afresh()
            self.pane.interface(box, accepts_input=False)
            self.screens.start_screen(box)
            return
        self.status_bar.interface(box)
        below_status = Box(box.left, box.top + STATUS_HEIGHT, box.width, box.height - STATUS_HEIGHT)
        if session.phase is Phase.END:
            self.pane.interface(below_status, accepts_input=False)
            end_screen(session, self.screens, self.status_bar.shown_score, box)
        elif session.phase is Phase.DEBRIEF:
            self._debrief_interface(below_status)
        else:
            self._game_interface(below_status)
        if session.paused:
            self.screens.pause_screen(box)

    def _map_with_side_and_foot(self, box: Box, side_width: float, foot_height: float) -> tuple[Box, Box]:
        """Put the map in a box, and return the boxes that are left to its right and below it."""
        height = box.height - foot_height - ROW_GAP
        map_box = Box(box.left, box.top, box.width - (side_width + ROW_GAP if side_width else 0), height)
        self.pane.interface(map_box, accepts_input=not self.session.paused)
        self._host.dialogs.keep_notice_above(map_box.bottom - _NOTICE_ABOVE_MAP_EDGE)
        side = Box(box.right - side_width, box.top, side_width, height)
        return side, Box(box.left, box.bottom - foot_height, box.width, foot_height)

    def _game_interface(self, box: Box) -> None:
        side, foot = self._map_with_side_and_foot(box, DRAWER_WIDTH if self.drawer.is_open else 0, CONTROL_HEIGHT)
        draw_map_labels(self.session, self.builder, self.pane, self.feedback)
        if side.width:
            self.drawer.interface(side)
        self.toolbar.interface(foot)

    def _debrief_interface(self, box: Box) -> None:
        session = self.session
        foot_height = CHOICE_HEIGHT if session.campaign.rulebook.upgrades else CONTROL_HEIGHT
        side, foot = self._map_with_side_and_foot(box, DEBRIEF_WIDTH if session.can_retry else 0, foot_height)
        if side.width:
            debrief_card(session, side)
        if session.phase is Phase.DEBRIEF:
            upgrade_choice(session, foot)

    def advance(self, seconds: float) -> float:
        return 0.0 if self._host.dialogs.is_open else self.session.advance(seconds, self._host.pace.is_real_time)

    def fill(self, seconds: float) -> None:
        seconds = 0.0 if self.session.paused else min(seconds, MAX_EFFECT_STEP_SECONDS)
        self.pane.overlay_mask = self.drawer.overlay_mask if self.session.phase in (Phase.BUILD, Phase.WAVE) else 0
        self.pane.fill(seconds)
        self._host.audio.play(self.feedback.update(seconds))

    def draw(self) -> None:
        self.pane.draw()

    def open_file(self, path: Path) -> None:
        if self.session.is_in_game:
            self._host.dialogs.notify("Leave this game first (Esc), and drop the map on the start screen.")
        elif error := self.screens.open_map(path):
            self._host.dialogs.alert("This map will not do", error)

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        proceed()

    def close(self) -> None:
        self.session.save()
