"""Defers Ctrl-C, a closed terminal and a request to terminate until the current frame has finished."""

import contextlib
import signal
import threading
from collections.abc import Iterator

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextlib.contextmanager
def deferring_interrupts() -> Iterator[list[int]]:
    """Yield a list that collects the signals which arrive. A second Ctrl-C raises at once, in case a frame is stuck."""
    received: list[int] = []

    def record(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) > 1 and number == signal.SIGINT:
            raise KeyboardInterrupt

    # Only the main thread may set handlers. A signal that is being ignored, as under nohup, stays ignored.
    on_main_thread = threading.current_thread() is threading.main_thread()
    handled = [number for number in _SIGNALS if on_main_thread and signal.getsignal(number) != signal.SIG_IGN]
    old_handlers = {number: signal.signal(number, record) for number in handled}
    try:
        yield received
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
