"""`breachline bench`: time flow fields beside the installed peers, and a planning round."""

from engine import NavGrid
from engine.analysis import benchmarks
from game.cli.options import AsJson
from game.cli.terminal import compile_first, console, new_table, print_json, say, tracked, warm_planners


def bench(as_json: AsJson = False) -> None:
    """Time flow fields beside whichever peers are installed, and a planning round."""
    warm_planners(["squad"])
    compile_first(lambda: NavGrid([[1.0]]).flow_field([]))
    sizes = tracked(benchmarks.FIELD_SIZES, len(benchmarks.FIELD_SIZES), "Fields")
    fields = {f"{width}x{height}": benchmarks.field_milliseconds(width, height) for width, height in sizes}
    planning_round = benchmarks.planning_round_milliseconds()
    if missing := benchmarks.missing_peers():
        say(
            f"Not installed, so not timed: {', '.join(missing)}. In a clone, use: uv run --group peers breachline bench"
        )
    if as_json:
        print_json({"field_ms": fields, "planning_round_ms": planning_round})
        return
    table = new_table("library", *fields, title="One whole flow field, ms (times ours)")
    for library in next(iter(fields.values())):
        table.add_row(
            library, *(f"{ms[library]:.3f} ({ms[library] / ms[benchmarks.OURS]:.1f}×)" for ms in fields.values())
        )
    console().print(table)
    console().print(f"A planning round for ten squads: {planning_round:.2f} ms")
