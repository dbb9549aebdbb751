"""A dialog that does long work a slice in each frame, shows how far it has got, and can be cancelled."""

import time
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from imgui_bundle import imgui

from engine.kernels.preparation import prepare
from game.ui import widgets
from game.ui.dialogs import Dialogs

_Value = TypeVar("_Value")
_WORK_SECONDS_PER_FRAME = 0.04


def show_progress(
    dialogs: Dialogs,
    title: str,
    caption: str,
    steps: Generator[float, None, _Value],
    on_done: Callable[[_Value], object],
    kernel_packages: Sequence[str] = (),
) -> None:
    """Run `steps`, which yields the share that is done, and pass what it returns to `on_done`."""
    kernels = prepare(*kernel_packages)
    progress = 0.0

    def body() -> bool:
        nonlocal progress
        deadline = time.perf_counter() + _WORK_SECONDS_PER_FRAME
        is_ready = kernels.done
        try:
            while is_ready and time.perf_counter() < deadline:
                progress = next(steps)
        except StopIteration as stop:
            on_done(stop.value)
            return True
        widgets.paragraph(widgets.literal(caption) if is_ready else "Compiling for this computer…")
        imgui.progress_bar(progress if is_ready else kernels.share, (-1, 14), "")
        return widgets.button("Cancel", width=110)

    dialogs.open(title, body)
