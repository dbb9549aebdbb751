"""`breachline oracle`: checks the planners against the real simulation and against exhaustive searches."""

import dataclasses
import enum
from typing import Annotated, Any

import typer

from engine.analysis.forecast_accuracy import forecast_errors
from engine.analysis.optimum import gap_to_optimum
from engine.analysis.oracle import consult
from engine.planners.registry import kernel_packages
from engine.scenario import editing
from engine.scenario.generators import FAMILIES, generate
from game.cli.compiling import compile_first
from game.cli.generate import Seed
from game.cli.options import AsJson
from game.cli.terminal import console, new_table, print_json, tracked


class Check(enum.StrEnum):
    """The checks that the command can run."""

    SQUAD = "squad"
    OPTIMUM = "optimum"
    FORECAST = "forecast"


def oracle(
    check: Annotated[Check, typer.Argument(help="What to check.", case_sensitive=False)] = Check.SQUAD,
    maps: Annotated[
        int | None,
        typer.Option(help="How many random maps. Default: 200 for squad, else 10 a row.", min=1, max=1_000_000),
    ] = None,
    seed: Seed = 0,
    stacking: Annotated[bool, typer.Option(help="Whether attackers may share a cell.")] = True,
    as_json: AsJson = False,
) -> None:
    """Check squad's picks, army's gap to the optimum, or army's forecast."""
    seeds = range(seed, seed + (maps or (200 if check == Check.SQUAD else 10)))
    checks = {Check.SQUAD: _check_squad, Check.OPTIMUM: _check_optimum, Check.FORECAST: _check_forecast}
    data, report = checks[check](seeds, stacking)
    if as_json:
        print_json(data)
    else:
        console().print(report)


def _check_squad(seeds: range, stacking: bool) -> tuple[Any, Any]:
    compile_first("engine.analysis", *kernel_packages("squad"))
    verdict = consult(tracked(seeds, len(seeds), "Maps"), stacking)
    return dataclasses.asdict(verdict), (
        f"The pick was within 5% of the best candidate on {verdict.within_5_percent} of {verdict.maps} maps.\n"
        f"The worst pick took {verdict.worst_pick:.3f} times as long as the best.\n"
        f"The estimates were off by {verdict.mean_error:.2%} on average."
    )


def _check_optimum(seeds: range, stacking: bool) -> tuple[Any, Any]:
    compile_first(*kernel_packages("army"))
    gaps = [gap_to_optimum(tracked(seeds, len(seeds), f"Maps for {units}"), units, stacking) for units in (1, 2, 3)]
    headings = "maps", "as quick", "mean gap", "worst gap", "its seed"
    table = new_table("units", *headings, title="Army against an exhaustive search")
    for gap in gaps:
        table.add_row(
            *map(str, (gap.units, gap.maps, gap.matched, f"{gap.mean:+.2%}", f"{gap.worst:+.2%}", gap.worst_seed))
        )
    return [dataclasses.asdict(gap) for gap in gaps], table


def _check_forecast(seeds: range, stacking: bool) -> tuple[Any, Any]:
    compile_first(*kernel_packages("army"))
    headings = "maps", "mean", "worst", "on"
    table = new_table("family", *headings, title="The error of army's forecast")
    data = {}
    for family in FAMILIES:
        scenarios = (editing.set_stacking(generate(family, seed), stacking) for seed in seeds)
        errors = forecast_errors(tracked(scenarios, len(seeds), family))
        cells = (f"{error:.2%}" for error in (errors.mean, errors.worst))
        table.add_row(family, str(errors.maps), *cells, errors.worst_map)
        data[family] = dataclasses.asdict(errors)
    return data, table
