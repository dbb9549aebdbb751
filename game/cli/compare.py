"""`breachline compare`: a table of planners by maps."""

from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from engine.analysis.compare import play_all
from engine.battle import Result
from engine.planners.registry import planner_name, planner_names
from engine.scenario import ready_maps
from game.cli.options import MaxSeconds, Stacking, load_with
from game.cli.terminal import console, new_table, plain, tracked, warm_planners


def compare(
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Scenario files or ready maps. Default: the ready maps.", metavar="[FILE]..."),
    ] = None,
    planner: Annotated[
        list[str] | None, typer.Option(help="Repeat for each planner. Default: all.", metavar="NAME")
    ] = None,
    stacking: Stacking = None,
    max_seconds: MaxSeconds = 3600,
) -> None:
    """Print a table of planners by maps."""
    planners = list(dict.fromkeys(map(planner_name, planner or planner_names())))
    maps = [(Path(file).stem, load_with(file, stacking)) for file in files or ready_maps()]
    maps = [(name, scenario) for name, scenario in maps if files or scenario.deployments]
    warm_planners(planners)
    table = new_table("map", *planners, title="Seconds to win (walls broken)")
    results = tracked(play_all([scenario for _, scenario in maps], planners, max_seconds), len(maps), "Maps")
    for (name, _), row in zip(maps, results, strict=True):
        best = min((result.ticks for result in row.values() if result.outcome == "won"), default=None)
        table.add_row(plain(name), *(_cell(result, best) for result in row.values()))
    console().print(table)


def _cell(result: Result, best_ticks: int | None) -> Text:
    if result.outcome != "won":
        return Text(result.outcome, "red")
    return Text(f"{result.seconds:.2f} ({result.walls_destroyed})", "bold green" if result.ticks == best_ticks else "")
