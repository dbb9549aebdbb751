"""Ctrl-C, a closed terminal and a request to end, put off until the frame is whole."""

import contextlib
import signal
import threading
from collections.abc import Iterator

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextlib.contextmanager
def noting_interrupts() -> Iterator[list[int]]:
    """Gives a list of the signals that have come. A second Ctrl-C interrupts at once, in case a frame is stuck."""
    noted: list[int] = []

    def note(number: int, _frame: object) -> None:
        noted.append(number)
        if len(noted) > 1 and number == signal.SIGINT:
            raise KeyboardInterrupt

    allowed = threading.current_thread() is threading.main_thread()
    heeded = [number for number in _SIGNALS if allowed and signal.getsignal(number) != signal.SIG_IGN]  # as by nohup
    before = {number: signal.signal(number, note) for number in heeded}
    try:
        yield noted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
