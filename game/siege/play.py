"""Lays Siege out and wires its parts together."""

import functools
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from engine.siege import construction
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from game.render.camera import Box
from game.settings import data_folder
from game.siege import overlays
from game.siege.builder import TOOLS, Builder
from game.siege.hud import ROW_HEIGHT, Hud, rows_below
from game.siege.pane import Pane
from game.siege.saves import SiegeSaves
from game.siege.screens import Screens, fresh_seed
from game.siege.session import Phase, Session
from game.tab import Host
from game.ui import icons, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut


class Play:
    title = caption = "Siege"

    def __init__(self, host: Host) -> None:
        self._host = host
        pictures = Pictures(host.stage.ctx)
        notify = host.dialogs.notify
        keeping = SiegeSaves(data_folder() if host.interactive else None)
        self.session = session = Session(keeping, new_campaign(river_map(), "easy", fresh_seed()), notify)
        self.builder = Builder(session, lambda: host.audio.play(["hit"]))
        self.pane = Pane(host.stage, session, self.builder)
        self.hud = Hud(session, self.builder, self.pane, pictures, notify)
        self.screens = Screens(session, host.dialogs, pictures)
        self.shortcuts = self.screens.shortcuts = self._shortcuts()
        self._cheered = -1

    def _shortcuts(self) -> list[Shortcut]:
        session = self.session
        hud = self.hud
        bind = functools.partial
        return [
            Shortcut("Between waves", "Click, drag", "Use the tool"),
            *(Shortcut("Between waves", tool.key, tool.deed, bind(self.builder.choose, tool)) for tool in TOOLS),
            Shortcut("Between waves", "R", "Repair", lambda: session.spend(construction.repair)),
            Shortcut("Between waves", "Ctrl+Z", "Undo", session.undo, repeats=True),
            Shortcut("Between waves", "Space", "Start the wave", session.start_wave),
            Shortcut("In a wave", "Click", "Move the Commander"),
            Shortcut("In a wave", "F", "Formation: line, V, box", hud.next_formation),
            Shortcut("In a wave", "G", "Guard the base, or rejoin", bind(hud.switch, "guarding")),
            Shortcut("In a wave", "K", "Kinematic or steering", bind(hud.switch, "kinematic")),
            Shortcut("In a wave", "P", "Predictable or uncertain", bind(hud.switch, "predictable")),
            Shortcut("In a wave", "T", "Add 300 enemies", hud.call_horde),
            Shortcut("In a wave", "S", "Faster, or normal speed", hud.change_speed),
            Shortcut("In a wave", "Esc", "Pause", self.toggle_pause),
            Shortcut("In a wave", "H", "Help", self.screens.help),
            *(
                Shortcut("The view", str(index + 1), overlay.tip, bind(self.pane.toggle, index))
                for index, overlay in enumerate(overlays.OVERLAYS)
            ),
            Shortcut("The view", "Wheel", "Zoom"),
            Shortcut("The view", "Right drag", "Pan"),
        ]

    @property
    def _playing(self) -> bool:
        return self.session.phase in (Phase.BUILD, Phase.WAVE)

    def toggle_pause(self) -> None:
        if self.builder.anchor:
            self.builder.anchor = None
        elif self._playing:
            self.session.paused = not self.session.paused

    @property
    def moving_area(self) -> Box:
        return self.pane.box

    def top_bar(self, width: float) -> None:
        game = self.session.game
        if self._playing:
            if widgets.icon_button(icons.PAUSE, "pause siege", "Pause (Esc)", self.session.paused):
                self.toggle_pause()
            imgui.same_line(0, 10)
            words = f"{game.level.capitalize()}  ·  seed {game.seed}"
            widgets.label(widgets.shortened(words, width - widgets.ICON_WIDTH - 10))

    def interface(self, box: Box) -> None:
        session = self.session
        below = ROW_HEIGHT * rows_below(box.width)
        if session.keeping.troubles:
            self._host.dialogs.alert("Siege's saved files", "\n\n".join(session.keeping.troubles))
            session.keeping.troubles.clear()
        if session.phase is Phase.START:
            self.pane.interface(box, live=False)
            self.screens.start(box)
            return
        self.hud.status(box)
        self.pane.interface(
            Box(box.left, box.top + ROW_HEIGHT, box.width, box.height - ROW_HEIGHT - below),
            self._playing and not session.paused,
        )
        self.hud.on_the_map()
        self.hud.controls(Box(box.left, self.pane.box.bottom + 6, box.width, below))
        if session.phase is Phase.END:
            self.screens.end(box)
        elif session.paused:
            self.screens.pause(box)

    def advance(self, seconds: float) -> float:
        return 0.0 if self._host.dialogs.is_open else self.session.advance(seconds)

    def fill(self, seconds: float) -> None:
        session = self.session
        self.pane.fill(0.0 if session.paused else min(seconds, 0.05))
        sounds = self.pane.scene.effects.sounds - {"victory"}  # That is the attacker's cheer.
        if session.fight.verdict == "held" and self._cheered != session.jumps:
            self._cheered = session.jumps
            sounds = {"victory"}
        elif session.running and not session.fight.verdict and session.fight.siege.fighters.striking.any():
            sounds.add("hit")
        self._host.audio.play(sounds)

    def draw(self) -> None:
        self.pane.draw()

    def open_file(self, path: Path) -> None:
        if self._playing:
            self._host.dialogs.notify("Leave this game first (Esc), and drop the map on the start screen.")
        elif complaint := self.screens.open_map(path):
            self._host.dialogs.alert("This map will not do", complaint)

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        go_on()

    def close(self) -> None:
        self.session.save()
