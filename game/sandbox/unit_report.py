"""All that the debug view shows about one unit. Making it reads a battle, and needs no window."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.battle import Battle
from engine.battle.match import blaming
from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE
from engine.planners.protocol import Explanation
from game.sandbox import messages
from game.sandbox.schedule import Schedule, Target, target_at


@dataclass(frozen=True)
class UnitReport:
    explanation: Explanation
    sentence: str
    candidate_names: list[str]
    target_name: str
    """The plan's target as a sentence names it, or nothing if there is no plan."""
    schedule: Schedule | None
    named_targets: list[Target]
    """The buildings that get a numbered badge, the most important first."""
    is_alone: bool
    """Whether the unit shares its plan with no other."""
    is_open: NDArray[np.bool_]
    """By [y, x]: whether a unit can stand on the cell."""


def report_on(battle: Battle, unit: int) -> UnitReport:
    graph = battle.world.site.graph
    with blaming(battle.planner_name):
        explanation = battle.explain(unit)
        schedule = Schedule(battle, explanation.agenda) if explanation.agenda else None
        return UnitReport(
            explanation=explanation,
            sentence=messages.explain_decision(battle, explanation),
            candidate_names=messages.candidate_names(battle, explanation.candidates),
            target_name=messages.name_in_sentence(battle, explanation.plan.target) if explanation.plan else "",
            schedule=schedule,
            named_targets=_targets_to_number(battle, explanation, schedule),
            is_alone=bool(battle.world.troops.group[unit] == NONE),
            is_open=unpad(graph, graph.access) == PASSABLE,
        )


def _targets_to_number(battle: Battle, explanation: Explanation, schedule: Schedule | None) -> list[Target]:
    """Return the candidates' buildings, then the schedule's, then the optional ones that the Plan page may name.

    A lone building needs no number.
    """
    planned = schedule.targets if schedule else {}
    if len(battle.scenario.buildings) == 1 and not planned:
        return []
    targets = {way.target: target_at(battle, way.target) for way in explanation.candidates} | planned
    if schedule and schedule.optional:
        buildings = battle.scenario.buildings
        optional = ((buildings[index].x, buildings[index].y) for index in messages.standing_optional(battle))
        left_standing = (cell for cell in optional if cell not in planned)
        for cell in itertools.islice(left_standing, messages.MAX_LISTED):
            targets.setdefault(cell, target_at(battle, cell))
    return [target for target in targets.values() if target]
