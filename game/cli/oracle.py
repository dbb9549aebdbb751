"""`breachline oracle`: test squad's forecasts against the real simulation."""

import dataclasses
from typing import Annotated

import typer

from engine.analysis.oracle import consult
from game.cli.options import AsJson
from game.cli.terminal import compile_first, console, print_json, tracked


def oracle(
    maps: Annotated[int, typer.Option(help="How many random maps.", min=1, max=1_000_000)] = 200,
    seed: Annotated[int, typer.Option(help="The first map's seed; the others follow it.")] = 0,
    stacking: Annotated[bool, typer.Option(help="Whether attackers may share a cell.")] = True,
    as_json: AsJson = False,
) -> None:
    """Force each of squad's candidates through the real simulation, and compare with its estimates."""
    compile_first(lambda: consult([seed], stacking))
    verdict = consult(tracked(range(seed, seed + maps), maps, "Maps"), stacking)
    if as_json:
        print_json(dataclasses.asdict(verdict))
    else:
        console().print(
            f"The pick was within 5% of the best candidate on {verdict.within_5_percent} of {verdict.maps} maps.\n"
            f"The worst pick took {verdict.worst_pick:.3f} times as long as the best.\n"
            f"The estimates were off by {verdict.mean_error:.2%} on average."
        )
