"""Starving a planner, so that a small map takes it as many ticks as a large one would, and reading what it spends."""

from engine.planners.budget import WORK_PER_TICK


def set_budget(battle, work_per_tick):
    battle.world.planning_share = work_per_tick / WORK_PER_TICK


def step_and_count_work(battle):
    """Play a tick of a simple planner. Returns the work done in it, without what earlier ticks left to be paid."""
    contexts = (battle.planner.context, battle.planner.fallback.context)
    debts = [context.requests.debt for context in contexts]
    battle.step()
    return sum(max(context.search.work - debt, 0) for context, debt in zip(contexts, debts, strict=True))
