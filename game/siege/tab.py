"""Siege's tab. Nothing else of Siege is imported, built or compiled until it is first opened."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from game.lab.errand import Errand
from game.lab.progress import WAITING_FRAME_SECONDS, show_progress
from game.render.camera import Box
from game.tab import Host
from game.ui.shortcuts import Shortcut

if TYPE_CHECKING:
    from game.siege.play import Play


class Siege:
    title = "Siege"

    def __init__(self, host: Host) -> None:
        self._host = host
        self.warming: Errand | None = None
        self.play: Play | None = None
        self.shortcuts: Sequence[Shortcut] = ()

    def open(self) -> "Play":
        """Call this once the kernels are ready."""
        from game.siege.play import Play

        self.play = Play(self._host)
        self.shortcuts = self.play.shortcuts
        return self.play

    @property
    def caption(self) -> str:
        return self.title

    def top_bar(self, width: float) -> None:
        if self.play:
            self.play.top_bar(width)

    @property
    def moving_area(self) -> Box | None:
        return self.play.pane.box if self.play else None

    def interface(self, box: Box) -> None:
        if self.play is None:
            from game.siege.warming import STEPS, warm_up

            self.warming = self.warming or Errand(warm_up)
            if self.warming.running or self.warming.error:
                show_progress(box, self.warming, self.title, len(STEPS))
                return
        (self.play or self.open()).interface(box)

    def advance(self, seconds: float) -> float:
        if self.play is None:
            time.sleep(WAITING_FRAME_SECONDS)
        return self.play.advance(seconds) if self.play else 0.0

    def fill(self, seconds: float) -> None:
        if self.play:
            self.play.fill(seconds)

    def draw(self) -> None:
        if self.play:
            self.play.pane.draw()

    def open_file(self, path: Path) -> None:
        if self.play:
            self.play.open_file(path)
        else:
            self._host.dialogs.notify("Siege is still being prepared. Drop the file again in a moment.")

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        go_on()

    def close(self) -> None:
        if self.play:
            self.play.session.save()
