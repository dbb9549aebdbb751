"""Planners against maps."""

from collections.abc import Iterator, Sequence

from engine.battle import Battle, Result
from engine.scenario import Scenario


def play_all(scenarios: Sequence[Scenario], planners: Sequence[str], max_seconds: float) -> Iterator[dict[str, Result]]:
    """For each scenario in turn, every planner's result."""
    for scenario in scenarios:
        yield {planner: Battle(scenario, planner).run(max_seconds) for planner in planners}
