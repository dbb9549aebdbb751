"""What the commands that draw without a player share."""

import functools
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import typer

from engine.battle import warm_up
from game.cli.terminal import compile_first

ScenarioFile: TypeAlias = Annotated[str | None, typer.Argument(help="A scenario file or a ready map.")]
Left: TypeAlias = Annotated[str, typer.Option(help="The left panel's planner.", metavar="NAME")]
Right: TypeAlias = Annotated[str, typer.Option(help="The right panel's planner.", metavar="NAME")]
Headless: TypeAlias = Annotated[bool, typer.Option("--headless", help="Draw through EGL, with no screen.")]


def warm_with_explanations(planners: Sequence[str]) -> None:
    compile_first(*(functools.partial(warm_up, planner, explanations=True) for planner in planners))
