"""A comparison as JSON data and as CSV."""

import csv
import dataclasses
import io
from collections.abc import Sequence
from typing import Any

from engine.analysis.standings import Row, by_group, standings


def as_data(rows: Sequence[Row]) -> dict[str, Any]:
    """The standings over all maps and by group, and every battle."""
    return {
        "maps": len(rows),
        "max_seconds": rows[0].max_seconds,
        "planners": _standings(rows),
        "groups": {group: _standings(group_rows) for group, group_rows in by_group(rows).items()},
        "battles": _battles(rows),
    }


def as_csv(rows: Sequence[Row]) -> str:
    """A heading, and a line for each battle."""
    battles = _battles(rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(battles[0])
    writer.writerows(map(_escape_formula, battle.values()) for battle in battles)
    return text.getvalue()


def _standings(rows: Sequence[Row]) -> dict[str, Any]:
    return {planner: dataclasses.asdict(standing) for planner, standing in standings(rows).items()}


def _battles(rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [
        {"scenario": row.name, "group": row.group, "stacking": row.stacking, "planner": planner}
        | dataclasses.asdict(result)
        | {"seconds": round(result.seconds, 4), "ratio": row.ratio(planner), "verdict": row.verdict(planner)}
        for row in rows
        for planner, result in row.results.items()
    ]


def _escape_formula(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
