"""`army`: plans the whole battle, to bring the last building down soonest."""

from engine.planners.army.planner import Army

__all__ = ["Army"]
