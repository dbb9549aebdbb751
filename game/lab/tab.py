"""The Lab's place in the window. The imports wait for the first visit."""

from game.late_tab import LateTab, Steps
from game.tab import Host, Tab


def lab_tab(host: Host) -> LateTab:
    def steps() -> Steps:
        from game.lab.warming import STEPS

        return STEPS

    def make() -> Tab:
        from game.lab.workbench import Workbench

        return Workbench(host)

    return LateTab(host, "Lab", steps, make)
