"""The sentences that describe what is shared, and how its check came out."""

from collections.abc import Sequence

from engine.challenges.model import HOLD
from engine.sharing.checking import Verdict
from engine.sharing.codes import is_built_in_level
from engine.sharing.model import Finish, Shared, SharedLevel, SharedMap
from game.ui.plurals import counted

VERDICT_TITLES = {
    Verdict.CONFIRMED: "The result is confirmed",
    Verdict.OTHER_RELEASE: "The result cannot be checked",
    Verdict.WRONG: "The result does not hold",
}
# Each time is given to a hundredth, so that two which differ by one tick read differently.
_IN_THE_SANDBOX = {
    "won": "won in {:.2f} s",
    "lost": "lost every unit in {:.2f} s",
    "stuck": "was stuck at {:.2f} s",
    "timeout": "had not won by {:.2f} s",
}
_IN_HOLD = {
    "won": "Held for {:.2f} s",
    "lost": "Destroyed the army in {:.2f} s",
    "stuck": "Stopped the army at {:.2f} s",
    "timeout": "Held for all {:.0f} s",
}
_IN_STORM = {
    "won": "Razed in {:.2f} s",
    "lost": "Lost every unit in {:.2f} s",
    "stuck": "Stuck at {:.2f} s",
    "timeout": "Out of time at {:.0f} s",
}


def describe_kind(shared: Shared) -> str:
    if isinstance(shared, SharedMap):
        return "Sandbox"
    return "Hold" if shared.level.kind == HOLD else "Storm"


def describe_finishes(shared: Shared, finishes: Sequence[Finish]) -> list[str]:
    """One line for each battle."""
    if isinstance(shared, SharedMap):
        return [
            f"{planner} {_IN_THE_SANDBOX[finish.outcome].format(finish.seconds)}"
            for planner, finish in zip(shared.planners, finishes, strict=True)
        ]
    phrases = _IN_HOLD if shared.level.kind == HOLD else _IN_STORM
    return [phrases[finish.outcome].format(finish.seconds) for finish in finishes]


def describe_forces(shared: Shared) -> str:
    scenario = shared.scenario if isinstance(shared, SharedMap) else shared.level.scenario
    return f"{counted(scenario.unit_count, 'attacker')}  ·  {scenario.width} × {scenario.height} cells"


def explain_verdict(shared: Shared, verdict: Verdict) -> str:
    if verdict is Verdict.OTHER_RELEASE:
        return (
            f"The code is from Breachline {shared.other_release}, whose planners, rules or level differ from this "
            "release's. Its time may have been true there. To compete here, use the replay's."
        )
    if verdict is Verdict.WRONG:
        return "This release plays battles as the code's did, so the two should agree. The code may have been altered."
    if isinstance(shared, SharedLevel) and not is_built_in_level(shared.level):
        return "The battle was played again, on the level that came in the code, and ended on the same tick."
    return "The battle was played again, and ended on the same tick."


def as_sentence(fault: Exception) -> str:
    """The engine's messages follow a file's name, so they have no capital or full stop."""
    text = str(fault)
    return f"{text[:1].upper()}{text[1:]}{'' if text.endswith('?') else '.'}"
