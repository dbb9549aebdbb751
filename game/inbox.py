"""Carries an opened code to the tab that shows it, which may not be the open one, and may still be loading."""

from typing import TypeVar

from engine.sharing.model import Shared, SharedLevel, SharedMap

_Kind = TypeVar("_Kind", SharedMap, SharedLevel)
_TAB_TITLES = {SharedMap: "Sandbox", SharedLevel: "Challenges"}


class Inbox:
    """Holds at most one base or result. The shell opens the tab that it is for, and that tab takes it."""

    def __init__(self) -> None:
        self._waiting: Shared | None = None
        self.tab_to_open = ""
        """That tab's title, until the shell has opened it."""

    def deliver(self, shared: Shared) -> None:
        self._waiting = shared
        self.tab_to_open = _TAB_TITLES[type(shared)]

    def take(self, kind: type[_Kind]) -> _Kind | None:
        waiting = self._waiting
        if not isinstance(waiting, kind):
            return None
        self._waiting = None
        return waiting
