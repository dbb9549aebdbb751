"""The sentences with which the sandbox describes battles and decisions."""

import functools
import math
from collections.abc import Sequence

from engine.battle import Battle
from engine.grid.graph import cell_at
from engine.kernels import NONE
from engine.planners.protocol import Agenda, Candidate, Cell, Explanation, Task
from engine.planners.reasons import reason_for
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
_MAX_LISTED = 8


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


def building_number(battle: Battle, cell: Cell) -> int | None:
    """Return the number of the building that stands on a cell: its place in the scenario's list, counted from 1."""
    site = battle.world.site
    index = int(site.building_at[cell_at(site.graph, *cell)])
    return None if index == NONE else index + 1


def name_at(battle: Battle, cell: Cell) -> str:
    """Return the name of the building or wall that stands on a cell, such as "cannon 3" or "stone wall"."""
    scenario = battle.scenario
    site = battle.world.site
    if number := building_number(battle, cell):
        type_name = scenario.buildings[number - 1].type
        return f"{type_name} {number}" if len(scenario.buildings) > 1 else type_name
    kind = list(scenario.kinds().values())[site.kind[cell_at(site.graph, *cell)]]
    return f"{kind.name} wall"


def name_in_sentence(battle: Battle, cell: Cell) -> str:
    """Return `name_at`, with "the" before it unless it has a number."""
    is_numbered = building_number(battle, cell) and len(battle.scenario.buildings) > 1
    return name_at(battle, cell) if is_numbered else f"the {name_at(battle, cell)}"


def candidate_names(battle: Battle, candidates: Sequence[Candidate]) -> list[str]:
    """Name each candidate after its target. Where several share one, add what tells them apart."""
    names = []
    for candidate in candidates:
        others = [other for other in candidates if other.target == candidate.target and other is not candidate]
        names.append(name_at(battle, candidate.target) + _distinguishing_suffix(candidate, others))
    return names


def _distinguishing_suffix(candidate: Candidate, others: list[Candidate]) -> str:
    if not others:
        return ""
    if not candidate.walls:
        return ", on foot"
    unique_walls = [wall for wall in candidate.walls if all(wall not in other.walls for other in others)]
    return f" via {' '.join(map(str, unique_walls[:1] or candidate.walls[:3]))}"


def explain_decision(battle: Battle, explanation: Explanation) -> str:
    """Explain a decision in plain words, with the buildings named as they are on the map."""
    return reason_for(explanation, functools.partial(name_in_sentence, battle))


def describe_forecast(battle: Battle, agenda: Agenda) -> str:
    """Describe the forecast of a plan for the whole battle, or how that battle ended."""
    if battle.outcome == "won":
        return f"won in {format_seconds(battle.seconds)}"
    if battle.outcome:
        return f"{_FAILURES[battle.outcome]} at {format_seconds(battle.seconds)}"
    if agenda.cannot_win:
        return "cannot win"
    if not math.isfinite(agenda.finish_seconds):
        return "no forecast of the finish yet"
    text = f"finish at {format_seconds(agenda.finish_seconds)}"
    if agenda.losses > 0:
        text += f", {counted(agenda.losses, 'unit')} lost"
    if agenda.thinking:
        text += " (thinking)"
    return text


def describe_harm(battle: Battle, agenda: Agenda) -> str:
    """Say what an army that cannot win will do instead."""
    destroyed = dict.fromkeys(task.target for task in agenda.tasks if not task.is_wall)
    deeds = []
    if destroyed:
        deeds.append(f"destroy {_listed([name_in_sentence(battle, cell) for cell in destroyed])}")
    if agenda.damaged:
        most_first = sorted(agenda.damaged.items(), key=lambda item: -item[1])
        shares = [f"{_format_share(share)} off {name_in_sentence(battle, cell)}" for cell, share in most_first]
        deeds.append(f"take {_listed(shares)}")
    if not deeds:
        return "It sees no way to harm any building that still stands."
    left = counted(battle.world.site.buildings.standing - len(destroyed), "building")
    return f"Instead it expects to {', and '.join(deeds)}. That leaves {left} standing."


def _format_share(share: float) -> str:
    """Format a share of a building that survives, which must not be rounded to nothing or to all of it."""
    return f"{min(max(share, 0.01), 0.99):.0%}"


def _listed(items: list[str]) -> str:
    if len(items) > _MAX_LISTED:
        items = [*items[: _MAX_LISTED - 1], f"{len(items) - _MAX_LISTED + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def describe_task(name: str, task: Task) -> str:
    """Describe one bar of the Gantt chart. `name` is that of its target."""
    span = f"{task.begins:.1f} to {format_seconds(task.ends)}"
    return f"{counted(task.units, 'unit')} on {name} at {task.target}, {span}"
