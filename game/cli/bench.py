"""`breachline bench`: times flow fields and paths against installed libraries, then planning, raids and crowds."""

from typing import Annotated, Any

import typer

from engine.analysis import benchmarks, crowd_benchmarks, path_benchmarks, raid_benchmarks
from engine.planners.registry import kernel_packages
from game.cli.compiling import compile_first
from game.cli.options import AsJson
from game.cli.terminal import console, new_table, print_json, print_note, tracked

_SEEDS = 5
_QUICK_RAID_SECONDS = 1


def bench(
    as_json: AsJson = False,
    quick: Annotated[bool, typer.Option("--quick", help="Only the smallest map of each table.")] = False,
) -> None:
    """Time flow fields and paths beside whichever peers are installed, a planning round, a raid, and crowds."""
    compile_first("engine.nav", "engine.crowd", "engine.raid", *kernel_packages("squad", "army"))
    if missing := sorted({*benchmarks.missing_peers(), *path_benchmarks.missing_path_peers()}):
        print_note(
            f"Not installed, so not timed: {', '.join(missing)}. In a clone, use: uv run --group peers breachline bench"
        )
    results = _measure(1 if quick else None)
    if as_json:
        print_json(results)
    else:
        _print_tables(results)


def _measure(size_count: int | None) -> dict[str, Any]:
    """Run the benchmarks on the first `size_count` sizes of each table, or on all of them if it is None."""

    def with_progress(items: tuple[Any, ...], label: str) -> Any:
        return tracked(items[:size_count], len(items[:size_count]), label)

    fields = {
        f"{w}x{h}": benchmarks.field_milliseconds(w, h) for w, h in with_progress(benchmarks.FIELD_SIZES, "Fields")
    }
    paths = {
        f"{n}x{n} {ground}": path_benchmarks.path_figures(n, ground)
        for n, ground in with_progress(path_benchmarks.PATH_MAPS, "Paths")
    }
    path_ms = {size: {name: stats["ms"] for name, stats in row.items()} for size, row in paths.items()}
    return {
        "field_ms": fields,
        "paths": paths,
        "growth": {
            f"{n}x{n}": path_benchmarks.growth_figures(n) for n in with_progress(path_benchmarks.GROWTH_SIDES, "Growth")
        },
        "short_call_us": path_benchmarks.short_call_microseconds(),
        "two_thread_speedup": path_benchmarks.thread_speedup(),
        "planning_round_ms": benchmarks.planning_round_milliseconds(),
        "raid": raid_benchmarks.frame_figures(_QUICK_RAID_SECONDS if size_count else raid_benchmarks.RAID_SECONDS),
        "crowd": {
            str(n): crowd_benchmarks.tick_figures(n) for n in with_progress(crowd_benchmarks.CROWD_SIZES, "Crowds")
        },
        "mingling": crowd_benchmarks.mingling_figures(),
        "reservations": crowd_benchmarks.reservation_figures(size_count or _SEEDS),
        "peer_wins": [
            f"{name} is faster for {job} on {size}"
            for job, table in (("a field", fields), ("a path", path_ms))
            for size, row in table.items()
            for name, ms in row.items()
            if ms < row[benchmarks.OURS] and not name.startswith(benchmarks.OURS)
        ],
    }


def _print_tables(results: dict[str, Any]) -> None:
    ours = benchmarks.OURS

    def format_timing(row: dict[str, float], name: str) -> str:
        return f"{row[name]:.3f} ({row[name] / row[ours]:.2f}×)"

    def format_path(row: dict[str, Any], name: str) -> str:
        times_ms = {library: stats["ms"] for library, stats in row.items()}
        return f"{format_timing(times_ms, name)} {row[name]['excess']:+.1%}"

    def format_number(row: dict[str, float], name: str) -> str:
        return f"{row[name]:.3f}"

    for key, title, format_cell in (
        ("field_ms", "One whole flow field: ms (times ours)", format_timing),
        ("paths", "One long path: ms (times ours), and cost over the optimum; below 0 it cuts corners", format_path),
        ("growth", "Growth with the map", format_number),
    ):
        table = new_table("", *results[key], title=title)
        for name in next(iter(results[key].values())):
            table.add_row(name, *(format_cell(row, name) for row in results[key].values()))
        console().print(table)
    _show_crowds(results["crowd"], results["mingling"], results["reservations"])
    _show_raid(results["raid"])
    console().print(f"A path between neighbours: {results['short_call_us']:.1f} µs")
    console().print(f"A batch on two threads: {results['two_thread_speedup']:.2f}× as fast as on one")
    console().print(f"A planning round for ten squads: {results['planning_round_ms']:.2f} ms")
    console().print(f"Where a peer wins: {'; '.join(results['peer_wins']) or 'nowhere in this run'}")


def _show_raid(frames: dict[str, dict[str, float]]) -> None:
    title = f"{raid_benchmarks.RAID_UNITS:,} units through Raid, at 60 frames a second: ms a frame"
    table = new_table("", "Mean", "99th percentile", "Worst", title=title)
    for name, row in frames.items():
        table.add_row(name.replace("_", " ").capitalize(), *(f"{row[key]:.2f}" for key in ("mean", "p99", "max")))
    console().print(table)


def _show_crowds(
    ticks: dict[str, dict[str, float]], mingling: dict[str, float], crossings: dict[str, dict[str, float]]
) -> None:
    table = new_table("Units", "ms a tick", "µs a unit", "Checks", "Checks saved", title="A steering crowd")
    for units, row in ticks.items():
        times = f"{row['tick_ms']:.3f}", f"{row['unit_us']:.3f}"
        table.add_row(f"{int(units):,}", *times, f"{row['checks']:,}", f"{row['checks_saved']:,}")
    console().print(table)
    table = new_table("Units", "ms a tick", "Overlapping", "Of free pace", title="Units whose ways cross")
    shares = f"{mingling['overlapping']:.1%}", f"{mingling['pace']:.0%}"
    table.add_row(f"{mingling['units']:,}", f"{mingling['tick_ms']:.2f}", *shares)
    console().print(table)
    table = new_table("", "Unreserved", "Reserved", "Change", title="200 units cross a river: simulated seconds")
    for name, row in crossings.items():
        for who, key in (("the average unit", "mean"), ("the last", "last")):
            without = row[f"{key}_s"]
            reserved = row[f"{key}_reserved_s"]
            cells = f"{without:.1f}", f"{reserved:.1f}", f"{reserved / without - 1:+.0%}"
            table.add_row(f"{name.replace('_', ' ').capitalize()}, {who}", *cells)
    console().print(table)
