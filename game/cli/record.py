"""`breachline record`: saves a battle as an animated GIF."""

import os
from pathlib import Path
from typing import Annotated

import typer

from engine.planners.registry import kernel_packages, planner_name
from game.cli.compiling import check_planners, compile_first
from game.cli.errors import BadInput
from game.cli.options import MaxSeconds, Stacking, load_with_stacking
from game.cli.terminal import print_note, progress_bar, reporting_save_errors
from game.cli.window_options import Headless, Left, Right, ScenarioFile
from game.display import has_display, starting_opengl
from game.launch import FIRST_MAP, FIRST_PLANNERS
from game.needed_kernels import RENDERING


def record(
    file: ScenarioFile = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: the map's name with .gif.", metavar="GIF")
    ] = None,
    left: Left = FIRST_PLANNERS[0],
    right: Right = FIRST_PLANNERS[1],
    stacking: Stacking = None,
    width: Annotated[int, typer.Option(help="In pixels.", min=480, max=2400)] = 1000,
    speed: Annotated[float, typer.Option(help="Seconds of battle to one of the GIF.", min=0.5, max=100)] = 2.0,
    max_seconds: MaxSeconds = 120,
    headless: Headless = False,
) -> None:
    """Save a battle between two planners as an animated GIF."""
    source = FIRST_MAP if file is None else file
    planners = [planner_name(left), planner_name(right)]
    scenario = load_with_stacking(source, stacking)
    path = output or Path(f"{Path(source).stem}.gif")
    if path.suffix.lower() != ".gif":
        raise BadInput(f"{path}: the output's name must end in .gif")
    if not os.path.isdir(path.parent):  # noqa: PTH112 (never raises)
        raise BadInput(f"{path}: there is no folder {path.parent}")
    if not (scenario.deployments and scenario.buildings):
        raise BadInput(f"{source}: a battle needs a unit and a building")
    compile_first(*RENDERING, *kernel_packages(*planners))
    check_planners(*planners)
    with starting_opengl(headless or not has_display()):
        import arcade

        from game.render.render_context import RenderContext
        from game.sandbox.recording import Recording

        window = arcade.Window(64, 64, visible=False, antialiasing=False)
    try:
        recording = Recording(RenderContext(window.ctx), scenario, planners, width, speed, max_seconds)
        with reporting_save_errors(path), progress_bar("Recording") as show:
            for progress in recording.write(path):
                show(progress)
    finally:
        window.close()
    print_note(f"Saved {path} ({path.stat().st_size / 1e6:.2f} MB)")
