"""For writing a planner in plain Python: subclass `PlainPlanner`, and return an `Order` from `decide`."""

from engine.planners.plain.errors import PlannerError
from engine.planners.plain.orders import Order
from engine.planners.plain.planner import PlainPlanner
from engine.planners.plain.runner import Target, Unit

__all__ = ["Order", "PlainPlanner", "PlannerError", "Target", "Unit"]
