import pytest
from msgspec.structs import replace

from engine.battle import Battle
from engine.challenges.catalogue import built_in
from engine.challenges.replay import replay
from engine.scenario import load
from engine.sharing import codes
from engine.sharing.checking import ResultCheck, Verdict
from engine.sharing.model import Finish, SharedLevel, SharedMap


def true_result(name, late_ticks=0):
    if name == "l-corner":
        results = [Battle(load(name), planner).run() for planner in ("classic", "squad")]
        finishes = tuple(Finish(result.outcome, result.ticks + late_ticks) for result in results)
        return SharedMap(load(name), ("classic", "squad"), finishes)
    level = built_in(name)
    result = replay(level, level.solution)
    return SharedLevel(level, level.solution, (Finish(result.outcome, result.ticks + late_ticks),))


def checked(code):
    check = ResultCheck(codes.decode(code))
    shares = list(check.steps())
    assert shares == sorted(shares) and shares[-1] <= 1
    return check


@pytest.mark.parametrize("name", ["l-corner", "mind-the-gap", "first-raid"])
def test_a_true_time_is_confirmed_and_one_tick_off_is_not(name):
    assert checked(codes.encode(true_result(name))).verdict is Verdict.CONFIRMED
    check = checked(codes.encode(true_result(name, -1)))
    assert (check.verdict, tuple(check.finishes)) == (Verdict.WRONG, true_result(name).finishes)


@pytest.mark.parametrize(("late_ticks", "verdict"), [(0, Verdict.CONFIRMED), (5, Verdict.OTHER_RELEASE)])
def test_a_code_from_a_release_whose_planner_differs_is_replayed_and_never_called_wrong(
    monkeypatch, late_ticks, verdict
):
    with monkeypatch.context() as later_release:
        later_release.setattr(codes, "BATTLE_REVISION", codes.BATTLE_REVISION + 1)
        code = codes.encode(true_result("l-corner", late_ticks))
    assert checked(code).verdict is verdict


@pytest.mark.parametrize(("change", "verdict"), [("stacking", Verdict.OTHER_RELEASE), ("name", Verdict.WRONG)])
def test_a_built_in_level_that_has_changed_since_counts_as_another_release(monkeypatch, change, verdict):
    shared = true_result("first-raid", 5)
    scenario = shared.level.scenario
    value = "Old" if change == "name" else not scenario.stacking
    older = replace(shared.level, scenario=replace(scenario, **{change: value}))
    with monkeypatch.context() as older_release:
        older_release.setattr(codes, "built_in", lambda _: older)
        code = codes.encode(SharedLevel(older, shared.attempt, shared.finishes))
    assert checked(code).verdict is verdict


def test_a_battle_that_goes_on_and_on_is_given_up():
    scenario = load("l-corner")
    snails = {name: replace(unit, speed=0.001) for name, unit in scenario.unit_types.items()}
    shared = SharedMap(replace(scenario, unit_types=snails), ("solo", "solo"), (Finish("won", 30),) * 2)
    check = checked(codes.encode(shared))
    assert (check.verdict, check.finishes[0]) == (Verdict.WRONG, Finish("timeout", 61 * 30))
