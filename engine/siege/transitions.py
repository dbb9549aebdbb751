"""The two tables of transitions: every way in which an enemy or an ally can change its state."""

import enum


class Enemy(enum.IntEnum):
    MARCH = 0
    DECIDE = 1
    ATTACK = 2
    REPOSITION = 3
    RETREAT = 4
    REGROUP = 5
    BESIEGE = 6


class Ally(enum.IntEnum):
    FOLLOW = 0
    ENGAGE = 1
    GUARD = 2


class Signal(enum.IntEnum):
    SEES_FOE = 0
    LOST_FOE = 1
    HURT = 2
    AT_TARGET = 3
    TARGET_GONE = 4
    CHOSE_ATTACK = 5
    CHOSE_FLANK = 6
    CHOSE_RETREAT = 7
    """These three are in the order of `engine.crowd.decisions.weighted_choice`."""
    FLANKED = 8
    SAFE = 9
    RESTED = 10
    TO_FOLLOW = 11
    TO_GUARD = 12


ENEMY_TRANSITIONS = {
    Enemy.MARCH: {Signal.HURT: Enemy.RETREAT, Signal.SEES_FOE: Enemy.DECIDE, Signal.AT_TARGET: Enemy.BESIEGE},
    Enemy.DECIDE: {
        Signal.HURT: Enemy.RETREAT,
        Signal.LOST_FOE: Enemy.MARCH,
        Signal.CHOSE_ATTACK: Enemy.ATTACK,
        Signal.CHOSE_FLANK: Enemy.REPOSITION,
        Signal.CHOSE_RETREAT: Enemy.RETREAT,
    },
    Enemy.ATTACK: {Signal.HURT: Enemy.RETREAT, Signal.LOST_FOE: Enemy.MARCH},
    Enemy.REPOSITION: {Signal.HURT: Enemy.RETREAT, Signal.LOST_FOE: Enemy.MARCH, Signal.FLANKED: Enemy.ATTACK},
    Enemy.RETREAT: {Signal.SAFE: Enemy.REGROUP},
    Enemy.REGROUP: {Signal.RESTED: Enemy.MARCH, Signal.SEES_FOE: Enemy.DECIDE},
    Enemy.BESIEGE: {Signal.HURT: Enemy.RETREAT, Signal.SEES_FOE: Enemy.DECIDE, Signal.TARGET_GONE: Enemy.MARCH},
}

ALLY_TRANSITIONS = {
    Ally.FOLLOW: {Signal.SEES_FOE: Ally.ENGAGE, Signal.TO_GUARD: Ally.GUARD},
    Ally.ENGAGE: {Signal.TO_FOLLOW: Ally.FOLLOW, Signal.TO_GUARD: Ally.GUARD},
    Ally.GUARD: {Signal.SEES_FOE: Ally.ENGAGE, Signal.TO_FOLLOW: Ally.FOLLOW},
}
