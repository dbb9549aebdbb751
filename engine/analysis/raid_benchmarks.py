"""Benchmark: what a frame of `Raid` costs a game that storms a city with 1,000 units."""

import dataclasses
import math
import time

import numpy as np

from engine.analysis.timing import Spread
from engine.grid.kinds import BLOCKED
from engine.kernels import FloatTable, ints
from engine.nav.navgrid import NavGrid
from engine.raid import Action, Orders, Raid
from engine.scenario.generators.cities import city
from engine.scenario.model import Scenario

RAID_UNITS = 1_000
RAID_SECONDS = 30
"""Long enough to take in the first plans, the march and many falls."""
_FRAMES_PER_S = 60


class _Game:
    """The least that a game does: it walks its units to their waypoints, and deals their blows."""

    def __init__(self, scenario: Scenario, stacking: bool) -> None:
        kinds = scenario.kinds().values()
        kind_ids = scenario.kind_ids()
        self._cost = np.array([math.inf if kind.access == BLOCKED else kind.cost for kind in kinds])[kind_ids]
        self._grid = NavGrid(self._cost, np.array([kind.hp for kind in kinds])[kind_ids])
        self.raid = Raid(self._grid, "army", stacking=stacking)
        self._target_on = ints(kind_ids.shape, -1)
        self.target_hp: dict[int, float] = {}
        """By id, for the targets that stand."""
        for building in scenario.buildings:
            kind = scenario.building_types[building.type]
            hp = building.hp or kind.hp
            target = self.raid.add_target((building.x, building.y), size=kind.size, hp=hp)
            self._target_on[building.y : building.y + kind.size, building.x : building.x + kind.size] = target
            self.target_hp[target] = hp
        landings = [wave for wave in scenario.deployments for _ in range(wave.count)]
        self.positions: FloatTable = np.array([(wave.x + 0.5, wave.y + 0.5) for wave in landings])
        self._speeds = np.array([scenario.unit_types[wave.type].speed for wave in landings])
        self._dps = np.array([scenario.unit_types[wave.type].dps for wave in landings])
        self.units = self.raid.add_units(self.positions, speed=self._speeds, dps=self._dps)

    def carry_out(self, orders: Orders) -> None:
        walking = np.flatnonzero(orders.action == Action.MOVE)
        x, y = self.positions[walking].astype(int).T
        ahead = orders.waypoint[walking] - self.positions[walking]
        step_cells = self._speeds[walking] / self._cost[y, x] / _FRAMES_PER_S
        self.positions[walking] += ahead * (step_cells / np.hypot(*ahead.T))[:, None]
        hitting = orders.action == Action.ATTACK
        for (x, y), dps in zip(orders.cell[hitting].tolist(), self._dps[hitting].tolist(), strict=True):
            self._hit(x, y, dps / _FRAMES_PER_S)

    def _hit(self, x: int, y: int, damage: float) -> None:
        target = int(self._target_on[y, x])
        if target not in self.target_hp:
            self._grid.damage_wall((x, y), damage)
            return
        self.target_hp[target] -= damage
        self.raid.set_target_hp(target, self.target_hp[target])
        if self.target_hp[target] <= 0:
            del self.target_hp[target]


def _frame_milliseconds(stacking: bool, seconds: float) -> Spread:
    game = _Game(city(0, RAID_UNITS), stacking)
    frame_seconds: list[float] = []
    while game.target_hp and len(frame_seconds) < seconds * _FRAMES_PER_S:
        started = time.perf_counter()
        game.raid.update_units(game.units, game.positions)
        game.raid.think(1 / _FRAMES_PER_S)
        orders = game.raid.orders(game.units)
        frame_seconds.append(time.perf_counter() - started)
        game.carry_out(orders)
    return Spread.of(np.array(frame_seconds) * 1e3)


def frame_figures(seconds: float = RAID_SECONDS) -> dict[str, dict[str, float]]:
    """The time of `update_units`, `think` and `orders` together, in each frame of a raid's first seconds."""
    return {
        name: dataclasses.asdict(_frame_milliseconds(stacking, seconds))
        for name, stacking in (("stacking_on", True), ("stacking_off", False))
    }
