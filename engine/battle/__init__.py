"""Playing a scenario: one `Battle`, or a `Match` of several in lockstep."""

from engine.battle.battle import Battle, Outcome, Result, Snapshot
from engine.battle.match import Match
from engine.battle.warming import warm_up

__all__ = ["Battle", "Match", "Outcome", "Result", "Snapshot", "warm_up"]
