"""The Lab's tab. Nothing else of the Lab is imported, built or compiled until it is first opened."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from assets_code import palette
from game.lab.errand import Errand
from game.lab.warming import STEPS, warm_up
from game.render.camera import Box
from game.tab import Host
from game.ui import theme, widgets
from game.ui.shortcuts import Shortcut

if TYPE_CHECKING:
    from game.lab.workbench import Workbench

_WAITING_FRAME_SECONDS = 1 / 20
"""While kernels compile, frames would only take the interpreter from them."""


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
            _progress(box, self.warming)

    def advance(self, seconds: float) -> float:
        if self.bench:
            return self.bench.advance(seconds)
        time.sleep(_WAITING_FRAME_SECONDS)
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


def _progress(box: Box, warming: Errand) -> None:
    middle, top, started = box.left + box.width / 2, box.top + box.height / 2 - 80, len(warming.steps)
    with theme.bold(28):
        widgets.centred(
            "The Lab could not start" if warming.error else "Preparing the Lab", middle, top, palette.ACCENT
        )
    if warming.error:
        widgets.pill(repr(warming.error), middle, top + 130, box.width)
        return
    widgets.centred("The first visit compiles the searches for this computer.", middle, top + 46, palette.TEXT)
    imgui.set_cursor_screen_pos((middle - 200, top + 80))
    imgui.push_style_color(imgui.Col_.frame_bg, theme.vector(palette.PANEL_LIGHT))
    imgui.progress_bar(started / (len(STEPS) + 1), (400, 12), "")
    imgui.pop_style_color()
    step = f"{warming.steps[started - 1]} ({started} of {len(STEPS)})" if started else ""
    widgets.centred(step + " " + "·" * (1 + int(imgui.get_time() * 2) % 3), middle, top + 102, palette.TEXT_DIM)
