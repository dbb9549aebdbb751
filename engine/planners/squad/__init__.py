"""`squad`: units near each other share one decision, made by forecasting a few candidate routes."""

from engine.planners.squad.planner import Squad

__all__ = ["Squad"]
