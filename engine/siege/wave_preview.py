"""Plays the next wave against only the walls and guns, up to the first blow on the base, and records its trails."""

import numpy as np

from engine.kernels import Bools, FloatTable
from engine.siege.campaign import Campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.state import BASE
from engine.siege.transitions import Enemy

_SAMPLE_PERIOD_TICKS = 12
_MIN_SEGMENT_CELLS = 0.2
"""A unit that has moved less than this between two samples adds nothing to its trail."""
_SAMPLED_TRAILS = 10
"""This many attackers leave a trail, as well as those who strike the first blow on the base."""


class WavePreview:
    def __init__(self, campaign: Campaign, options: FightOptions) -> None:
        self.fight = Fight(campaign, options, with_defenders=False)
        rows = len(self.fight.world.troops.x)
        self._leaves_trail = np.zeros(rows, bool)
        self._leaves_trail[np.linspace(self.fight.siege.first_attacker, rows - 1, _SAMPLED_TRAILS).astype(int)] = True
        self._last_positions = np.full((rows, 2), np.nan)
        self._samples: list[tuple[Bools, FloatTable]] = []
        """For each sample, which units advanced, and every unit's segment since the sample before."""

    @property
    def reaches_base(self) -> bool:
        site = self.fight.world.site
        return bool(site.damaged[site.buildings.cell[BASE]])

    @property
    def finished(self) -> bool:
        return self.reaches_base or self.fight.outcome is not None

    @property
    def sample_count(self) -> int:
        return len(self._samples)

    def step(self) -> None:
        """Play one tick."""
        self.fight.step()
        if self.fight.world.tick % _SAMPLE_PERIOD_TICKS == 1 or self.finished:
            self._take_sample()

    def _take_sample(self) -> None:
        siege = self.fight.siege
        positions = np.stack([siege.bodies.x, siege.bodies.y], axis=1)
        positions[~siege.bodies.active] = np.nan
        has_moved = np.hypot(*(positions - self._last_positions).T) > _MIN_SEGMENT_CELLS
        is_advancing = np.isin(siege.enemy_machine.state, (Enemy.MARCH, Enemy.BESIEGE))
        segments = np.hstack([self._last_positions, positions])
        self._samples.append((has_moved & is_advancing, segments))
        self._last_positions = positions

    def run(self) -> "WavePreview":
        """Play to the end, and return the preview itself."""
        while not self.finished:
            self.step()
        return self

    def trails(self) -> FloatTable:
        """The paths that some of the attackers took, as rows of (from x, from y, to x, to y)."""
        world = self.fight.world
        is_striking_base = world.troops.hit == world.site.buildings.cell[BASE]
        shown = self._leaves_trail | is_striking_base
        parts = [segments[advanced & shown] for advanced, segments in self._samples]
        return np.concatenate([np.zeros((0, 4)), *parts])
