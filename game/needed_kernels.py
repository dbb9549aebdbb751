"""Which kernels each part of the window needs. In a clone's first run they compile in this order, while it plays."""

from collections.abc import Sequence

from engine.kernels.preparation import Preparation, prepare
from engine.planners.registry import kernel_packages, planner_names

RENDERING = ("game.render",)
DEBUG_VIEW = ("engine.planners.explain", "engine.planners.play_ahead")
LAB = ("engine.grid", "engine.nav", "engine.crowd")
CHALLENGES = (*RENDERING, *kernel_packages("classic", "squad", "army"), "engine.challenges")
SIEGE_RULES = (*LAB, "engine.siege", "engine.raid", *kernel_packages("classic", "squad", "army"))
SIEGE = (*SIEGE_RULES, *RENDERING, "game.siege")


class SandboxKernels:
    """The sandbox asks this what is ready, and offers the player nothing that would have to wait for the compiler."""

    def __init__(self, first_planners: Sequence[str], everything: bool) -> None:
        """Without `everything`, only the first screen and its debug view are prepared."""
        self.first_screen = prepare(*RENDERING, *kernel_packages(*first_planners))
        self.debug_view = prepare(*DEBUG_VIEW, urgent=False)
        self.planners: dict[str, Preparation] = {
            name: prepare(*kernel_packages(name), urgent=False)
            for name in (planner_names() if everything else first_planners)
        }
        if everything:
            prepare(*CHALLENGES, urgent=False)
            prepare(*LAB, urgent=False)
            prepare(*SIEGE, urgent=False)
