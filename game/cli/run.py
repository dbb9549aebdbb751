"""`breachline run`: play scenarios without a window."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.analysis.timing import Trace, play_timed
from engine.battle import Battle
from engine.planners.plain.errors import blamed_on
from engine.planners.registry import DEFAULT_PLANNER, kernel_packages, planner_name
from engine.scenario import Scenario
from game.cli.compiling import check_planners, compile_first
from game.cli.errors import BadInput
from game.cli.options import AsJson, MaxSeconds, Stacking, load_with_stacking
from game.cli.terminal import (
    battle_progress,
    console,
    escape_controls,
    new_table,
    planner_output_to_stderr,
    print_json,
    writing_atomically,
)


def run(
    files: Annotated[list[str], typer.Argument(help="Scenario files, or names of ready maps.", metavar="FILE...")],
    planner: Annotated[str, typer.Option(help="The planner that attacks.", metavar="NAME")] = DEFAULT_PLANNER,
    stacking: Stacking = None,
    max_seconds: MaxSeconds = 3600,
    as_json: AsJson = False,
    trace: Annotated[
        Path | None, typer.Option(help="Write each unit's positions and hits to DIR/<name>.npz.", metavar="DIR")
    ] = None,
) -> None:
    """Play scenarios without a window."""
    planner = planner_name(planner)
    scenarios = [load_with_stacking(file, stacking) for file in files]
    if trace:
        _prepare_folder(trace, files)
    compile_first(*kernel_packages(planner))
    check_planners(planner)
    table = new_table("map", "outcome", "seconds", "walls broken", "units lost", "worst tick", title=planner)
    for number, (file, scenario) in enumerate(zip(files, scenarios, strict=True), 1):
        name = Path(file).stem
        with battle_progress(f"{escape_controls(name)} ({number} of {len(files)})") as show, planner_output_to_stderr():
            row = _play(name, scenario, planner, max_seconds, trace, show)
        if as_json:
            print_json(row)
        cells = f"{row['seconds']:.2f}", row["walls_destroyed"], row["units_lost"], f"{row['tick_ms']['max']:.2f} ms"
        table.add_row(escape_controls(name), row["outcome"], *map(str, cells))
    if not as_json:
        console().print(table)


def _prepare_folder(folder: Path, files: list[str]) -> None:
    stems = Counter(stem for stem, _ in {(Path(file).stem, Path(file).resolve()) for file in files})
    if duplicates := [stem for stem, count in stems.items() if count > 1]:
        raise BadInput(f"two files are named {duplicates[0]!r}, so one trace would replace the other. Rename one.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot make the folder for traces: {error.strerror}") from None


def _play(
    name: str, scenario: Scenario, planner: str, max_seconds: float, folder: Path | None, show: Callable[[Battle], None]
) -> dict[str, Any]:
    """Play one scenario, write its trace if a folder is given, and return its row of results."""
    trace = Trace()

    def after_tick(battle: Battle) -> None:
        show(battle)
        if folder:
            trace.record(battle)

    with blamed_on(f"the planner {planner!r} failed on {name}", unless=MemoryError):
        battle = Battle(scenario, planner)
        tick_ms = play_timed(battle, max_seconds, after_tick)
    if folder:
        with writing_atomically(folder / f"{name}.npz") as temporary:
            trace.save(temporary, scenario.unit_count)
    result = dataclasses.asdict(battle.result()) | {"seconds": round(battle.seconds, 4)}
    heading = {"scenario": name, "planner": planner, "stacking": scenario.stacking}
    return heading | result | {"tick_ms": dataclasses.asdict(tick_ms)}
