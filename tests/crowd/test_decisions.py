import enum

import numpy as np
import pytest

from engine.crowd.decisions.state_machine import make_step_function, new_state_machine
from engine.crowd.decisions.weighted_choice import (
    ATTACK,
    FLANK,
    LEFT,
    RETREAT,
    DecisionWeights,
    choose,
    choose_by_rule,
    new_decision_weights,
)
from engine.kernels import NONE, kernel
from engine.kernels.random import Random

Lamp = enum.IntEnum("Lamp", "OFF ON BROKEN", start=0)
Touch = enum.IntEnum("Touch", "PRESS KICK", start=0)
TABLE = {Lamp.OFF: {Touch.PRESS: Lamp.ON}, Lamp.ON: {Touch.PRESS: Lamp.OFF, Touch.KICK: Lamp.BROKEN}, Lamp.BROKEN: {}}


def test_a_unit_leaves_and_enters_only_by_the_table():
    calls, machine, signals = (
        [],
        new_state_machine(TABLE, 2),
        iter([Touch.KICK, NONE, Touch.PRESS, Touch.KICK, Touch.PRESS]),
    )
    step = make_step_function(
        lambda _game, _unit, state: calls.append(f"enter {Lamp(state).name}"),
        lambda _game, _unit, _state: next(signals),
        lambda _game, _unit, state: calls.append(f"leave {Lamp(state).name}"),
    )
    for _ in range(6):
        step(None, machine, 1)
    assert calls == ["enter OFF", "leave OFF", "enter ON", "leave ON", "enter BROKEN"]
    assert (machine.state.tolist(), machine.ticks[1]) == ([NONE, Lamp.BROKEN], 1)
    assert machine.taken.tolist() == [[1, 0], [0, 1], [0, 0]]


def test_a_table_must_have_every_state():
    with pytest.raises(ValueError, match="no row for BROKEN"):
        new_state_machine({state: row for state, row in TABLE.items() if row}, 1)


@kernel
def choose_for_all(decisions: DecisionWeights, random: Random, waited_ticks: int) -> None:
    for unit in range(len(decisions.choice)):
        choose(decisions, random, unit, waited_ticks, (1.0, 1.0))


def rolled(seed, waited_ticks=15, predictable=False):
    decisions = new_decision_weights(20_000, (7, 2, 1), 15)
    decisions.predictable = predictable
    choose_for_all(decisions, Random(seed), waited_ticks)
    return decisions


def test_the_dice_keep_to_their_weights_and_their_seed():
    decisions = rolled(1)
    assert decisions.counts / 20_000 == pytest.approx([0.7, 0.2, 0.1], abs=0.01)
    assert (decisions.choice == np.searchsorted([0.7, 0.9], decisions.roll, "right")).all()
    assert abs(decisions.side.mean()) < 0.03
    assert (decisions.choice == rolled(1).choice).all()
    assert (decisions.choice != rolled(2).choice).any()


def test_nobody_chooses_before_the_reaction_time():
    assert (rolled(1, waited_ticks=14).choice == NONE).all()


def test_the_fixed_rules():
    cases = [(1, 1), (0.5, 0.3), (0.49, 1), (0.1, 0.29), (1, 0.29)]
    assert [choose_by_rule(*case) for case in cases] == [FLANK, FLANK, RETREAT, ATTACK, ATTACK]
    decisions = rolled(1, predictable=True)
    assert (set(decisions.choice), set(decisions.side)) == ({FLANK}, {LEFT})


@pytest.mark.parametrize("weights", [(0, 0, 0), (1, -1, 1), (np.inf, 1, 1), (np.nan, 1, 1)])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        new_decision_weights(1, weights, 0)
