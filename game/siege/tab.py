"""Adds Siege to the window. Its modules are imported only when the tab is first opened."""

from game.lazy_tab import LazyTab
from game.needed_kernels import SIEGE
from game.tab import Host, Tab


def siege_tab(host: Host) -> LazyTab:
    def make() -> Tab:
        from game.siege.play import SiegeTab

        return SiegeTab(host)

    return LazyTab(host, "Siege", SIEGE, make)
