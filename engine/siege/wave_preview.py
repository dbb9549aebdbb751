"""The preview: the next wave played out against the walls and cannons alone, as far as its first blow on the base."""

import numpy as np

from engine.kernels import Bools, FloatTable
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege.campaign import Campaign
from engine.siege.fight import Fight, Stance
from engine.siege.maps import Cell
from engine.siege.transitions import Enemy
from engine.sim.events import Event

_SAMPLE_TICKS = 12
_LEAST_STRIDE_CELLS = 0.2
_SCOUTS = 6
"""How many of the attackers leave a trail, beside those who strike the first blow on the base."""


class WavePreview:
    def __init__(self, game: Campaign, stance: Stance) -> None:
        self.fight = Fight(game, stance, defended=False)
        first = self.fight.siege.first_attacker
        units = len(self.fight.world.troops.x)
        self._scouts = np.isin(np.arange(units), np.linspace(first, units - 1, _SCOUTS).astype(int))
        self._last = np.full((units, 2), np.nan)
        self._strides: list[tuple[Bools, FloatTable]] = []

    @property
    def reaches_base(self) -> bool:
        site = self.fight.world.site
        return bool(site.damaged[site.buildings.cell[0]])

    @property
    def finished(self) -> bool:
        return self.reaches_base or self.fight.verdict is not None

    @property
    def samples(self) -> int:
        return len(self._strides)

    def step(self) -> None:
        self.fight.step()
        if self.fight.world.tick % _SAMPLE_TICKS == 1 or self.finished:
            siege = self.fight.siege
            attackers = np.s_[: len(self._last)]
            places = np.stack([siege.bodies.x[attackers], siege.bodies.y[attackers]], axis=1)
            places[~siege.bodies.active[attackers]] = np.nan
            advancing = np.isin(siege.enemies.state[attackers], (Enemy.MARCH, Enemy.BESIEGE))
            onward = advancing & (np.hypot(*(places - self._last).T) > _LEAST_STRIDE_CELLS)
            self._strides.append((onward, np.hstack([self._last, places])))
            self._last = places

    def run(self) -> "WavePreview":
        while not self.finished:
            self.step()
        return self

    def trails(self) -> FloatTable:
        """Rows of (x, y, to x, to y): the ways that some of the attackers took."""
        world = self.fight.world
        shown = self._scouts | (world.troops.hit[: len(self._last)] == world.site.buildings.cell[0])
        return np.concatenate([np.zeros((0, 4)), *(strides[onward & shown] for onward, strides in self._strides)])

    def fallen(self, event: Event) -> list[tuple[float, Cell]]:
        """When and where each wall (WALL_FELL) or building (BUILDING_FELL) came down, in order."""
        log = self.fight.world.log
        events = log.entries[: log.count]
        return [(tick / TICKS_PER_SECOND, (x, y)) for tick, _, _, x, y in events[events["event"] == event].tolist()]
