"""Creates the Lab's tab. The tools are not imported until it is first opened."""

from game.lazy_tab import LazyTab
from game.needed_kernels import LAB
from game.tab import Host, Tab


def lab_tab(host: Host) -> LazyTab:
    def make() -> Tab:
        from game.lab.workbench import Workbench

        return Workbench(host)

    return LazyTab(host, "Lab", LAB, make)
