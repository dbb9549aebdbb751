"""Playing a scenario: one `Battle`, or a `Match` of several in lockstep, or a `Timeline` that can be rewound."""

from engine.battle.battle import Battle, Outcome, Result, Snapshot
from engine.battle.match import Match
from engine.battle.timeline import Timeline
from engine.battle.warming import warm_up

__all__ = ["Battle", "Match", "Outcome", "Result", "Snapshot", "Timeline", "warm_up"]
