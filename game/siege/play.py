"""The Siege tab. It lays out the parts, binds the keys and plays the sounds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from engine.siege import rules
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.repairs import repair
from game.render.camera import Box
from game.settings import data_folder
from game.siege import messages
from game.siege.builder import TOOLS, Builder
from game.siege.hud import ROW_GAP, ROW_HEIGHT, Hud, button_rows
from game.siege.map_labels import draw_map_labels
from game.siege.overlays import OVERLAYS
from game.siege.pane import Pane
from game.siege.saves import SiegeSaves
from game.siege.screens import Screens, random_seed
from game.siege.session import Phase, Session
from game.tab import Host
from game.ui import icons, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

_MAX_ANIMATION_STEP_SECONDS = 0.05
"""After a slow frame, effects move on by no more than this, so that they do not jump."""


class SiegeTab:
    """`game.tab.Tab` describes the methods that the window calls."""

    title = "Siege"
    caption = "Siege"

    def __init__(self, host: Host) -> None:
        self._host = host
        pictures = Pictures(host.stage.ctx)
        saves = SiegeSaves(data_folder() if host.interactive else None)
        self.session = Session(saves, new_campaign(river_map(), "easy", random_seed()), host.dialogs.notify)
        self.builder = Builder(self.session, on_purchase=lambda: host.audio.play(["hit"]))
        self.pane = Pane(host.stage, self.session, self.builder)
        self.hud = Hud(self.session, self.builder, self.pane, pictures)
        self.screens = Screens(self.session, host.dialogs, pictures)
        self.shortcuts = self._new_shortcuts()
        self.screens.shortcuts = self.shortcuts
        self._cheered_revision: int | None = None
        """The session's revision when the victory sound was last played, so that it plays once a wave."""

    def _new_shortcuts(self) -> list[Shortcut]:
        session = self.session
        tool_keys = [
            Shortcut("Between waves", tool.key, tool.description, partial(self.builder.select, tool)) for tool in TOOLS
        ]
        overlay_keys = [
            Shortcut("The view", str(index + 1), overlay.tooltip, partial(self.pane.toggle_overlay, index))
            for index, overlay in enumerate(OVERLAYS)
        ]
        return [
            Shortcut("Between waves", "Click, drag", "Use the tool"),
            *tool_keys,
            Shortcut("Between waves", "R", "Repair", partial(session.purchase, repair)),
            Shortcut("Between waves", "Ctrl+Z", "Undo", session.undo, repeats=True),
            Shortcut("Between waves", "Space", "Start the wave", session.start_wave),
            Shortcut("In a wave", "Click", "Move the Commander"),
            Shortcut("In a wave", "F", "Formation: line, V, box", session.next_formation),
            Shortcut("In a wave", "G", "Guard the base, or rejoin", partial(session.toggle_option, "guarding")),
            Shortcut("In a wave", "K", "Kinematic or steering", partial(session.toggle_option, "kinematic")),
            Shortcut("In a wave", "P", "Predictable or uncertain", partial(session.toggle_option, "predictable")),
            Shortcut("In a wave", "T", f"Add {rules.HORDE_SIZE} enemies", session.call_horde),
            Shortcut("In a wave", "S", "Faster, or normal speed", session.toggle_speed),
            Shortcut("In a wave", "Esc", "Pause", self._cancel_drag_or_toggle_pause),
            Shortcut("In a wave", "H", "Help", self.screens.open_help),
            *overlay_keys,
            Shortcut("The view", "Wheel", "Zoom"),
            Shortcut("The view", "Right drag", "Pan"),
        ]

    @property
    def _is_in_game(self) -> bool:
        return self.session.phase in (Phase.BUILD, Phase.WAVE)

    def _cancel_drag_or_toggle_pause(self) -> None:
        if self.builder.drag_start:
            self.builder.drag_start = None
        elif self._is_in_game:
            self.session.paused = not self.session.paused

    @property
    def moving_area(self) -> Box:
        return self.pane.box

    def top_bar(self, width: float) -> None:
        if not self._is_in_game:
            return
        if widgets.icon_button(icons.PAUSE, "pause siege", "Pause (Esc)", self.session.paused):
            self._cancel_drag_or_toggle_pause()
        gap = 10
        imgui.same_line(0, gap)
        text = messages.level_and_seed(self.session.campaign)
        widgets.label(widgets.shortened(text, width - widgets.ICON_WIDTH - gap))

    def interface(self, box: Box) -> None:
        session = self.session
        if session.saves.warnings:
            self._host.dialogs.alert("Siege's saved files", "\n\n".join(session.saves.warnings))
            session.saves.warnings.clear()
        if session.phase is Phase.START:
            self.pane.interface(box, accepts_input=False)
            self.screens.start_screen(box)
            return
        buttons_height = ROW_HEIGHT * button_rows(box.width)
        map_box = Box(box.left, box.top + ROW_HEIGHT, box.width, box.height - ROW_HEIGHT - buttons_height)
        self.hud.status_bar(box)
        self.pane.interface(map_box, accepts_input=self._is_in_game and not session.paused)
        draw_map_labels(session, self.builder, self.pane)
        self.hud.buttons(Box(box.left, map_box.bottom + ROW_GAP, box.width, buttons_height))
        if session.phase is Phase.END:
            self.screens.end_screen(box)
        elif session.paused:
            self.screens.pause_screen(box)

    def advance(self, seconds: float) -> float:
        return 0.0 if self._host.dialogs.is_open else self.session.advance(seconds)

    def fill(self, seconds: float) -> None:
        self.pane.fill(0.0 if self.session.paused else min(seconds, _MAX_ANIMATION_STEP_SECONDS))
        self._play_sounds()

    def _play_sounds(self) -> None:
        session = self.session
        fight = session.fight
        # The scene cheers when the attackers win, which in Siege is the player's defeat.
        sounds = self.pane.scene.effects.sounds - {"victory"}
        if fight.outcome == "held" and self._cheered_revision != session.revision:
            self._cheered_revision = session.revision
            sounds = {"victory"}
        elif session.is_wave_running and not fight.outcome and fight.siege.combat.is_striking.any():
            sounds.add("hit")
        self._host.audio.play(sounds)

    def draw(self) -> None:
        self.pane.draw()

    def open_file(self, path: Path) -> None:
        if self._is_in_game:
            self._host.dialogs.notify("Leave this game first (Esc), and drop the map on the start screen.")
        elif error := self.screens.open_map(path):
            self._host.dialogs.alert("This map will not do", error)

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        proceed()

    def close(self) -> None:
        self.session.save()
