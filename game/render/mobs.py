"""Keeps the bodies of a panel's mobs in step with its battle."""

from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.world import World
from game.render.kernels.figures import Figures
from game.render.kernels.mobs import move_mobs, new_mobs, show_mobs
from game.render.kernels.sprite_buffer import View

_MAX_TICKS_PER_STEP = 8
"""After a longer gap than this, such as a seek, the bodies are placed anew."""
_SETTLING_STEPS = 30
_SETTLING_BUDGET = 15_000
"""Bodies that are placed anew get steps to settle in, but no more than this many steps of a body in all."""


class MobSpreader:
    def __init__(self) -> None:
        self._mobs = new_mobs(0, 0)
        self._tick = 0
        self._ticks_per_step = 1

    def spread(self, figures: Figures, world: World, view: View) -> None:
        """Move the attackers' figures from their true positions to their places in their mobs."""
        ticks = abs(world.tick - self._tick)
        self._tick = world.tick
        cells = len(world.site.kind)
        is_new = (len(figures.x), cells) != (len(self._mobs.x), len(self._mobs.first_in_cell))
        if is_new:
            self._mobs = new_mobs(len(figures.x), cells)
        if is_new or ticks > _MAX_TICKS_PER_STEP or world.tick == 0:
            self._settle(figures, world, view)
        else:
            move_mobs(self._mobs, world, view, figures, ticks / TICKS_PER_SECOND)
            self._ticks_per_step = ticks or self._ticks_per_step
        show_mobs(figures, self._mobs, world, self._ticks_per_step, self._ticks_per_step / TICKS_PER_SECOND)

    def _settle(self, figures: Figures, world: World, view: View) -> None:
        mobs = self._mobs
        mobs.is_placed[:] = False
        for _ in range(min(1 + _SETTLING_BUDGET // max(figures.count, 1), _SETTLING_STEPS)):
            move_mobs(mobs, world, view, figures, 1 / TICKS_PER_SECOND)
        mobs.last_x[:] = mobs.x
        mobs.last_y[:] = mobs.y
