"""Loads or compiles the planners' kernels on a thread, so that the window stays alive meanwhile."""

import threading
from collections.abc import Sequence

from engine.battle import warm_up
from engine.battle.match import PlannerFailed
from engine.kernels.watching import watch_compiling
from engine.planners.registry import planner_names


def _warm_rendering() -> None:
    from game.render import warming  # Here, so that the first frame does not wait for the import.

    warming.warm_up()


class Warming:
    def __init__(self, first: Sequence[str], others_too: bool = True) -> None:
        self._first = list(dict.fromkeys(first))
        self._queue = list(dict.fromkeys([*first, *(planner_names() if others_too else ())]))
        self._error: Exception | None = None
        self.ready: list[str] = []
        """The planners that can play and explain without a wait."""
        self.failures: dict[str, str] = {}
        """Why a planner cannot be used."""
        self.compiled = 0
        """How many functions have had to be compiled."""
        self.module = ""
        self.thread = threading.Thread(target=self._work, name="warming", daemon=True)
        self.thread.start()

    @property
    def first_ready(self) -> bool:
        if self._error:
            raise self._error
        return len(self.ready) >= len(self._first)

    def _note(self, module: str) -> None:
        self.compiled, self.module = self.compiled + 1, module

    def _work(self) -> None:
        with watch_compiling(self._note):
            try:
                _warm_rendering()
            except Exception as error:  # The window's thread raises it.
                self._error = error
            for planner in self._queue:
                try:
                    warm_up(planner, explanations=True)
                except Exception as error:  # Another package's planner can raise anything.
                    self.failures[planner] = str(PlannerFailed(planner, error))
                    if planner in self._first:
                        self._error = error
                else:
                    self.ready.append(planner)
