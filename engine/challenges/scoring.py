"""The stars that a battle earns."""

import math
from collections.abc import Generator
from typing import NamedTuple

from engine.battle import Battle
from engine.challenges.model import HOLD, Level
from engine.scenario.ticks import due_tick

RIVALS = ("classic", "squad", "army")
"""Storm's stars are for matching these planners. The last is also the ghost, and the attacker in Hold."""
ARMY = RIVALS[-1]
ARMY_MARGIN_PERCENT = 5
"""The third star of Storm is for a time within this much of `army`'s."""
_LEAST_GAP = 1.03


class Goals(NamedTuple):
    """What each of a level's three stars asks for."""

    ticks: tuple[float, ...]
    """In Hold, the least that the base must stand. In Storm, the most that the attack may take. It may be inf."""
    rival_ticks: tuple[float, ...] = ()
    """In Storm, how long each of the `RIVALS` takes; inf for one that fails."""


def _least_ticks(seconds: float) -> float:
    """Times are shown to a tenth of a second, so one tick short of a goal looks like it and counts."""
    return seconds if seconds == math.inf else max(due_tick(seconds) - 1, 1)


def goals_of(level: Level) -> Goals:
    """A level's goals. For Storm, this plays the rivals' battles."""
    steps = measure_goals(level)
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def measure_goals(level: Level) -> Generator[float, None, Goals]:
    """As `goals_of`, a tick at a time. It yields the share that is done, if every battle lasts to the time limit."""
    if level.kind == HOLD:
        return Goals(tuple(map(_least_ticks, level.challenge.stars)))
    time_limit = level.challenge.time_limit
    results = []
    for index, rival in enumerate(RIVALS):
        battle = Battle(level.scenario, rival)
        while battle.goes_on(time_limit):
            battle.step()
            yield (index + battle.seconds / time_limit) / len(RIVALS)
        results.append(battle.result())
    classic, squad, army = (result.ticks if result.outcome == "won" else math.inf for result in results)
    near_army = army if army == math.inf else army * (100 + ARMY_MARGIN_PERCENT) // 100
    return Goals((classic - 1, squad - 1, near_army), (classic, squad, army))


def rivals_differ(goals: Goals) -> bool:
    """Whether each star of a Storm level asks for clearly more than the one before."""
    first, second, third = goals.ticks
    return first > _LEAST_GAP * second and second > _LEAST_GAP * third


def stars_for(level: Level, goals: Goals, won_in_ticks: float) -> int:
    """The stars for a battle that the attackers won in this many ticks, or with inf did not win."""
    if level.kind == HOLD:
        return sum(won_in_ticks >= goal for goal in goals.ticks)
    if won_in_ticks == math.inf:
        return 0
    return max((stars for stars, goal in enumerate(goals.ticks, 1) if won_in_ticks <= goal), default=0)
