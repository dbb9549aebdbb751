"""State machines over arrays. A state has an enter, an update and an exit; one table holds every transition.

An update never names the next state. It returns a *signal*, and the table says where that leads.
"""

import enum
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from engine.kernels import NONE, Bundle, Ints, IntTable, helper, inlined, ints

_Game = TypeVar("_Game")
_State = TypeVar("_State", bound=enum.IntEnum)
_Signal = TypeVar("_Signal", bound=enum.IntEnum)


class StateMachine(Bundle):
    """One transition table, and the current state of any number of units."""

    table: IntTable
    """[state, signal]: the next state, or NONE if the state ignores the signal."""
    taken: IntTable
    """[state, signal]: how often that transition has been made."""
    state: Ints
    """Each unit's state. It is NONE until the unit's first step."""
    ticks: Ints
    """How many updates each unit has had in its current state."""
    first: int


def new_state_machine(transitions: Mapping[_State, Mapping[_Signal, _State]], units: int) -> StateMachine:
    """A machine whose units begin in the first state listed. States and signals are numbered from 0.

    >>> Door, Push = enum.IntEnum("Door", "SHUT OPEN", start=0), enum.IntEnum("Push", "IN OUT", start=0)
    >>> new_state_machine({Door.SHUT: {Push.IN: Door.OPEN}, Door.OPEN: {Push.OUT: Door.SHUT}}, 1).table.tolist()
    [[1, -1], [-1, 0]]
    """
    rows = [(state, signal, after) for state, row in transitions.items() for signal, after in row.items()]
    if not rows:
        raise ValueError("a machine needs at least one transition")
    states = type(rows[0][0])
    signals = type(rows[0][1])
    if missing := [state.name for state in states if state not in transitions]:
        raise ValueError(f"the table has no row for {', '.join(missing)}")
    if min(*states, *signals) < 0:
        raise ValueError("states and signals must be numbered from 0")
    table = ints((max(states) + 1, max(signals) + 1), NONE)
    for state, signal, after in rows:
        table[state, signal] = after
    return StateMachine(
        table=table,
        taken=np.zeros_like(table),
        state=ints(units, NONE),
        ticks=ints(units),
        first=next(iter(transitions)),
    )


@inlined
def has_transition(machine: StateMachine, unit: int, signal: int) -> bool:
    """Whether a signal would take a unit out of its state."""
    return signal != NONE and machine.table[machine.state[unit], signal] != NONE


def make_step_function(
    enter: Callable[[_Game, int, int], None],
    update: Callable[[_Game, int, int], int],
    leave: Callable[[_Game, int, int], None],
) -> Callable[[_Game, StateMachine, int], None]:
    """Join three helpers into one, `step(game, machine, unit)`, that gives a unit its tick.

    Each takes the game's own bundle, the unit and its state. `update` returns a signal, or NONE to stay.
    """

    @helper
    def step(game: _Game, machine: StateMachine, unit: int) -> None:
        before = machine.state[unit]
        after = machine.first
        if before != NONE:
            signal = update(game, unit, before)
            machine.ticks[unit] += 1
            if not has_transition(machine, unit, signal):
                return
            after = machine.table[before, signal]
            machine.taken[before, signal] += 1
            leave(game, unit, before)
        machine.state[unit] = after
        machine.ticks[unit] = 0
        enter(game, unit, after)

    return step
