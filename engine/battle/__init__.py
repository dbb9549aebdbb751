"""Playing a scenario. The window's `Match`, of several battles in lockstep, and its `Timeline` are not public."""

from engine.battle.battle import Battle, Outcome, Result, Snapshot
from engine.battle.match import Match as Match
from engine.battle.timeline import Timeline as Timeline
from engine.planners.registry import UnknownPlanner, planner_names
from engine.sim.events import Event
from engine.sim.order_arrays import Action, Orders

__all__ = ["Action", "Battle", "Event", "Orders", "Outcome", "Result", "Snapshot", "UnknownPlanner", "planner_names"]
