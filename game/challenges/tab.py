"""Adds Challenges to the window. Its modules are imported only when the tab is first opened."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from game.lazy_tab import LazyTab
from game.needed_kernels import CHALLENGES
from game.tab import Host, Tab

if TYPE_CHECKING:
    from engine.challenges.model import Level

TITLE = "Challenges"


def challenges_tab(host: Host, show_sandbox: Callable[[], None], level: "Level | None" = None) -> LazyTab:
    """The tab begins with `level` open, if one is given."""

    def make() -> Tab:
        from game.challenges.screens import ChallengesTab

        tab = ChallengesTab(host, show_sandbox)
        if level:
            tab.open_level(level)
        return tab

    return LazyTab(host, TITLE, CHALLENGES, make)
