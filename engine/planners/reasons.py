"""Puts an `Explanation` into English, for the window's Why page and for `Raid.explain`."""

import math
from collections.abc import Callable
from typing import TypeAlias

from engine.planners.protocol import Candidate, Cell, Explanation

NameOf: TypeAlias = Callable[[Cell], str]
"""Names the wall or building whose top-left cell is given, as in "the stone wall" or "cannon 3"."""

_QUICKER_BY_SECONDS = 0.1
"""A way counts as quicker only by more than this, which is what rounding to 0.1 s can hide."""
_MORE_FIRE_HP = 1.0


def reason_for(explanation: Explanation, name_of: NameOf) -> str:
    """Say what a unit is doing, what another way to that target would take, and what another target would."""
    plan = explanation.plan
    if plan is None and explanation.candidates:
        return "The planner has no work for it now."
    if plan is None:
        return "There is no target that it can reach."
    sentences = [f"It is {_action(explanation, plan, name_of)}, {_prospect(explanation)}."]
    if explanation.holds_seconds > 0:
        sentences.append(f"It waits {explanation.holds_seconds:.1f} s first, so that the force takes less fire.")
    if plan.seconds < math.inf:
        sentences += _comparisons(explanation, plan, name_of)
    if explanation.agenda and explanation.agenda.cannot_win:
        sentences.append("The army cannot win, so it aims to do the most harm.")
    elif excuse := _why_not_the_quickest(explanation, plan):
        sentences.append(excuse)
    return " ".join(sentences)


def _walls(way: Candidate) -> str:
    return "1 wall" if len(way.walls) == 1 else f"{len(way.walls)} walls"


def _action(explanation: Explanation, plan: Candidate, name_of: NameOf) -> str:
    target = name_of(plan.target)
    if plan.target_is_wall and not explanation.breaks_walls:
        return f"counting on others to open {target}"
    if plan.walls and not explanation.breaks_walls:
        return f"counting on others to open {_walls(plan)} on its way to {target}"
    if plan.walls:
        return f"breaking {_walls(plan)} to reach {target}"
    return f"attacking {target}" if len(plan.route) <= 1 else f"walking to {target}"


def _prospect(explanation: Explanation) -> str:
    seconds = explanation.seconds
    return f"which should fall in {seconds:.1f} s" if seconds < math.inf else "which it is not expected to bring down"


def _comparisons(explanation: Explanation, plan: Candidate, name_of: NameOf) -> list[str]:
    """The sentences that give the candidates' own times, which are all on the same terms."""
    sentences = []
    if plan.seconds != explanation.seconds:
        count = len(explanation.members)
        who = "With no help" if count == 1 else f"With just these {count:,} units on this route,"
        sentences.append(f"{who} and no losses, it would take {plan.seconds:.1f} s.")
    if plan.target_is_wall:
        return sentences
    other_way = explanation.other_way
    if plan.shoots_over_wall and other_way:
        manner = "breaking it" if other_way.walls else "walking round"
        sentences.append(f"Shoots over the wall: {plan.seconds:.1f} s against {other_way.seconds:.1f} s {manner}.")
    elif plan.shoots_over_wall:
        sentences.append("Shoots over the wall, and there is no way in.")
    elif other_way:
        manner = f"Breaking {_walls(other_way)} to get there" if other_way.walls else "Walking round"
        sentences.append(f"{manner} would take {other_way.seconds:.1f} s.")
    elif plan.walls:
        sentences.append("There is no way round.")
    if other := explanation.other_target:
        sentences.append(f"It chose this target over {name_of(other.target)}, which would take {other.seconds:.1f} s.")
    return sentences


def _why_not_the_quickest(explanation: Explanation, plan: Candidate) -> str:
    """Why a candidate that is quicker than the plan was passed over, or nothing if there is none."""
    quickest = explanation.candidates[0]
    if not quickest.seconds < min(plan.seconds, explanation.seconds) - _QUICKER_BY_SECONDS or plan.seconds == math.inf:
        return ""
    if explanation.agenda is None:
        return explanation.rule
    if quickest.target == plan.target and quickest.damage > plan.damage + _MORE_FIRE_HP:
        return "The quickest way there is under more fire."
    return "The plan aims to end the whole battle soonest."
