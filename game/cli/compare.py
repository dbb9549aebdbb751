"""`breachline compare`: plays planners on maps, and reports the results as tables, CSV, JSON and a chart."""

import contextlib
import dataclasses
import os
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from engine.analysis.chart import draw_chart
from engine.analysis.compare import Entry, play_all, processes_for
from engine.analysis.reports import as_csv, as_data
from engine.analysis.standings import Row, rows_of
from engine.planners.plain import PlannerError
from engine.planners.registry import UnknownPlanner, kernel_packages, planner_name, planner_names
from engine.scenario import editing, load, ready_maps
from game.cli.compare_tables import print_tables
from game.cli.compiling import check_planners, compile_first
from game.cli.errors import BadInput
from game.cli.generate import CityUnits, Seed, generate_entries
from game.cli.options import AsJson, MaxSeconds, Stacking
from game.cli.terminal import planner_output_to_stderr, print_json, print_note, tracked, writing_atomically

_MAX_UNITS_BY_DEFAULT = 1_000


def compare(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            help="Scenario files, folders or ready maps. Default: the small ready maps.", metavar="[MAP]..."
        ),
    ] = None,
    generate: Annotated[
        list[str] | None, typer.Option(help="Add generated maps of a family, or `all`. Repeatable.", metavar="FAMILY")
    ] = None,
    maps: Annotated[int | None, typer.Option(help="How many of each family. Default: 10.", min=1, max=10_000)] = None,
    seed: Seed = 0,
    units: CityUnits = None,
    planner: Annotated[
        list[str] | None, typer.Option(help="Repeat for each planner. Default: all.", metavar="NAME")
    ] = None,
    stacking: Stacking = None,
    max_seconds: MaxSeconds = 3600,
    jobs: Annotated[int | None, typer.Option(help="How many processes. Default: one a core.", min=1)] = None,
    as_json: AsJson = False,
    csv: Annotated[Path | None, typer.Option(help="Write a line for each battle.", metavar="FILE.csv")] = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the standings.", metavar="FILE.png")] = None,
) -> None:
    """Play planners against maps, and sum up who is quickest."""
    if not generate and (maps or seed or units):
        raise BadInput("--maps, --seed and --units are for generated maps. Add --generate FAMILY.")
    _check_output(csv, ".csv")
    _check_output(chart, ".png")
    chosen = list(dict.fromkeys(map(planner_name, planner or [])))
    entries = _load_entries(files or []) + list(generate_entries(generate or [], seed, maps or 10, units))
    if not entries:
        entries = _small_ready_maps()
    if stacking is not None:
        entries = [
            dataclasses.replace(entry, scenario=editing.set_stacking(entry.scenario, stacking)) for entry in entries
        ]
    compile_first(*kernel_packages(*(chosen or planner_names())))
    with planner_output_to_stderr():
        planners = [name for name in chosen or planner_names() if _can_start(name, required=bool(chosen))]
        with contextlib.closing(play_all(entries, planners, max_seconds, jobs or processes_for(entries))) as played:
            rows = rows_of(entries, planners, tracked(played, len(entries) * len(planners), "Battles"), max_seconds)
    try:
        if as_json:
            print_json(as_data(rows))
        else:
            print_tables(rows)
    finally:  # The files are written even if printing fails on a closed pipe.
        _write_files(rows, csv, chart)


def _can_start(planner: str, required: bool) -> bool:
    """Return whether a planner can start. A broken one is an error if it is `required`, and is otherwise left out."""
    try:
        check_planners(planner)
    except (UnknownPlanner, PlannerError) as error:
        if required:
            raise
        print_note(f"Left out: {error}")
        return False
    return True


def _small_ready_maps() -> list[Entry]:
    entries = [Entry(name, "ready maps", load(name)) for name in ready_maps()]
    return [entry for entry in entries if 0 < entry.scenario.unit_count <= _MAX_UNITS_BY_DEFAULT]


def _load_entries(sources: list[str]) -> list[Entry]:
    """Load each file once. It is named by its stem, or by its path if two files share a stem."""
    found: dict[str, tuple[str, str]] = {}
    for source in sources:
        is_folder = os.path.isdir(source) and source.lower() not in ready_maps()  # noqa: PTH112 (never raises)
        for file in _files_in(Path(source)) if is_folder else [source]:
            found.setdefault(os.path.realpath(file), (file, Path(file).resolve().parent.name if is_folder else "maps"))
    stems = Counter(Path(file).stem for file, _ in found.values())
    return [
        Entry(Path(file).stem if stems[Path(file).stem] == 1 else file, group, load(file))
        for file, group in found.values()
    ]


def _files_in(folder: Path) -> list[str]:
    """Return the scenario files at any depth in a folder, except hidden ones and those in hidden folders."""
    files = [
        str(file)
        for file in sorted(folder.rglob("*.[tT][oO][mM][lL]"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise BadInput(f"{folder}: the folder holds no .toml files")
    return files


def _check_output(path: Path | None, suffix: str) -> None:
    """Check an output path before the battles, so that a typing mistake neither wastes them nor overwrites a map."""
    if path and path.suffix.lower() != suffix:
        raise BadInput(f"{path}: give a name that ends in {suffix}")
    if path and not os.access(path.parent, os.W_OK):
        raise BadInput(f"{path}: its folder does not exist or is read-only")


def _write_files(rows: list[Row], csv: Path | None, chart: Path | None) -> None:
    if csv:
        with writing_atomically(csv) as temporary:
            temporary.write_bytes(as_csv(rows).encode("utf-8-sig", "backslashreplace"))
        print_note(f"Wrote {csv}")
    if chart:
        with writing_atomically(chart) as temporary:
            draw_chart(rows).save(temporary, "PNG", optimize=True)
        print_note(f"Wrote {chart}")
