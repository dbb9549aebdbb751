"""Siege's place in the window. The imports wait for the first visit."""

from game.late_tab import LateTab
from game.preparation import SIEGE
from game.tab import Host, Tab


def siege_tab(host: Host) -> LateTab:
    def make() -> Tab:
        from game.siege.play import Play

        return Play(host)

    return LateTab(host, "Siege", SIEGE, make)
