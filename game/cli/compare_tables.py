"""Prints a comparison's tables in the terminal. With six planners, every table fits 80 columns."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from engine.analysis.standings import Row, Standing, by_group, standings
from game.cli.terminal import console, escape_controls, new_table

_MAX_MAPS_LISTED = 30


def print_tables(rows: Sequence[Row]) -> None:
    """Print the times on each map and, if there are several planners, how they rank by group and overall."""
    several_planners = len(rows[0].results) > 1
    tables = []
    if len(rows) <= _MAX_MAPS_LISTED or not several_planners:
        tables.append(_times_table(rows))
    if several_planners:
        if len(by_group(rows)) > 1:
            tables.append(_groups_table(rows))
        tables.append(_overall_table(rows))
    for table in tables:
        table.collapse_padding = True
        table.show_edge = False
        console().print(table, "")
    if any(standing.is_lower_bound for standing in standings(rows).values()):
        console().print(f"> A battle that was not won counts as the time limit, {rows[0].max_seconds:g} s.")
    if unwon := sum(not any(map(row.verdict, row.results)) for row in rows):
        console().print(f"No planner won on {unwon} of {len(rows)} maps. The means leave those out.")


def _times_table(rows: Sequence[Row]) -> Table:
    table = new_table("map", *map(escape_controls, rows[0].results), title="Seconds to win")
    for row in rows:
        table.add_row(escape_controls(row.name), *(_time_cell(row, planner) for planner in row.results))
    return table


def _time_cell(row: Row, planner: str) -> Text:
    result = row.results[planner]
    if result.outcome != "won":
        return Text(result.outcome, "red")
    return Text(f"{result.seconds:.2f}", "" if row.verdict(planner) == "loss" else "bold green")


def _groups_table(rows: Sequence[Row]) -> Table:
    table = new_table(
        "group", *map(escape_controls, rows[0].results), title="Time ÷ the best other planner's, geometric mean"
    )
    for group, group_rows in by_group(rows).items():
        table.add_row(escape_controls(group), *map(_format_mean, standings(group_rows).values()))
    return table


def _overall_table(rows: Sequence[Row]) -> Table:
    noun = "maps" if len(rows) > 1 else "map"
    title = f"Against the best other planner, on {len(rows)} {noun}"
    table = new_table("planner", "geo. mean", "wins", "ties", "losses", "not won", "worst", title=title)
    table.add_column("on", overflow="fold")
    for planner, standing in standings(rows).items():
        worst = _format_ratio(standing.worst_ratio, standing.is_lower_bound)
        counts = map(str, (standing.wins, standing.ties, standing.losses, standing.not_won))
        table.add_row(
            escape_controls(planner), _format_mean(standing), *counts, worst, escape_controls(standing.worst_map or "")
        )
    return table


def _format_ratio(ratio: float | None, is_lower_bound: bool) -> str:
    if ratio is None:
        return "-"
    return f">{ratio:.3f}" if is_lower_bound else f"{ratio:.3f}"


def _format_mean(standing: Standing) -> str:
    return _format_ratio(standing.geometric_mean, standing.is_lower_bound)
