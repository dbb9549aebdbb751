"""Turns the events in a world into sparks, dust, rubble and the names of sounds to play."""

import numpy as np

from assets_code import defenders, palette
from engine.grid.graph import cell_at
from engine.sim.events import Event, Events
from engine.sim.world import World
from game.render.area_effects import AreaEffects
from game.render.art import art_of
from game.render.atlas import Atlas
from game.render.kernels.figures import Figures
from game.render.kernels.particles import (
    ARROW,
    BLAST,
    CRACK,
    DEATH,
    DIG,
    FALL,
    HIT,
    SHOT,
    THROW,
    emit_effects,
    new_effect_cursor,
)
from game.render.kernels.site import Blows
from game.render.kernels.sprite_buffer import UNTINTED, View
from game.render.particles import Particles
from game.render.rubble import Rubble
from game.render.shake import Shake
from game.render.sprite_set import SpriteSet
from game.render.sprites import Sprites, tint
from game.render.traces import TraceMap

_MAX_FALLS_PER_FRAME = 3
_SHOCK_WAVE_PUFFS = 18
_SOUNDS = {
    HIT: "hit",
    CRACK: "crack",
    SHOT: "shot",
    DEATH: "death",
    FALL: "collapse",
    ARROW: "bow",
    THROW: "catapult",
    DIG: "pick",
    BLAST: "blast",
}


class Effects:
    """The visual and sound effects of one panel.

    They have their own random generator, so they never affect a battle.
    """

    def __init__(self, atlas: Atlas, trace_map: TraceMap, shake: Shake) -> None:
        self._trace_map = trace_map
        self._shake = shake
        self._atlas = atlas
        self._random = np.random.default_rng(0)
        self.particles = Particles(self._random)
        self.rubble = Rubble(self._random)
        self._area_effects = AreaEffects(atlas)
        self.sounds: set[str] = set()
        """The names of the sounds that the last frame set off."""
        self._cursor = new_effect_cursor(0, 0)

    @property
    def blows(self) -> Blows:
        return self._cursor.blows

    def skip(self, world: World) -> None:
        """Remove all effects and ignore the events so far. Call this after a jump in time."""
        self.particles.clear()
        self.rubble.clear()
        self._area_effects.clear()
        self._cursor = new_effect_cursor(len(world.site.kind), world.log.count)

    def shock_wave(self, x: float, y: float, radius_cells: float, colour: palette.Colour = palette.CREAM) -> None:
        """Show a ring that races out from a map position, and the dust that it raises."""
        self._area_effects.add_shock_wave(x, y, radius_cells, colour)
        angles = np.linspace(0, 2 * np.pi, _SHOCK_WAVE_PUFFS, endpoint=False)
        rim = (x, y) + 0.7 * radius_cells * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        self.particles.burst(rim, 1, art_of(self._atlas).dust, tint(palette.DUST), 0.8, 0.6)

    def volley(self, x: float, y: float, radius_cells: float, flight_seconds: float = 0.6) -> None:
        """Show arrows that fall on a circle round a map position. They land after about `flight_seconds`."""
        self._area_effects.add_volley(x, y, radius_cells, flight_seconds)

    def coins(self, x: float, y: float, count: int = 6) -> None:
        """Throw coins from a map position."""
        self.particles.burst([(x, y)], count, self._atlas.frame(defenders.coin_image), UNTINTED, 0.7, 0.9)

    def advance(
        self,
        world: World,
        sprite_set: SpriteSet,
        figures: Figures,
        view: View,
        battle_seconds: float,
        seconds: float,
        zoomed_in: bool,
    ) -> list[Sprites]:
        """Let `seconds` pass and return the effects' sprites. Rubble is thrown only if the view is `zoomed_in`."""
        if len(self._cursor.damage_stages) != len(world.site.kind):
            self.skip(world)
        first_new_event = self._cursor.events_seen
        flags = emit_effects(
            self.particles.pool,
            sprite_set.art,
            world,
            figures,
            self._cursor,
            self._trace_map.traces,
            float(battle_seconds),
        )
        self.sounds = set()
        if flags:
            self.sounds = {name for bit, name in _SOUNDS.items() if flags & bit}
        if flags & FALL:
            self._show_collapses(
                world, sprite_set, view, world.log.entries[first_new_event : world.log.count], zoomed_in
            )
        return [self.rubble.advance(seconds), self.particles.advance(seconds), *self._area_effects.advance(seconds)]

    def _show_collapses(self, world: World, sprite_set: SpriteSet, view: View, events: Events, zoomed_in: bool) -> None:
        """Throw dust and rubble for the walls and buildings in view that fell in these events, and shake the view."""
        kind = events["event"]
        site = world.site
        falls = events[(kind == Event.WALL_FELL.value) | (kind == Event.BUILDING_FELL.value)]
        is_across = (view.left <= falls["x"]) & (falls["x"] < view.right)
        falls = falls[is_across & (view.top <= falls["y"]) & (falls["y"] < view.bottom)]
        for _, event, _, x, y in falls[:_MAX_FALLS_PER_FRAME].tolist():
            size_cells = 1
            colour = int(sprite_set.kind_tints[sprite_set.kind_ids[y, x]])
            if event == Event.BUILDING_FELL:
                size_cells = int(site.buildings.size[(site.buildings.cell == cell_at(site.graph, x, y)).argmax()])
            if event == Event.BUILDING_FELL or not sprite_set.is_wall[sprite_set.kind_ids[y, x]]:
                colour = tint(palette.MASONRY)
            centre = (x + size_cells / 2, y + size_cells / 2)
            pieces = min(4 + 3 * size_cells, 14)
            self.particles.burst(centre, pieces, sprite_set.dust, tint(palette.DUST), 0.6 + 0.3 * size_cells, 0.9)
            if zoomed_in:
                self._shake.add_collapse(size_cells)
                self.rubble.throw(*centre, size_cells, np.resize(sprite_set.rubble, pieces).tolist(), colour)
        if site.buildings.required_standing == 0:
            self.sounds.add("victory")
