"""A comparison in the terminal. With six planners, every table fits 80 columns."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from engine.analysis.standings import Row, Standing, by_group, standings
from game.cli.terminal import console, new_table, plain

_MOST_MAPS_LISTED = 30


def print_tables(rows: Sequence[Row]) -> None:
    rivalry = len(rows[0].results) > 1
    tables = [_times(rows)] if len(rows) <= _MOST_MAPS_LISTED or not rivalry else []
    if rivalry:
        tables += [_groups(rows)] * (len(by_group(rows)) > 1) + [_overall(rows)]
    for table in tables:
        table.collapse_padding = True
        table.show_edge = False
        console().print(table, "")
    if any(standing.is_lower_bound for standing in standings(rows).values()):
        console().print(f"> A battle that was not won counts as the time limit, {rows[0].max_seconds:g} s.")
    if unwon := sum(not any(map(row.verdict, row.results)) for row in rows):
        console().print(f"No planner won on {unwon} of {len(rows)} maps. The means leave those out.")


def _times(rows: Sequence[Row]) -> Table:
    table = new_table("map", *map(plain, rows[0].results), title="Seconds to win")
    for row in rows:
        table.add_row(plain(row.name), *(_time(row, planner) for planner in row.results))
    return table


def _time(row: Row, planner: str) -> Text:
    result = row.results[planner]
    if result.outcome != "won":
        return Text(result.outcome, "red")
    return Text(f"{result.seconds:.2f}", "" if row.verdict(planner) == "loss" else "bold green")


def _groups(rows: Sequence[Row]) -> Table:
    table = new_table("group", *map(plain, rows[0].results), title="Time ÷ the best other planner's, geometric mean")
    for group, its in by_group(rows).items():
        table.add_row(plain(group), *map(_mean, standings(its).values()))
    return table


def _overall(rows: Sequence[Row]) -> Table:
    title = f"Against the best other planner, on {len(rows)} map{'s' * (len(rows) > 1)}"
    table = new_table("planner", "geo. mean", "wins", "ties", "losses", "not won", "worst", title=title)
    table.add_column("on", overflow="fold")
    for planner, its in standings(rows).items():
        worst = "-" if its.worst_ratio is None else f"{'>' * its.is_lower_bound}{its.worst_ratio:.3f}"
        counts = map(str, (its.wins, its.ties, its.losses, its.not_won))
        table.add_row(plain(planner), _mean(its), *counts, worst, plain(its.worst_map or ""))
    return table


def _mean(standing: Standing) -> str:
    return "-" if standing.geometric_mean is None else f"{'>' * standing.is_lower_bound}{standing.geometric_mean:.3f}"
