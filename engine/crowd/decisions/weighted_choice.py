"""What a unit does about an enemy that it has seen: after a reaction time, a weighted random choice or fixed rules."""

import math

import numpy as np

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined, ints
from engine.kernels.random import Random, uniform

ATTACK, FLANK, RETREAT = range(3)
CHOICES = ("attack", "flank", "retreat")
LEFT = -1
RIGHT = 1
ATTACK_BELOW_HEALTH = 0.3
RETREAT_BELOW_HEALTH = 0.5
"""The fixed rules' thresholds, as shares of full hit points: first the enemy leader's, then the unit's own."""


class DecisionWeights(Bundle):
    weights: Floats
    """The probabilities of ATTACK, FLANK and RETREAT."""
    counts: Ints
    """How often each has been chosen."""
    choice: Ints
    roll: Floats
    side: Ints
    """By unit: its last choice or NONE, the number that it rolled (NaN if a rule chose), and the side to flank on."""
    reaction_ticks: int
    predictable: bool = False


def new_decision_weights(units: int, weights: tuple[float, float, float], reaction_ticks: int) -> DecisionWeights:
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise ValueError(f"weights must be 0 or more, finite, and not all 0: {weights}")
    shares = np.array(weights, np.float64) / sum(weights)
    return DecisionWeights(
        shares, ints(3), ints(units, NONE), np.full(units, math.nan), ints(units, LEFT), reaction_ticks
    )


@inlined
def pick_weighted(weights: Floats, roll: float) -> int:
    """The option that a roll from 0 up to 1 falls on.

    >>> [pick_weighted(np.array([0.7, 0.2, 0.1]), roll) for roll in (0.69, 0.71, 0.95)]
    [0, 1, 2]
    """
    chosen = 0
    for option in range(len(weights)):
        if weights[option] > 0 and roll >= 0:
            chosen = option
        roll -= weights[option]
    return chosen


@inlined
def choose_by_rule(own_health: float, leader_health: float) -> int:
    """The predictable rule set. A player who has seen each rule once can exploit it."""
    if leader_health < ATTACK_BELOW_HEALTH:
        return ATTACK
    return RETREAT if own_health < RETREAT_BELOW_HEALTH else FLANK


@helper
def choose(
    decisions: DecisionWeights, random: Random, unit: int, waited_ticks: int, health: tuple[float, float]
) -> int:
    """A unit's choice, or NONE while it is still reacting. `health` is its own share and the enemy leader's."""
    if waited_ticks < decisions.reaction_ticks:
        return NONE
    if decisions.predictable:
        decisions.choice[unit] = choose_by_rule(health[0], health[1])
        decisions.roll[unit] = math.nan
        decisions.side[unit] = LEFT
    else:
        decisions.roll[unit] = uniform(random)
        decisions.choice[unit] = pick_weighted(decisions.weights, decisions.roll[unit])
        decisions.side[unit] = LEFT if uniform(random) < 0.5 else RIGHT
    decisions.counts[decisions.choice[unit]] += 1
    return decisions.choice[unit]
