"""The sentences with which the sandbox describes battles and decisions."""

import math
from collections import Counter
from collections.abc import Sequence

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.planners.protocol import Agenda, Candidate, Cell, Explanation, Task
from engine.scenario import editing
from engine.sim.events import Event
from game.ui.plurals import counted

_FAILURES = {"stuck": "is stuck", "lost": "lost every unit"}
_EVENTS = {
    Event.LANDED: "unit landed",
    Event.EDITED: "cell changed",
    Event.WALL_STRUCK: "wall attacked",
    Event.WALL_FELL: "wall broken",
    Event.BUILDING_STRUCK: "building attacked",
    Event.BUILDING_FELL: "building destroyed",
    Event.DIED: "unit lost",
}
_QUICKER_BY_SECONDS = 0.05
"""A route counts as quicker only by more than this, which is about what rounding to 0.1 s hides."""


def format_seconds(value: float) -> str:
    """Format a time, which is "never" if it is infinite."""
    return f"{value:.1f} s" if math.isfinite(value) else "never"


def describe_events(event: int, count: int) -> str:
    """Describe a number of events of one kind, such as "3 walls broken"."""
    noun, verb = _EVENTS[Event(event)].split()
    return f"{counted(count, noun)} {verb}"


def result_banner(battles: Sequence[Battle]) -> str | None:
    """Return the banner that compares the battles' results, or None until one of them has ended."""
    ended = sorted((battle for battle in battles if battle.outcome), key=lambda b: (b.outcome != "won", b.seconds))
    if not ended:
        return None
    first = ended[0]
    last = ended[-1]
    if len(ended) == 2 and last.outcome == "won":
        if first.seconds == last.seconds:
            return f"A tie: both won in {format_seconds(first.seconds)}"
        gap = last.seconds - first.seconds
        lead = format_seconds(gap) if gap >= 0.1 else f"{gap:.2f} s"
        return (
            f"{first.planner_name} wins by {lead}: {format_seconds(first.seconds)} against"
            f" {format_seconds(last.seconds)} for {last.planner_name}"
        )
    parts = []
    for battle in ended:
        result = _FAILURES.get(battle.outcome or "", f"won in {format_seconds(battle.seconds)}")
        parts.append(f"{battle.planner_name} {result}")
    parts += [f"{battle.planner_name} is still fighting" for battle in battles if not battle.outcome]
    return "; ".join(parts)


def name_at(battle: Battle, cell: Cell) -> str:
    """Return the name of the building or wall on a cell."""
    scenario = battle.scenario
    site = battle.world.site
    index = editing.building_at(scenario, *cell)
    if index is not None:
        return scenario.buildings[index].type
    x, y = cell
    kind = list(scenario.kinds().values())[unpad(site.graph, site.kind)[y, x]]
    return f"{kind.name} wall"


def candidate_names(battle: Battle, candidates: Sequence[Candidate]) -> list[str]:
    """Name each candidate after its target. Where names are shared, add a cell that tells the candidates apart."""
    goals = [name_at(battle, candidate.target) for candidate in candidates]
    names = []
    for candidate, goal in zip(candidates, goals, strict=True):
        same_name = [
            other for other, name in zip(candidates, goals, strict=True) if name == goal and other is not candidate
        ]
        names.append(goal + _distinguishing_suffix(candidate, same_name))
    return names


def _distinguishing_suffix(candidate: Candidate, same_name: list[Candidate]) -> str:
    if not same_name:
        return ""
    same_target = [other for other in same_name if other.target == candidate.target]
    place = f" at {candidate.target}" if len(same_target) < len(same_name) else ""
    if not same_target:
        return place
    if not candidate.walls:
        return f"{place}, on foot"
    unique_walls = [wall for wall in candidate.walls if all(wall not in other.walls for other in same_target)]
    return f"{place} via {' '.join(map(str, unique_walls[:1] or candidate.walls[:3]))}"


def describe_forecast(battle: Battle, agenda: Agenda) -> str:
    """Describe the forecast of a plan for the whole battle, and how it has changed."""
    first = agenda.history[0][1] if agenda.history else agenda.finish_seconds
    if battle.outcome == "won":
        return f"won in {format_seconds(battle.seconds)}, first forecast {format_seconds(first)}"
    if not math.isfinite(agenda.finish_seconds):
        return "no forecast of the finish yet"
    text = f"finish at {format_seconds(agenda.finish_seconds)}"
    if abs(first - agenda.finish_seconds) > 0.1:
        text += f", at first {format_seconds(first)}"
    if agenda.losses > 0:
        text += f", {counted(agenda.losses, 'unit')} lost"
    if agenda.thinking:
        text += " (thinking)"
    return text


def describe_task(battle: Battle, task: Task) -> str:
    """Describe one bar of the Gantt chart."""
    target = "wall" if task.is_wall else name_at(battle, task.target)
    span = f"{task.begins:.1f} to {format_seconds(task.ends)}"
    return f"{counted(task.units, 'unit')} on the {target} at {task.target}, {span}"


def _describe_walls(battle: Battle, candidate: Candidate) -> str:
    site = battle.world.site
    kinds = list(battle.scenario.kinds().values())
    names = Counter(kinds[unpad(site.graph, site.kind)[y, x]].name for x, y in candidate.walls)
    return counted(len(candidate.walls), f"{next(iter(names))} wall" if len(names) == 1 else "wall")


def explain_decision(battle: Battle, explanation: Explanation) -> str:
    """Explain a decision in plain words, such as "Breaks 1 stone wall: 12.7 s against 19.6 s walking round"."""
    plan = explanation.plan
    walk = explanation.best_walk
    breach = explanation.best_break
    if plan is None:
        return "Has no plan at the moment." if walk or breach else "Has no way to any building."
    sentence = _describe_decision(battle, plan, walk, breach)
    quicker = [
        candidate
        for candidate in (walk, breach)
        if candidate and candidate.seconds < plan.seconds - _QUICKER_BY_SECONDS
    ]
    if explanation.agenda and quicker:
        # A planner of the whole battle can have a reason to pass over the quickest route.
        if any(candidate.damage > plan.damage + 1 for candidate in quicker):
            return f"{sentence} The quicker way is under more fire."
        if battle.world.site.buildings.standing > 1:
            return f"{sentence} It aims to end the whole battle soonest."
    return sentence


def _describe_decision(battle: Battle, plan: Candidate, walk: Candidate | None, breach: Candidate | None) -> str:
    time = format_seconds(plan.seconds)
    goal = name_at(battle, plan.target)
    if plan.walls:
        against = f" against {format_seconds(walk.seconds)} walking round" if walk else ", and there is no way round"
        if walk and walk.target != plan.target:
            against = f" against {format_seconds(walk.seconds)} walking to {_other_target_name(battle, walk, goal)}"
        return f"Breaks {_describe_walls(battle, plan)}: {time}{against}."
    if len(plan.route) <= 1:
        return f"Attacks the {goal}: {time} to go."
    if goal.endswith(" wall"):
        return f"Goes to break the {goal} in its way: {time}."
    if breach is None:
        return f"Walks to the {goal}: {time}, with no wall in the way."
    elsewhere = f" to {_other_target_name(battle, breach, goal)}" if breach.target != plan.target else ""
    alternative = f"{format_seconds(breach.seconds)} breaking {_describe_walls(battle, breach)}{elsewhere}"
    return f"Walks to the {goal}: {time} against {alternative}."


def _other_target_name(battle: Battle, candidate: Candidate, goal: str) -> str:
    name = name_at(battle, candidate.target)
    return f"another {name}" if name == goal else f"the {name}"
