"""The sentences with which the sandbox describes battles and decisions."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from engine.battle import Battle
from engine.grid.graph import cell_at
from engine.kernels import NONE
from engine.planners.protocol import Agenda, Candidate, Cell, Explanation, Task
from engine.planners.reasons import reason_for
from engine.scenario import Scenario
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
MAX_LISTED = 8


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


def count_buildings(scenario: Scenario) -> str:
    """Count a scenario's buildings, as in "5 buildings, 2 of them optional"."""
    optional = sum(not building.required for building in scenario.buildings)
    total = counted(len(scenario.buildings), "building")
    return f"{total}, {optional:,} of them optional" if optional else total


def building_number(battle: Battle, cell: Cell) -> int | None:
    """Return the number of the building that stands on a cell: its place in the scenario's list, counted from 1."""
    site = battle.world.site
    index = int(site.building_at[cell_at(site.graph, *cell)])
    return None if index == NONE else index + 1


def _building_name(scenario: Scenario, index: int) -> str:
    type_name = scenario.buildings[index].type
    return f"{type_name} {index + 1}" if len(scenario.buildings) > 1 else type_name


def name_at(battle: Battle, cell: Cell) -> str:
    """Return the name of the building or wall that stands on a cell, such as "optional cannon 3" or "stone wall"."""
    scenario = battle.scenario
    site = battle.world.site
    if number := building_number(battle, cell):
        name = _building_name(scenario, number - 1)
        return name if scenario.buildings[number - 1].required else f"optional {name}"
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
        return ", over wall" if candidate.shoots_over_wall else ", on foot"
    unique_walls = [wall for wall in candidate.walls if all(wall not in other.walls for other in others)]
    return f" via {' '.join(map(str, unique_walls[:1] or candidate.walls[:3]))}"


def manner_of(way: Candidate) -> str:
    """Say in a word or two how a candidate gets past the walls."""
    if way.shoots_over_wall:
        return "Break, then shoot over" if way.walls else "Shoot over"
    return "Break" if way.walls else "Walk"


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
    destroyed = _buildings_to_fall(battle, agenda)
    deeds = []
    if destroyed:
        deeds.append(f"destroy {_listed([name_in_sentence(battle, cell) for cell in destroyed])}")
    if agenda.damaged:
        most_first = sorted(agenda.damaged.items(), key=lambda item: -item[1])
        shares = [f"{_format_share(share)} off {name_in_sentence(battle, cell)}" for cell, share in most_first]
        deeds.append(f"take {_listed(shares)}")
    if not deeds:
        return "It sees no way to harm any building that still stands."
    buildings = battle.world.site.buildings
    required_left = buildings.required_standing - sum(bool(buildings.required[index]) for index in destroyed.values())
    left = counted(required_left, "building" if buildings.required.all() else "required building")
    return f"Instead it expects to {', and '.join(deeds)}. That leaves {left} standing."


def standing_optional(battle: Battle) -> list[int]:
    """Return the indices of the optional buildings that still stand."""
    site = battle.world.site
    return np.flatnonzero(~site.buildings.required & (site.building_at[site.buildings.cell] != NONE)).tolist()


def describe_optional(battle: Battle, agenda: Agenda) -> str:
    """Say which of the optional buildings that stand a winning plan takes, and which it leaves."""
    optional = standing_optional(battle)
    if not optional or not math.isfinite(agenda.finish_seconds):
        return ""
    to_fall = set(_buildings_to_fall(battle, agenda).values())
    deeds = []
    for verb, is_taken in (("takes", True), ("leaves", False)):
        names = [_building_name(battle.scenario, index) for index in optional if (index in to_fall) == is_taken]
        if names:
            deeds.append(f"{verb} {_listed(names)}")
    return f"Optional: it {', and '.join(deeds)}."


def _buildings_to_fall(battle: Battle, agenda: Agenda) -> dict[Cell, int]:
    """Return the standing buildings that a plan destroys, with their indices."""
    numbers = {task.target: building_number(battle, task.target) for task in agenda.tasks if not task.is_wall}
    return {cell: number - 1 for cell, number in numbers.items() if number}


def _format_share(share: float) -> str:
    """Format a share of a building that survives, which must not be rounded to nothing or to all of it."""
    return f"{min(max(share, 0.01), 0.99):.0%}"


def _listed(items: list[str]) -> str:
    if len(items) > MAX_LISTED:
        items = [*items[: MAX_LISTED - 1], f"{len(items) - MAX_LISTED + 1:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def describe_task(name: str, task: Task) -> str:
    """Describe one bar of the Gantt chart. `name` is that of its target."""
    span = f"{task.begins:.1f} to {format_seconds(task.ends)}"
    return f"{counted(task.units, 'unit')} on {name} at {task.target}, {span}"
