"""Plays an attempt, tick by tick or straight to its result. The same attempt always gives the same result."""

import math
from dataclasses import dataclass

from engine.battle import Battle, Outcome
from engine.challenges.commanded_battle import CommandedBattle
from engine.challenges.hold import Plot
from engine.challenges.model import HOLD, Attempt, Level
from engine.challenges.scoring import ARMY, RIVALS, Goals, goals_of, stars_for
from engine.challenges.storm import landed
from engine.challenges.validation import check_attempt
from engine.planners.registry import kernel_packages
from engine.scenario.ticks import TICKS_PER_SECOND, due_tick
from engine.sim.world import LOST, RUNNING, STUCK, WON, World, state_hash

KERNEL_PACKAGES = (*kernel_packages(*RIVALS), "engine.challenges")
_OUTCOMES: dict[int, Outcome] = {WON: "won", STUCK: "stuck", LOST: "lost", RUNNING: "timeout"}


@dataclass(frozen=True)
class Result:
    """How an attempt turned out."""

    outcome: Outcome
    """For the attackers, so `won` is the player's win in Storm, and the fall of the base in Hold."""
    ticks: int
    stars: int
    units_lost: int
    state_hash: str

    @property
    def seconds(self) -> float:
        return self.ticks / TICKS_PER_SECOND

    @property
    def won_in_ticks(self) -> float:
        """How long the attackers took to win, or inf if they did not."""
        return self.ticks if self.outcome == "won" else math.inf


def is_over(level: Level, world: World) -> bool:
    """Whether a level's battle has an outcome, or has reached the time limit."""
    return world.outcome != RUNNING or world.tick >= due_tick(level.challenge.time_limit)


def outcome_of(world: World) -> Outcome:
    """The outcome of a battle that `is_over`."""
    return _OUTCOMES[world.outcome]


def result_of(level: Level, goals: Goals, world: World) -> Result:
    """The result of a battle that `is_over`."""
    stars = stars_for(level, goals, world.tick if world.outcome == WON else math.inf)
    units_lost = world.troops.count - world.troops.alive
    return Result(outcome_of(world), world.tick, stars, units_lost, state_hash(world))


def start(level: Level, attempt: Attempt) -> Battle | CommandedBattle:
    """An attempt's battle, before its first tick. An attempt that breaks a rule raises `ScenarioError`."""
    check_attempt(level, attempt)
    if level.kind == HOLD:
        return Battle(Plot(level).built(attempt), ARMY)
    return CommandedBattle(landed(level, attempt.landings), attempt.orders)


def replay(level: Level, attempt: Attempt, goals: Goals | None = None) -> Result:
    """Play an attempt at a valid level to its end. Pass the level's `goals` to save working them out again."""
    battle = start(level, attempt)
    while not is_over(level, battle.world):
        battle.step()
    return result_of(level, goals or goals_of(level), battle.world)
