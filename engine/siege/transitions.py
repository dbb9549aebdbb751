"""The states of enemies and allies, and the two tables that hold every transition between them."""

import enum


class Enemy(enum.IntEnum):
    MARCH = 0
    """Follow the raid's route."""
    DECIDE = 1
    """Wait out the reaction time, and then choose what to do about a defender."""
    ATTACK = 2
    """Chase a defender and strike it."""
    REPOSITION = 3
    """Circle a defender to get behind it."""
    RETREAT = 4
    """Run towards the camp."""
    REGROUP = 5
    """Wander and heal."""
    BESIEGE = 6
    """Strike a wall or a building."""


class Ally(enum.IntEnum):
    FOLLOW = 0
    """Keep a slot in the Commander's formation."""
    ENGAGE = 1
    """Shoot at an enemy."""
    GUARD = 2
    """Stand beside the base."""


class Signal(enum.IntEnum):
    """What the update of a state can report. The tables say which state that leads to."""

    SEES_OPPONENT = 0
    LOST_OPPONENT = 1
    HURT = 2
    AT_TARGET = 3
    TARGET_GONE = 4
    CHOSE_ATTACK = 5
    CHOSE_FLANK = 6
    CHOSE_RETREAT = 7
    """These three must stay in the order of `engine.crowd.decisions.weighted_choice.CHOICES`."""
    FLANKED = 8
    SAFE = 9
    RESTED = 10
    ORDERED_TO_FOLLOW = 11
    ORDERED_TO_GUARD = 12


ENEMY_TRANSITIONS = {
    Enemy.MARCH: {Signal.HURT: Enemy.RETREAT, Signal.SEES_OPPONENT: Enemy.DECIDE, Signal.AT_TARGET: Enemy.BESIEGE},
    Enemy.DECIDE: {
        Signal.HURT: Enemy.RETREAT,
        Signal.LOST_OPPONENT: Enemy.MARCH,
        Signal.CHOSE_ATTACK: Enemy.ATTACK,
        Signal.CHOSE_FLANK: Enemy.REPOSITION,
        Signal.CHOSE_RETREAT: Enemy.RETREAT,
    },
    Enemy.ATTACK: {Signal.HURT: Enemy.RETREAT, Signal.LOST_OPPONENT: Enemy.MARCH},
    Enemy.REPOSITION: {Signal.HURT: Enemy.RETREAT, Signal.LOST_OPPONENT: Enemy.MARCH, Signal.FLANKED: Enemy.ATTACK},
    Enemy.RETREAT: {Signal.SAFE: Enemy.REGROUP},
    Enemy.REGROUP: {Signal.RESTED: Enemy.MARCH, Signal.SEES_OPPONENT: Enemy.DECIDE},
    Enemy.BESIEGE: {Signal.HURT: Enemy.RETREAT, Signal.SEES_OPPONENT: Enemy.DECIDE, Signal.TARGET_GONE: Enemy.MARCH},
}

ALLY_TRANSITIONS = {
    Ally.FOLLOW: {Signal.SEES_OPPONENT: Ally.ENGAGE, Signal.ORDERED_TO_GUARD: Ally.GUARD},
    Ally.ENGAGE: {Signal.ORDERED_TO_FOLLOW: Ally.FOLLOW, Signal.ORDERED_TO_GUARD: Ally.GUARD},
    Ally.GUARD: {Signal.SEES_OPPONENT: Ally.ENGAGE, Signal.ORDERED_TO_FOLLOW: Ally.FOLLOW},
}
