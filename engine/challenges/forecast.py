"""Plays an attempt ahead, to show the player its routes and its time.

Each function here is a generator that yields after every tick, so that a window can spread it over frames.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from msgspec.structs import replace

from engine.battle import Battle, Event
from engine.challenges.commanded_battle import CommandedBattle
from engine.challenges.hold import Plot
from engine.challenges.model import Attempt, Level, Order
from engine.challenges.replay import Result, is_over, result_of
from engine.challenges.scoring import ARMY, Goals
from engine.grid.graph import xy_of
from engine.kernels import NONE, Ints, IntTable
from engine.scenario import limits
from engine.scenario.shapes import Cell
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.events import Events

_Value = TypeVar("_Value")
Steps: TypeAlias = Generator[None, None, _Value]
_PROGRESS_TICKS = 5 * TICKS_PER_SECOND


@dataclass(frozen=True, eq=False)
class Forecast:
    """How a battle will go."""

    result: Result
    starts: IntTable
    ends: IntTable
    """Each step that some unit takes, from one cell (x, y) to the next."""
    groups: Ints
    """In a commanded battle, the index of the group that takes each step."""
    events: Events

    def cells_of(self, event: Event) -> list[Cell]:
        """Where the events of one kind happen, in order."""
        return self.events[self.events["event"] == event][["x", "y"]].tolist()


def play_ahead(
    level: Level,
    goals: Goals,
    battle: Battle | CommandedBattle,
    from_tick: int = 0,
    on_progress: Callable[[Forecast], None] | None = None,
) -> Steps[Forecast]:
    """Play a new battle until it is over or at rest, and note the steps that are taken after a tick.

    Now and then, `on_progress` gets the forecast as far as it has come.
    """
    world = battle.world
    cells_by_tick = []
    while not (is_over(level, world) or (isinstance(battle, CommandedBattle) and battle.is_at_rest)):
        battle.step()
        if world.tick >= from_tick:
            cells_by_tick.append(world.troops.cell.copy())
        if on_progress and world.tick % _PROGRESS_TICKS == 0:
            on_progress(_summarise(level, goals, battle, cells_by_tick))
        yield
    return _summarise(level, goals, battle, cells_by_tick)


def _summarise(level: Level, goals: Goals, battle: Battle | CommandedBattle, cells_by_tick: list[Ints]) -> Forecast:
    world = battle.world
    troops = world.troops
    cells = np.array(cells_by_tick, np.int32).reshape(-1, len(troops.cell))
    ticks, units = np.nonzero((cells[:-1] != cells[1:]) & (cells[:-1] > 0))  # Until it lands, a unit's cell is 0.
    groups = troops.group[units] if isinstance(battle, CommandedBattle) else np.full(len(units), NONE)
    steps = np.unique(np.stack([groups, cells[ticks, units], cells[ticks + 1, units]], axis=1), axis=0)
    starts, ends = (np.stack(xy_of(world.site.graph, steps[:, column]), axis=1) for column in (1, 2))
    events = world.log.entries[: world.log.count]
    return Forecast(result_of(level, goals, world), starts, ends, steps[:, 0], events)


@dataclass(frozen=True, eq=False)
class Ways:
    """The army's two ways to deal with the walls on a level's dial."""

    through: Forecast
    around: Forecast


def compare_ways(level: Level, goals: Goals, attempt: Attempt) -> Steps[Ways | None]:
    """Play a Hold level both ways. There is nothing to compare if the army leaves the walls alone at their weakest.

    To go round, the army is given walls that it cannot break. To go through, it is ordered to do what it does at the
    least strength.
    """
    plot = Plot(level)
    weakest = yield from play_ahead(level, goals, Battle(plot.built(replace(attempt, strength=0)), ARMY))
    if not set(weakest.cells_of(Event.WALL_FELL)).intersection(plot.dial_walls):
        return None
    falls = weakest.events[np.isin(weakest.events["event"], (Event.WALL_FELL, Event.BUILDING_FELL))]
    targets = tuple(falls[["x", "y"]].tolist())
    orders = [Order(number + 1, targets) for number in range(len(level.scenario.deployments))]
    through = yield from play_ahead(level, goals, CommandedBattle(plot.built(attempt), orders))
    unbreakable = plot.built(replace(attempt, strength=int(limits.HP)))
    around = yield from play_ahead(level, goals, Battle(unbreakable, ARMY))
    return Ways(through, around)
