"""The sentences that the sandbox says about battles and decisions."""

import math
from collections import Counter
from collections.abc import Sequence

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.planners.protocol import Agenda, Candidate, Cell, Explanation, Task
from engine.scenario import editing
from engine.sim.events import Event
from game.ui.words import counted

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


def seconds(value: float) -> str:
    return f"{value:.1f} s" if math.isfinite(value) else "never"


def event_words(event: int, count: int) -> str:
    noun, verb = _EVENTS[Event(event)].split()
    return f"{counted(count, noun)} {verb}"


def verdict(battles: Sequence[Battle]) -> str | None:
    """The banner: how the finishing times compare. None until a battle has ended."""
    ended = sorted((battle for battle in battles if battle.outcome), key=lambda b: (b.outcome != "won", b.seconds))
    if not ended:
        return None
    first = ended[0]
    last = ended[-1]
    if len(ended) == 2 and last.outcome == "won":
        if first.seconds == last.seconds:
            return f"A tie: both won in {seconds(first.seconds)}"
        gap = last.seconds - first.seconds
        lead = seconds(gap) if gap >= 0.1 else f"{gap:.2f} s"
        return (
            f"{first.planner_name} wins by {lead}: {seconds(first.seconds)} against"
            f" {seconds(last.seconds)} for {last.planner_name}"
        )
    parts = [
        f"{battle.planner_name} {_FAILURES.get(battle.outcome or '') or f'won in {seconds(battle.seconds)}'}"
        for battle in ended
    ]
    return "; ".join([*parts, *(f"{b.planner_name} is still fighting" for b in battles if not b.outcome)])


def name_at(battle: Battle, cell: Cell) -> str:
    """The building or wall on a cell."""
    scenario = battle.scenario
    site = battle.world.site
    if (index := editing.building_at(scenario, *cell)) is not None:
        return scenario.buildings[index].type
    return f"{list(scenario.kinds().values())[unpad(site.graph, site.kind)[cell[1], cell[0]]].name} wall"


def candidate_names(battle: Battle, ways: Sequence[Candidate]) -> list[str]:
    """Each one's goal and, where that is shared, a cell that sets it apart from the others."""
    goals = [name_at(battle, way.target) for way in ways]
    return [
        goal
        + _difference(way, [other for other, its in zip(ways, goals, strict=True) if its == goal and other is not way])
        for way, goal in zip(ways, goals, strict=True)
    ]


def _difference(way: Candidate, namesakes: list[Candidate]) -> str:
    if not namesakes:
        return ""
    rivals = [other for other in namesakes if other.target == way.target]
    place = f" at {way.target}" if len(rivals) < len(namesakes) else ""
    if not rivals:
        return place
    if not way.walls:
        return f"{place}, on foot"
    own = [wall for wall in way.walls if all(wall not in other.walls for other in rivals)]
    return f"{place} via {' '.join(map(str, own[:1] or way.walls[:3]))}"


def forecast(battle: Battle, agenda: Agenda) -> str:
    """How a plan for the whole battle stands."""
    first = agenda.history[0][1] if agenda.history else agenda.finish_seconds
    if battle.outcome == "won":
        return f"won in {seconds(battle.seconds)}, first forecast {seconds(first)}"
    if not math.isfinite(agenda.finish_seconds):
        return "no forecast of the finish yet"
    change = f", at first {seconds(first)}" * (abs(first - agenda.finish_seconds) > 0.1)
    losses = f", {counted(agenda.losses, 'unit')} lost" * (agenda.losses > 0)
    return f"finish at {seconds(agenda.finish_seconds)}{change}{losses}{' (thinking)' * agenda.thinking}"


def task_words(battle: Battle, task: Task) -> str:
    target = "wall" if task.is_wall else name_at(battle, task.target)
    return f"{counted(task.units, 'unit')} on the {target} at {task.target}, {task.begins:.1f} to {seconds(task.ends)}"


def _walls(battle: Battle, way: Candidate) -> str:
    site = battle.world.site
    kinds = list(battle.scenario.kinds().values())
    names = Counter(kinds[unpad(site.graph, site.kind)[y, x]].name for x, y in way.walls)
    return counted(len(way.walls), f"{next(iter(names))} wall" if len(names) == 1 else "wall")


def why(battle: Battle, explanation: Explanation) -> str:
    """One plain sentence, such as "Breaks 1 stone wall: 12.7 s against 19.6 s walking round"."""
    plan = explanation.plan
    walk = explanation.best_walk
    breach = explanation.best_break
    if plan is None:
        return "Has no plan at the moment." if walk or breach else "Has no way to any building."
    quicker = any(way and way.seconds < plan.seconds - 0.05 for way in (walk, breach))
    if (
        any(way and way.seconds < plan.seconds - 0.05 and way.damage > plan.damage + 1 for way in (walk, breach))
        and explanation.agenda
    ):
        return _decision(battle, plan, walk, breach) + " The quicker way is under more fire."
    aside = " It aims to end the whole battle soonest." * bool(
        explanation.agenda and quicker and battle.world.site.buildings.standing > 1
    )
    return _decision(battle, plan, walk, breach) + aside


def _decision(battle: Battle, plan: Candidate, walk: Candidate | None, breach: Candidate | None) -> str:
    time = seconds(plan.seconds)
    goal = name_at(battle, plan.target)
    if plan.walls:
        against = f" against {seconds(walk.seconds)} walking round" if walk else ", and there is no way round"
        if walk and walk.target != plan.target:
            against = f" against {seconds(walk.seconds)} walking to {_other(battle, walk, goal)}"
        return f"Breaks {_walls(battle, plan)}: {time}{against}."
    if len(plan.route) <= 1:
        return f"Attacks the {goal}: {time} to go."
    if goal.endswith(" wall"):
        return f"Goes to break the {goal} in its way: {time}."
    if breach is None:
        return f"Walks to the {goal}: {time}, with no wall in the way."
    elsewhere = f" to {_other(battle, breach, goal)}" * (breach.target != plan.target)
    return (
        f"Walks to the {goal}: {time} against {seconds(breach.seconds)} breaking {_walls(battle, breach)}{elsewhere}."
    )


def _other(battle: Battle, way: Candidate, goal: str) -> str:
    name = name_at(battle, way.target)
    return f"another {name}" if name == goal else f"the {name}"
