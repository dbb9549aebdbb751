"""Turns what `army` does in a Storm level into orders that a player could give."""

from engine.battle import Battle, Event
from engine.challenges.model import Attempt, Level, Order
from engine.challenges.replay import is_over
from engine.challenges.scoring import ARMY
from engine.grid.graph import xy_of
from engine.kernels import NONE
from engine.scenario.shapes import Cell


def imitate_army(level: Level) -> Attempt:
    """Land where `army` does, and have each group hit what its first unit hit and then whatever is left.

    `army` can also split a group and choose its every step, so the imitation may be slower. Replay it to find out.
    """
    battle = Battle(level.scenario, ARMY)
    world = battle.world
    waves = level.scenario.deployments
    leaders = [0] * len(waves)
    next_id = 0
    for index in sorted(range(len(waves)), key=lambda index: waves[index].time):
        leaders[index] = next_id
        next_id += waves[index].count
    targets: list[dict[Cell, None]] = [{} for _ in waves]
    while not is_over(level, world):
        battle.step()
        for hit, group_targets in zip(world.troops.hit[leaders].tolist(), targets, strict=True):
            if hit != NONE:
                group_targets[xy_of(world.site.graph, hit)] = None
    events = battle.events
    falls = events[events["event"] == Event.BUILDING_FELL][["x", "y"]].tolist()
    leftovers = dict.fromkeys(falls)
    orders = tuple(Order(number, tuple(cells | leftovers)) for number, cells in enumerate(targets, 1))
    return Attempt(landings=tuple((wave.x, wave.y) for wave in waves), orders=orders)
