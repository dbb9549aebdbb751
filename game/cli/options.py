"""Options that several commands share."""

import math
from typing import Annotated, TypeAlias

import typer

from engine.scenario import Scenario, editing, load


def _positive(seconds: float) -> float:
    if not 0 < seconds < math.inf:
        raise typer.BadParameter("give a number of seconds above 0")
    return seconds


Stacking: TypeAlias = Annotated[
    bool | None,
    typer.Option("--stacking/--no-stacking", help="Whether attackers may share a cell. Default: as the map says."),
]
MaxSeconds: TypeAlias = Annotated[
    float, typer.Option(help="Stop a battle after this many simulated seconds.", callback=_positive)
]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def load_with_stacking(name: str, stacking: bool | None) -> Scenario:
    """Load a file or a ready map, and apply the command line's choice of stacking, if any."""
    scenario = load(name)
    return scenario if stacking is None else editing.set_stacking(scenario, stacking)
