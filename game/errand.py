"""Work on a thread, so that the window stays alive meanwhile."""

import contextlib
import threading
from collections.abc import Callable


class _StoppedError(Exception):
    pass


class Errand:
    """Runs `work(report)`. The work reports each step as it starts it, and can be stopped only then."""

    def __init__(self, work: Callable[[Callable[[str], None]], None]) -> None:
        self.steps: list[str] = []
        self.error: Exception | None = None
        self._stopping = False
        # Not a daemon: a kernel would crash if the interpreter were taken down round it.
        self.thread = threading.Thread(target=self._run, args=(work,), name="errand")
        self.thread.start()

    @property
    def running(self) -> bool:
        return self.thread.is_alive()

    def stop(self) -> None:
        self._stopping = True

    def _report(self, step: str) -> None:
        if self._stopping or not threading.main_thread().is_alive():
            raise _StoppedError
        self.steps.append(step)

    def _run(self, work: Callable[[Callable[[str], None]], None]) -> None:
        try:
            with contextlib.suppress(_StoppedError):
                work(self._report)
        except Exception as error:
            self.error = error
