"""The preview: the next wave played out against the walls and cannons alone, as far as its first blow on the base."""

import numpy as np

from engine.kernels import FloatTable
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege.campaign import Campaign
from engine.siege.fight import Fight, Stance
from engine.siege.maps import Cell
from engine.siege.states import Enemy
from engine.sim.events import Event

_SAMPLE_TICKS = 12
_SCOUTS = 6
"""How many of the attackers leave a trail."""


class Rehearsal:
    def __init__(self, game: Campaign, stance: Stance) -> None:
        self.fight = Fight(game, stance, defended=False)
        units = self.fight.field.commander
        self._scouts = np.unique(np.linspace(0, units - 1, _SCOUTS).astype(int))
        self._last = np.full((len(self._scouts), 2), np.nan)
        self._strides: list[FloatTable] = []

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
            field, scouts = self.fight.field, self._scouts
            places = np.stack([field.bodies.x[scouts], field.bodies.y[scouts]], axis=1)
            places[~field.bodies.active[scouts]] = np.nan
            onward = (field.enemies.state[scouts] == Enemy.MARCH) & (np.hypot(*(places - self._last).T) > 0.15)
            self._strides.append(np.hstack([self._last, places])[onward])
            self._last = places

    def run(self) -> "Rehearsal":
        while not self.finished:
            self.step()
        return self

    def trails(self) -> FloatTable:
        """Rows of (x, y, to x, to y): the ways that some of the attackers took."""
        return np.concatenate([np.zeros((0, 4)), *self._strides])

    def fallen(self, event: Event) -> list[tuple[float, Cell]]:
        """When and where each wall (WALL_FELL) or building (BUILDING_FELL) came down, in order."""
        log = self.fight.world.log
        events = log.entries[: log.count]
        return [(tick / TICKS_PER_SECOND, (x, y)) for tick, _, _, x, y in events[events["event"] == event].tolist()]
