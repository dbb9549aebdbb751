"""Siege's place in the window. The imports wait for the first visit."""

from game.late_tab import LateTab, Steps
from game.tab import Host, Tab


def siege_tab(host: Host) -> LateTab:
    def steps() -> Steps:
        from game.siege.warming import STEPS

        return STEPS

    def make() -> Tab:
        from game.siege.play import Play

        return Play(host)

    return LateTab(host, "Siege", steps, make)
