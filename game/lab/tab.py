"""The Lab's tab. Nothing else of the Lab is imported, built or compiled until it is first opened."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from game.lab.errand import Errand
from game.lab.progress import WAITING_FRAME_SECONDS, show_progress
from game.lab.warming import STEPS, warm_up
from game.render.camera import Box
from game.tab import Host
from game.ui.shortcuts import Shortcut

if TYPE_CHECKING:
    from game.lab.workbench import Workbench


class Lab:
    title = "Lab"

    def __init__(self, host: Host) -> None:
        self._host = host
        self.warming: Errand | None = None
        self.bench: Workbench | None = None
        self.shortcuts: Sequence[Shortcut] = ()

    @property
    def caption(self) -> str:
        return f"Lab: {self.bench.tool.title}" if self.bench else "Lab"

    def top_bar(self, width: float) -> None:
        if self.bench:
            self.bench.brushes(width)

    @property
    def moving_area(self) -> Box | None:
        return None

    def interface(self, box: Box) -> None:
        self.warming = self.warming or Errand(warm_up)
        if not (self.bench or self.warming.running or self.warming.error):
            from game.lab.workbench import Workbench

            self.bench = Workbench(self._host.stage)
            self.shortcuts = self.bench.shortcuts()
        if self.bench:
            self.bench.interface(box)
        else:
            show_progress(box, self.warming, "the Lab", len(STEPS))

    def advance(self, seconds: float) -> float:
        if self.bench:
            return self.bench.advance(seconds)
        time.sleep(WAITING_FRAME_SECONDS)
        return 0.0

    def fill(self, seconds: float) -> None:
        if self.bench:
            self.bench.fill()

    def draw(self) -> None:
        if self.bench:
            self.bench.draw()

    def open_file(self, path: Path) -> None:
        self._host.dialogs.notify("The Lab has its own maps. Drop the file on the Sandbox tab to open it.")

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        go_on()

    def close(self) -> None:
        """The Lab keeps nothing, and its errands end with the main thread."""
