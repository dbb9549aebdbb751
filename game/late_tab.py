"""A tab of which nothing is imported, built or compiled until it is first opened."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from imgui_bundle import imgui

from assets_code import palette
from game.errand import Errand
from game.render.camera import Box
from game.tab import Host, Tab
from game.ui import theme, widgets
from game.ui.shortcuts import Shortcut

Steps: TypeAlias = Mapping[str, Callable[[], object]]
"""By the name that the player sees. Together they run each of a tab's kernels once."""

_WAITING_FRAME_SECONDS = 1 / 20
"""While kernels compile, frames would only take the interpreter from them."""


class LateTab:
    """Shows progress while the steps run on a thread, and then passes everything on to the tab that `make` gives."""

    def __init__(self, host: Host, title: str, steps: Callable[[], Steps], make: Callable[[], Tab]) -> None:
        self._host, self.title, self._steps, self._make = host, title, steps, make
        self.warming: Errand | None = None
        self.inner: Tab | None = None

    def _warm(self, report: Callable[[str], None]) -> None:
        for name, step in self._steps().items():
            report(name)
            step()

    @property
    def shortcuts(self) -> Sequence[Shortcut]:
        return self.inner.shortcuts if self.inner else ()

    @property
    def caption(self) -> str:
        return self.inner.caption if self.inner else self.title

    @property
    def moving_area(self) -> Box | None:
        return self.inner.moving_area if self.inner else None

    def top_bar(self, width: float) -> None:
        if self.inner:
            self.inner.top_bar(width)

    def interface(self, box: Box) -> None:
        self.warming = self.warming or Errand(self._warm)
        if self.warming.running or self.warming.error:
            self._progress(box, self.warming)
            return
        self.inner = self.inner or self._make()
        self.inner.interface(box)

    def _progress(self, box: Box, warming: Errand) -> None:
        middle, top, started = box.left + box.width / 2, box.top + box.height / 2 - 80, len(warming.steps)
        with theme.bold(28):
            heading = f"{self.title} could not start" if warming.error else f"Preparing {self.title}"
            widgets.centred(heading, middle, top, palette.ACCENT)
        if warming.error:
            widgets.pill(repr(warming.error), middle, top + 130, box.width)
            return
        widgets.centred("The first visit compiles its code for this computer.", middle, top + 46, palette.TEXT)
        if started:
            steps, dots = len(self._steps()), "·" * (1 + int(imgui.get_time() * 2) % 3)
            words = f"{warming.steps[started - 1]} ({started} of {steps}) {dots}"
            widgets.progress(started / (steps + 1), words, middle, top + 80)

    def advance(self, seconds: float) -> float:
        if self.inner:
            return self.inner.advance(seconds)
        time.sleep(_WAITING_FRAME_SECONDS)
        return 0.0

    def fill(self, seconds: float) -> None:
        if self.inner:
            self.inner.fill(seconds)

    def draw(self) -> None:
        if self.inner:
            self.inner.draw()

    def open_file(self, path: Path) -> None:
        if self.inner:
            self.inner.open_file(path)
        else:
            self._host.dialogs.notify(f"{self.title} is still being prepared. Drop the file again in a moment.")

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        self.inner.before_quitting(go_on) if self.inner else go_on()

    def close(self) -> None:
        if self.inner:
            self.inner.close()
