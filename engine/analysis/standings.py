"""Summarises a comparison: each planner against the best of the others."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.analysis.compare import Entry, Played
from engine.battle import Result
from engine.scenario.ticks import TICKS_PER_SECOND


@dataclass(frozen=True)
class Row:
    """One map's results, by planner."""

    name: str
    group: str
    stacking: bool
    results: dict[str, Result]
    max_seconds: float

    def ratio(self, planner: str) -> float | None:
        """A planner's time over that of the quickest other; None if no other won.

        A battle that is not won counts as the whole time limit, so that failing never improves a mean.
        """
        own = self.results[planner]
        rivals = [other.ticks for name, other in self.results.items() if name != planner and other.outcome == "won"]
        if not rivals:
            return None
        ticks = own.ticks if own.outcome == "won" else max(self.max_seconds * TICKS_PER_SECOND, own.ticks)
        return ticks / min(rivals)

    def verdict(self, planner: str) -> str | None:
        """`win`, `tie` or `loss` against the quickest other; None if nobody won."""
        ratio = self.ratio(planner)
        won = self.results[planner].outcome == "won"
        if ratio is None:
            return "win" if won else None
        if ratio > 1 or not won:
            return "loss"
        return "tie" if ratio == 1 else "win"


@dataclass(frozen=True)
class Standing:
    geometric_mean: float | None
    """The geometric mean of the ratios, on the maps that have one."""
    is_lower_bound: bool
    """Whether a battle that was not won went into the mean."""
    wins: int
    ties: int
    losses: int
    not_won: int
    worst_ratio: float | None
    worst_map: str | None


def rows_of(entries: Sequence[Entry], planners: Sequence[str], played: Iterable[Played], seconds: float) -> list[Row]:
    """The results in the order of the maps and planners, whichever ended first. `seconds` is the time limit."""
    results = {(index, planner): result for index, planner, result in played}
    return [
        Row(
            entry.name, entry.group, entry.scenario.stacking, {name: results[index, name] for name in planners}, seconds
        )
        for index, entry in enumerate(entries)
    ]


def standings(rows: Sequence[Row]) -> dict[str, Standing]:
    return {planner: _standing(rows, planner) for planner in rows[0].results}


def by_group(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return groups


def _standing(rows: Sequence[Row], planner: str) -> Standing:
    rated = [(ratio, row) for row in rows if (ratio := row.ratio(planner)) is not None]
    verdicts = [row.verdict(planner) for row in rows]
    worst = max(rated, key=lambda pair: pair[0], default=None)
    return Standing(
        geometric_mean=statistics.geometric_mean([ratio for ratio, _ in rated]) if rated else None,
        is_lower_bound=any(row.results[planner].outcome != "won" for _, row in rated),
        wins=verdicts.count("win"),
        ties=verdicts.count("tie"),
        losses=verdicts.count("loss"),
        not_won=sum(row.results[planner].outcome != "won" for row in rows),
        worst_ratio=worst[0] if worst else None,
        worst_map=worst[1].name if worst else None,
    )
