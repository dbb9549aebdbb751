"""Siege's place in the window. The imports wait for the first visit."""

from game.lazy_tab import LazyTab
from game.preparation import SIEGE
from game.tab import Host, Tab


def siege_tab(host: Host) -> LazyTab:
    def make() -> Tab:
        from game.siege.play import Play

        return Play(host)

    return LazyTab(host, "Siege", SIEGE, make)
