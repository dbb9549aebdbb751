"""The Lab's place in the window. The imports wait for the first visit."""

from game.late_tab import LateTab
from game.preparation import LAB
from game.tab import Host, Tab


def lab_tab(host: Host) -> LateTab:
    def make() -> Tab:
        from game.lab.workbench import Workbench

        return Workbench(host)

    return LateTab(host, "Lab", LAB, make)
