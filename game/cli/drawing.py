"""What the commands that draw without a player share."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

import typer

from game.cli.terminal import warm_planners

ScenarioFile: TypeAlias = Annotated[str | None, typer.Argument(help="A scenario file or a ready map.")]
Left: TypeAlias = Annotated[str, typer.Option(help="The left panel's planner.", metavar="NAME")]
Right: TypeAlias = Annotated[str, typer.Option(help="The right panel's planner.", metavar="NAME")]
Headless: TypeAlias = Annotated[bool, typer.Option("--headless", help="Draw through EGL, with no screen.")]


def warm_with_explanations(planners: Sequence[str]) -> None:
    warm_planners(planners, explanations=True)
