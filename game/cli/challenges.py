"""`breachline challenges`: play levels with their stored solutions, and with no input."""

import math
from typing import TYPE_CHECKING, Annotated

import typer

from engine.scenario.ticks import TICKS_PER_SECOND
from game.cli.compiling import compile_first
from game.cli.options import AsJson
from game.cli.terminal import console, escape_controls, new_table, print_json, tracked

if TYPE_CHECKING:
    from engine.challenges.replay import Result


def challenges(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="Level files, names of built-in levels, or daily-YYYY-MM-DD. Default: all the built-in levels.",
            metavar="FILE...",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play each level of Challenges with its stored solution, and with no input."""
    # Here, so that other commands do not wait for these imports.
    from engine.challenges.catalogue import LEVEL_IDS, built_in, load_level
    from engine.challenges.model import Attempt
    from engine.challenges.replay import KERNEL_PACKAGES, replay
    from engine.challenges.scoring import goals_of

    compile_first(*KERNEL_PACKAGES)
    levels = [load_level(file) for file in files] if files else [built_in(level_id) for level_id in LEVEL_IDS]
    table = new_table("level", "kind", "stars at (s)", "solution", "idle", title="Stars earned")
    for level in levels if as_json else tracked(levels, len(levels), "Playing"):
        goals = goals_of(level)
        solved = None if level.solution is None else replay(level, level.solution, goals)
        idle = replay(level, Attempt(), goals)
        if as_json:
            stars = {"stars_by_solution": solved.stars if solved else 0, "stars_when_idle": idle.stars}
            print_json({"level": level.id, "kind": level.kind, **stars})
        times = " ".join("win" if goal == math.inf else f"{goal / TICKS_PER_SECOND:.1f}" for goal in goals.ticks)
        table.add_row(escape_controls(level.id), level.kind, times, _summary(solved), _summary(idle))
    if not as_json:
        console().print(table)


def _summary(result: "Result | None") -> str:
    if result is None:
        return "none stored"
    ending = f"{result.seconds:.1f} s" if result.outcome == "won" else result.outcome
    return f"{result.stars} ({ending})"
