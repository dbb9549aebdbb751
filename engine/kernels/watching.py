"""Seeing compilation happen, so that a program can show progress on its first start."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith(("engine.", "game.")):
            self._report(module)

    def on_end(self, _ended: Any) -> None:
        pass


@contextlib.contextmanager
def watch_compiling(report: Callable[[str], None]) -> Iterator[None]:
    """Call `report` with the module's name whenever one of our functions is compiled, and not found in the cache."""
    with event.install_listener("numba:compile", _Listener(report)):
        yield
