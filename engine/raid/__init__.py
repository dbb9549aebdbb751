"""The planners, for a game that has its own loop, movement and damage."""

from engine.planners.plain.errors import PlannerError
from engine.planners.registry import UnknownPlanner
from engine.raid.raid import Raid
from engine.raid.reports import Decision, Forecast, Task, Way
from engine.raid.routes import Routes
from engine.sim.order_arrays import Action, Orders

__all__ = [
    "Action",
    "Decision",
    "Forecast",
    "Orders",
    "PlannerError",
    "Raid",
    "Routes",
    "Task",
    "UnknownPlanner",
    "Way",
]
