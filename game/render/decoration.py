"""Turns what happens in a world into sparks, dust, rubble and the names of sounds. It has its own random generator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assets_code import palette
from assets_code.damage import damage_stage
from engine.grid.graph import xy_of
from engine.kernels import NONE
from engine.sim.events import Event, Events
from engine.sim.world import World
from game.render.particles import Particles
from game.render.rubble import Rubble
from game.render.sprites import Sprites, tint
from game.render.units import blow_phase
from game.render.wardrobe import Wardrobe

_STRIKE_SECONDS = 0.06
"""Blows are looked for this often, which is finer than the eye can place a spark."""
_MOST_STRIKERS = 48
_MOST_FALLS_A_FRAME = 3
_MOST_PUFFS_A_FRAME = 12


def _centres(events: Events) -> NDArray[Any]:
    return np.stack([events["x"], events["y"]], axis=1) + 0.5


class Decoration:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self.particles, self.rubble = Particles(self._random), Rubble(self._random)
        self.sounds: set[str] = set()
        """What the last frame should sound like."""
        self._seen_events, self._seconds = 0, 0.0
        self._stages: dict[int, int] = {}

    def skip(self, world: World) -> None:
        """After a jump in time: clear the air, and take what has happened as old news."""
        self.particles.clear()
        self.rubble.clear()
        self._seen_events, self._stages = world.log.count, {}

    def advance(
        self, world: World, wardrobe: Wardrobe, battle_seconds: float, seconds: float, near: bool
    ) -> list[Sprites]:
        """Let `seconds` pass. Rubble is thrown only when the view is `near` enough to show it."""
        self.sounds = set()
        if world.log.count > self._seen_events:
            self._react(world, wardrobe, world.log.entries[self._seen_events : world.log.count], near)
        if not 0 <= battle_seconds - self._seconds < _STRIKE_SECONDS:
            if battle_seconds > self._seconds and not world.outcome:
                self._strike(world, wardrobe, battle_seconds)
            self._seconds = battle_seconds
        self._seen_events = world.log.count
        return [self.rubble.advance(seconds), self.particles.advance(seconds)]

    def _react(self, world: World, wardrobe: Wardrobe, events: Events, near: bool) -> None:
        kind = events["event"]
        puffs = events[(kind == Event.LANDED) | (kind == Event.DIED) | (kind == Event.EDITED)][:_MOST_PUFFS_A_FRAME]
        self.particles.burst(_centres(puffs), 4, wardrobe.dust, tint(palette.DUST), 0.5, 0.45)
        falls = events[(kind == Event.WALL_FELL) | (kind == Event.BUILDING_FELL)][:_MOST_FALLS_A_FRAME]
        for _, event, _, x, y in falls.tolist():
            span, colour = 1, int(wardrobe.kind_tints[wardrobe.kind_ids[y, x]])
            if event == Event.BUILDING_FELL:
                buildings = world.site.buildings
                xs, ys = xy_of(world.site.graph, buildings.cell)
                span = int(buildings.size[((xs == x) & (ys == y)).argmax()])
            if event == Event.BUILDING_FELL or not wardrobe.is_wall[wardrobe.kind_ids[y, x]]:
                colour = tint(palette.MASONRY)
            centre, pieces = (x + span / 2, y + span / 2), min(4 + 3 * span, 14)
            self.particles.burst(np.array([centre]), pieces, wardrobe.dust, tint(palette.DUST), 0.6 + 0.3 * span, 0.9)
            if near:
                self.rubble.throw(*centre, span, self._random.choice(wardrobe.rubble, pieces).tolist(), colour)
            self.sounds.add("collapse")
        if len(falls) and world.site.buildings.standing == 0:
            self.sounds.add("victory")

    def _strike(self, world: World, wardrobe: Wardrobe, battle_seconds: float) -> None:
        troops, site = world.troops, world.site
        ids = np.flatnonzero(troops.hit[: troops.landed] != NONE)
        ids = ids[:: 1 + len(ids) // _MOST_STRIKERS]
        ids = ids[np.floor(blow_phase(ids, battle_seconds)) > np.floor(blow_phase(ids, self._seconds))]
        if not len(ids):
            return
        targets, hands = troops.hit[ids], np.stack([troops.x[ids], troops.y[ids]], axis=1)
        corners, building = np.stack(xy_of(site.graph, targets), axis=1), site.building_at[targets]
        span = np.where(building == NONE, 1, site.buildings.size[building])[:, None] if len(site.buildings.size) else 1
        self.particles.burst(hands.clip(corners, corners + span), 3, wardrobe.spark, tint(palette.SPARK), 0.5, 0.3)
        self.sounds.add("hit")
        stages = damage_stage(site.graph.hp[targets] / np.maximum(site.full_hp[targets], 1e-9))
        for target, stage in zip(targets.tolist(), stages.tolist(), strict=True):
            if stage > self._stages.get(target, stage):
                self.sounds.add("crack")
            self._stages[target] = stage
