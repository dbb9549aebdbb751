"""Starving a planner, so that a small map takes it as many ticks as a large one would."""

from engine.planners.budget import WORK_PER_TICK


def set_budget(battle, work_per_tick):
    battle.world.planning_share = work_per_tick / WORK_PER_TICK
