"""A tab that is not imported or built until it is first opened."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from assets_code import palette
from engine.kernels.errors import CompileError
from engine.kernels.preparation import Preparation, prepare
from game.render.camera import Box
from game.tab import Host, Tab
from game.ui import theme, widgets
from game.ui.shortcuts import Shortcut

_WAITING_FRAME_SECONDS = 1 / 20
"""While kernels compile, frames are drawn slowly so as to leave the processor to the compiler."""


class LazyTab:
    """Shows progress while the kernels of `packages` compile, and then forwards every call to the tab from `make`."""

    def __init__(self, host: Host, title: str, packages: Sequence[str], make: Callable[[], Tab]) -> None:
        self._host = host
        self.title = title
        self._packages = packages
        self._make = make
        self.kernels: Preparation | None = None
        self.inner: Tab | None = None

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
        """Show the compiler's progress or error, or the real tab once its kernels are ready."""
        self.kernels = self.kernels or prepare(*self._packages)
        try:
            ready = self.inner is not None or self.kernels.done
        except CompileError as error:
            self._heading(box, f"{self.title} could not start", str(error).strip().splitlines()[-1])
            return
        if ready:
            self.inner = self.inner or self._make()
            self.inner.interface(box)
        else:
            self._heading(
                box, f"Preparing {self.title}", "Its code is being compiled for this computer. It is done once."
            )
            progress = self.kernels.share
            widgets.progress(progress, f"{progress:.0%}", box.left + box.width / 2, box.top + box.height / 2)

    def _heading(self, box: Box, heading: str, note: str) -> None:
        middle = box.left + box.width / 2
        top = box.top + box.height / 2 - 80
        with theme.bold(28):
            widgets.centred(heading, middle, top, palette.ACCENT)
        widgets.centred(note, middle, top + 46, palette.TEXT)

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

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        if self.inner:
            self.inner.before_quitting(proceed)
        else:
            proceed()

    def close(self) -> None:
        if self.inner:
            self.inner.close()
