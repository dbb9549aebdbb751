"""`breachline profile`: time the real window, unattended."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from engine.planners.registry import kernel_packages, planner_name
from engine.scenario import editing, limits, load
from engine.scenario.generators import city
from game.cli.compiling import check_planners, compile_first
from game.cli.errors import BadInput
from game.cli.options import AsJson, Stacking
from game.cli.terminal import (
    console,
    escape_controls,
    new_table,
    planner_output_to_stderr,
    print_json,
    tracked,
    writing_atomically,
)
from game.cli.window_options import Headless, Left, Right, ScenarioFile
from game.display import has_display
from game.launch import FIRST_MAP, FIRST_PLANNERS, open_window
from game.needed_kernels import DEBUG_VIEW, RENDERING, SIEGE
from game.profiling.profiler import Profiler
from game.settings import MIN_WINDOW_SIZE, Settings

if TYPE_CHECKING:
    from game.sandbox.tab import Sandbox
    from game.window import GameWindow

_FRAME_SECONDS = 1 / 60
_LARGEST_SIDE = 8192
_WARM_UP_FRAMES = 3
"""These first frames load the art and the fonts. They are drawn with the clock stopped, and are not counted."""
_TITLES = {"frame_ms": "frame", "cpu_ms": "own work", "gpu_ms": "GPU"}


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*[x×]\s*(\d{1,6})\s*", text, re.IGNORECASE)
    width, height = map(int, match.groups()) if match else (0, 0)
    if not (MIN_WINDOW_SIZE[0] <= width <= _LARGEST_SIDE and MIN_WINDOW_SIZE[1] <= height <= _LARGEST_SIDE):
        span = f"{MIN_WINDOW_SIZE[0]}x{MIN_WINDOW_SIZE[1]} to {_LARGEST_SIDE}x{_LARGEST_SIDE}"
        raise BadInput(f"--size must be WIDTHxHEIGHT, from {span}, not {text!r}")
    return width, height


def profile(
    file: ScenarioFile = None,
    frames: Annotated[int, typer.Option(help="How many frames to draw.", min=1, max=1_000_000)] = 600,
    debug: Annotated[
        bool, typer.Option("--debug", help="Turn the debug view on; with --siege, every overlay.")
    ] = False,
    size: Annotated[str, typer.Option(help="The window's size.", metavar="WxH")] = "1400x800",
    screenshot: Annotated[Path | None, typer.Option(help="Save the last frame.", metavar="PNG")] = None,
    capture: Annotated[
        Path | None, typer.Option(help="Save every frame's times as STEM.csv and STEM.json.", metavar="STEM")
    ] = None,
    left: Left = FIRST_PLANNERS[0],
    right: Right = FIRST_PLANNERS[1],
    stacking: Stacking = None,
    units: Annotated[int | None, typer.Option(help="Generate a battle of this size.", min=1, max=limits.UNITS)] = None,
    siege: Annotated[bool, typer.Option("--siege", help="Time a wave of Siege after T adds 300 enemies.")] = False,
    level: Annotated[str, typer.Option(help="With --siege: easy, normal or hard.")] = "hard",
    headless: Headless = False,
    as_json: AsJson = False,
) -> None:
    """Time the window's frames, with vsync off."""
    if file is not None and units:
        raise BadInput("give a FILE or --units, not both")
    if siege and (file is not None or units):
        raise BadInput("--siege plays its own map; leave out the FILE and --units")
    if siege:
        from engine.siege.campaign import level_name  # Here, so that other commands do not wait for the import.

        level = level_name(level)
    planners = [planner_name(left), planner_name(right)]
    width, height = _parse_size(size)
    scenario = city(0, units) if units else load(FIRST_MAP if file is None else file)
    scenario = scenario if stacking is None else editing.set_stacking(scenario, stacking)
    if not headless and not has_display():
        raise BadInput("there is no display; add --headless to draw without one")
    compile_first(*RENDERING, *DEBUG_VIEW, *kernel_packages(*planners), *(SIEGE if siege else ()))
    check_planners(*planners)
    settings = Settings(width, height, vsync=False, debug=debug)
    window = open_window(scenario, settings, planners=planners, interactive=False, headless=headless)
    with planner_output_to_stderr():
        report = _measure_siege(window, frames, level, debug) if siege else _measure(window, frames)
    try:
        if screenshot:
            with writing_atomically(screenshot) as temporary:
                window.screenshot().save(temporary, "PNG")
        if capture:
            window.profiler.save(capture, window.renderer_name)
    except OSError as error:
        raise BadInput(f"{capture}: not saved: {error.strerror or error}") from None
    finally:
        window.close()
        if as_json:
            print_json(report)
        else:
            _print_table(report)


def _measure(window: "GameWindow", frames: int) -> dict[str, Any]:
    window.play_frames([0] * _WARM_UP_FRAMES)
    session = cast("Sandbox", window.shell.tab).session
    planners = {battle.planner_name for battle in session.battles}

    def count_units() -> int:
        # The window replaces a planner that fails, and the times would then be those of another one.
        replaced = planners - {battle.planner_name for battle in session.battles}
        if replaced:
            failed = replaced.pop()
            raise BadInput(f"the planner {failed!r} failed in the battle; `breachline run --planner {failed}` says how")
        return max(battle.world.troops.alive for battle in session.battles)

    return _time_frames(window, frames, count_units)


def _measure_siege(window: "GameWindow", frames: int, level: str, overlays: bool) -> dict[str, Any]:
    from game.siege.profile_scene import stage_horde

    session = stage_horde(window, level, overlays).session
    window.play_frames([0] * _WARM_UP_FRAMES)
    return _time_frames(window, frames, lambda: session.fight.enemies_alive)


def _time_frames(window: "GameWindow", frames: int, count_units: Callable[[], int]) -> dict[str, Any]:
    max_alive = 0

    def frame_seconds() -> Iterator[float]:
        nonlocal max_alive
        window.profiler = Profiler(frames)
        for _ in tracked(range(frames), frames, "Frames"):
            yield _FRAME_SECONDS
            max_alive = max(max_alive, count_units())

    window.play_frames(frame_seconds())
    drawn = len(window.profiler.frames)
    return {"renderer": window.renderer_name, "frames": drawn, "units": max_alive, **window.profiler.summary()}


def _print_table(report: dict[str, Any]) -> None:
    console().print(
        f"{report['frames']:,} frames of {report['units']:,} units a panel, on {escape_controls(report['renderer'])}"
    )
    table = new_table("ms", "mean", "p99", "worst")
    for key, title in _TITLES.items():
        if report[key]:
            table.add_row(title, *(f"{ms:.2f}" for ms in report[key].values()))
    console().print(table)
