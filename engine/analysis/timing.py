"""Times a battle's ticks, and records where its units go."""

import array
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.battle import Battle
from engine.grid.graph import xy_of
from engine.kernels import NONE, Floats


@dataclass(frozen=True)
class Spread:
    """The mean, 99th percentile and maximum of some times, in milliseconds."""

    mean: float
    p99: float
    max: float

    @classmethod
    def of(cls, milliseconds: Floats) -> "Spread":
        if len(milliseconds) == 0:
            return cls(0.0, 0.0, 0.0)
        figures = milliseconds.mean(), np.quantile(milliseconds, 0.99), milliseconds.max()
        return cls(*(round(float(figure), 4) for figure in figures))


def play_timed(battle: Battle, max_seconds: float, after_tick: Callable[[Battle], None] | None = None) -> Spread:
    """Play a battle out and return the real time of its whole ticks. Prepare its kernels first."""
    seconds = array.array("d")
    while battle.goes_on(max_seconds):
        started = time.perf_counter()
        battle.step()
        seconds.append(time.perf_counter() - started)
        if after_tick:
            after_tick(battle)
    return Spread.of(np.array(seconds) * 1e3)


class Trace:
    """Each unit's position and target, tick by tick. Pass `record` as `after_tick`."""

    def __init__(self) -> None:
        self._columns = {"x": bytearray(), "y": bytearray(), "hit": bytearray()}
        self._ticks = 0

    def record(self, battle: Battle) -> None:
        troops = battle.world.troops
        graph = battle.world.site.graph
        x, y = xy_of(graph, troops.hit)
        self._columns["x"] += troops.x.astype(np.float32).data
        self._columns["y"] += troops.y.astype(np.float32).data
        self._columns["hit"] += np.where(troops.hit == NONE, NONE, y * graph.width + x).astype(np.int32).data
        self._ticks += 1

    def save(self, path: Path, units: int) -> None:
        """Write `x`, `y` and `hit` as arrays of ticks by units."""
        shape = (self._ticks, units)
        x = np.frombuffer(self._columns["x"], np.float32).reshape(shape)
        y = np.frombuffer(self._columns["y"], np.float32).reshape(shape)
        hit = np.frombuffer(self._columns["hit"], np.int32).reshape(shape)
        np.savez_compressed(path, x=x, y=y, hit=hit)
