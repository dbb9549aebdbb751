"""The sentences with which Challenges states goals and results."""

import math

from engine.challenges.model import HOLD, MAX_STARS, Kind, Level
from engine.challenges.replay import Result
from engine.challenges.scoring import ARMY, ARMY_MARGIN_PERCENT, RIVALS, Goals
from engine.scenario import UnitType
from engine.scenario.ticks import TICKS_PER_SECOND
from game.sandbox.messages import format_seconds
from game.ui import icons

RIVALS_TIP = (
    "Three planners have fought this battle with your troops. classic walks to the nearest building, squad weighs"
    " walls against walking, and army plans the whole battle."
)
_PREDICTIONS = {"won": "need", "lost": "lose every unit", "stuck": "get stuck", "timeout": "run out of time"}
_FAILURES = {"lost": "lost every unit", "stuck": "is stuck", "timeout": "ran out of time"}


def kind_icon(kind: Kind) -> str:
    return icons.SHIELD if kind == HOLD else icons.LIVE


def format_ticks(ticks: float) -> str:
    return format_seconds(ticks / TICKS_PER_SECOND)


def traits(unit_type: UnitType) -> str:
    """A unit type's figures in a few words."""
    parts = [f"speed {unit_type.speed:g}", f"damage {unit_type.dps:g}"]
    if unit_type.range:
        parts.append(f"range {unit_type.range:g}")
    elif unit_type.wall_dps is not None:
        parts.append(f"walls {unit_type.wall_dps:g}")
    else:
        parts.append(f"{icons.HEART} {unit_type.hp:g}")
    return ", ".join(parts)


def goal_rows(level: Level, goals: Goals) -> list[tuple[str, str]]:
    """For each star, what it asks for and the time that goes with it."""
    if level.kind == HOLD:
        stop = ("Stop it, or last", format_seconds(level.challenge.time_limit))
        return [stop if goal == math.inf else ("Hold for", format_ticks(goal)) for goal in goals.ticks]
    tasks = [*(f"Beat {rival}" for rival in RIVALS[:-1]), f"Within {ARMY_MARGIN_PERCENT}% of {ARMY}"]
    ticks = (*goals.rival_ticks[:-1], goals.ticks[-1])
    return [
        (task, "any win" if goal == math.inf else format_ticks(goal)) for task, goal in zip(tasks, ticks, strict=True)
    ]


def prediction(result: Result) -> str:
    """How a Hold level's forecast begins."""
    return f"The army will {_PREDICTIONS[result.outcome]}"


def headline(level: Level, result: Result) -> str:
    if level.kind == HOLD:
        fell = result.outcome == "won"
        return f"Held for {format_ticks(result.ticks)}" if fell else f"The army {_FAILURES[result.outcome]}!"
    return f"Razed in {format_ticks(result.ticks)}" if result.outcome == "won" else f"You {_FAILURES[result.outcome]}"


def comment(level: Level, goals: Goals, result: Result) -> str:
    """How far off the next star is or, with all three, how the result compares."""
    if level.kind == HOLD:
        return _hold_comment(goals, result)
    if result.outcome != "won":
        return "Only a win earns a star. Change the plan, and try again."
    if result.stars < MAX_STARS:
        return f"{_format_gap(result.ticks, goals.ticks[result.stars])} quicker earns the next star."
    army_ticks = goals.rival_ticks[-1]
    if army_ticks == math.inf:
        return f"You won a battle that {ARMY} could not!"
    if army_ticks == result.ticks:
        return f"A dead heat with {ARMY}."
    gap = _format_gap(army_ticks, result.ticks)
    return f"You beat {ARMY} by {gap}!" if result.ticks < army_ticks else f"Only {gap} behind {ARMY}."


def _hold_comment(goals: Goals, result: Result) -> str:
    if result.outcome != "won":
        return "Your base still stands."
    if result.stars == MAX_STARS:
        return "That is all three stars. Could it hold even longer?"
    goal = goals.ticks[result.stars]
    if goal == math.inf:
        return "Stop the army for good to earn the last star."
    return f"{_format_gap(goal, result.ticks)} longer earns the next star."


def _format_gap(ticks: float, other_ticks: float) -> str:
    """The difference between two times as they are shown. One of a tick or two would round to nothing."""
    gap = abs(round(ticks / TICKS_PER_SECOND, 1) - round(other_ticks / TICKS_PER_SECOND, 1))
    return format_seconds(max(gap, 0.1))
