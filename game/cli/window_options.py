"""The options that `profile` and `record` share."""

from typing import Annotated, TypeAlias

import typer

ScenarioFile: TypeAlias = Annotated[str | None, typer.Argument(help="A scenario file or a ready map.")]
Left: TypeAlias = Annotated[str, typer.Option(help="The left panel's planner.", metavar="NAME")]
Right: TypeAlias = Annotated[str, typer.Option(help="The right panel's planner.", metavar="NAME")]
Headless: TypeAlias = Annotated[bool, typer.Option("--headless", help="Draw through EGL, with no screen.")]
