"""The Lab's place in the window. The imports wait for the first visit."""

from game.lazy_tab import LazyTab
from game.preparation import LAB
from game.tab import Host, Tab


def lab_tab(host: Host) -> LazyTab:
    def make() -> Tab:
        from game.lab.workbench import Workbench

        return Workbench(host)

    return LazyTab(host, "Lab", LAB, make)
