"""Gets kernels and planners ready before a command starts its work or its timing."""

from engine.battle import Battle
from engine.kernels.preparation import prepare
from engine.planners.plain.errors import blamed_on
from engine.planners.registry import UnknownPlanner, is_built_in
from engine.scenario import editing
from game.cli.terminal import planner_output_to_stderr, print_note, progress_bar

_TRIAL_SECONDS = 0.2


def compile_first(*packages: str) -> None:
    """Load the kernels of these packages. Any that must be compiled share one progress bar."""
    preparation = prepare(*packages)
    if preparation.done:
        return
    print_note(f"Compiling the engine for this machine, {_how_often()}.")
    with progress_bar("Compiling") as show:
        preparation.wait(show)


def _how_often() -> str:
    from engine.kernels.jit.cache import why_unwritable  # A wheel has no such module, and never compiles.

    if cause := why_unwritable():
        return f"at every start, since {cause}. Set BREACHLINE_CACHE_DIR to a folder that can"
    return "once"


def check_planners(*planners: str) -> None:
    """Try other packages' planners on a tiny battle. One that fails raises `PlannerError` or `UnknownPlanner`."""
    scenario = editing.place_building(editing.blank(8, 3), "depot", 6, 1)
    scenario = editing.deploy(scenario, "balanced", 0, 1, count=2)
    for planner in planners:
        if not is_built_in(planner):
            with planner_output_to_stderr(), blamed_on(f"the planner {planner!r} cannot start", unless=UnknownPlanner):
                Battle(scenario, planner).run(_TRIAL_SECONDS)
