"""Turns what happens in a world into sparks, dust, rubble and the names of sounds. It has its own random generator."""

import numpy as np

from assets_code import palette
from engine.grid.graph import cell_at
from engine.sim.events import Event, Events
from engine.sim.world import World
from game.render.kernels.particles import CRACK, DEATH, FALL, HIT, SHOT, Watch, stir
from game.render.particles import Particles
from game.render.rubble import Rubble
from game.render.sprite_set import SpriteSet
from game.render.sprites import Sprites, tint

_MOST_FALLS_A_FRAME = 3
_SOUNDS = {HIT: "hit", CRACK: "crack", SHOT: "shot", DEATH: "death", FALL: "collapse"}


class Decoration:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        self.particles, self.rubble = Particles(self._random), Rubble(self._random)
        self.sounds: set[str] = set()
        """What the last frame should sound like."""
        self._watch = Watch(np.zeros(0, np.uint8))

    def skip(self, world: World) -> None:
        """After a jump in time: clear the air, and take what has happened as old news."""
        self.particles.clear()
        self.rubble.clear()
        self._watch = Watch(np.zeros(len(world.site.kind), np.uint8), world.log.count, np.inf)

    def advance(
        self, world: World, sprite_set: SpriteSet, battle_seconds: float, seconds: float, near: bool
    ) -> list[Sprites]:
        """Let `seconds` pass. Rubble is thrown only when the view is `near` enough to show it."""
        if len(self._watch.stages) != len(world.site.kind):
            self.skip(world)
        seen = self._watch.events
        noticed = stir(self.particles.motes, sprite_set.art, world, self._watch, float(battle_seconds))
        self.sounds = {name for bit, name in _SOUNDS.items() if noticed & bit} if noticed else set()
        if noticed & FALL:
            self._collapse(world, sprite_set, world.log.entries[seen : world.log.count], near)
        return [self.rubble.advance(seconds), self.particles.advance(seconds)]

    def _collapse(self, world: World, sprite_set: SpriteSet, events: Events, near: bool) -> None:
        kind = events["event"]
        site = world.site
        falls = events[(kind == Event.WALL_FELL.value) | (kind == Event.BUILDING_FELL.value)][:_MOST_FALLS_A_FRAME]
        for _, event, _, x, y in falls.tolist():
            span = 1
            colour = int(sprite_set.kind_tints[sprite_set.kind_ids[y, x]])
            if event == Event.BUILDING_FELL:
                span = int(site.buildings.size[(site.buildings.cell == cell_at(site.graph, x, y)).argmax()])
            if event == Event.BUILDING_FELL or not sprite_set.is_wall[sprite_set.kind_ids[y, x]]:
                colour = tint(palette.MASONRY)
            centre = (x + span / 2, y + span / 2)
            pieces = min(4 + 3 * span, 14)
            self.particles.burst(centre, pieces, sprite_set.dust, tint(palette.DUST), 0.6 + 0.3 * span, 0.9)
            if near:
                self.rubble.throw(*centre, span, np.resize(sprite_set.rubble, pieces).tolist(), colour)
        if site.buildings.standing == 0:
            self.sounds.add("victory")
