"""Draws a whole world: its ground, walls, buildings, units and effects."""

from collections.abc import Sequence

from assets_code import palette
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.world import World
from game.render import units
from game.render.camera import Camera
from game.render.effects import Effects
from game.render.gates import GateRenderer
from game.render.heat import HeatMap
from game.render.kernels.figures import note_wounds
from game.render.kernels.marks import Marks, put_marks, put_zones
from game.render.kernels.projectiles import put_missiles
from game.render.kernels.scenery import put_flags, put_ripples
from game.render.kernels.site import put_shots, put_site, put_site_bars, put_wall_damage, turn_barrels
from game.render.kernels.sprite_buffer import FLASH_SECONDS, View, new_sprite_buffer
from game.render.mobs import MobSpreader
from game.render.render_context import RenderContext
from game.render.shake import Shake
from game.render.sprite_set import SpriteSet
from game.render.sprites import SpriteBatch, Sprites, tint
from game.render.static_layers import StaticLayers

MAX_EFFECT_STEP_SECONDS = 0.05
"""After a slow frame, a tab moves effects on by no more than this, which keeps the rubble's physics stable."""
_HOSTILE_RANGE = tint(palette.ATTACKER_RED, 0.85)
_FRIENDLY_RANGE = tint(palette.CREAM, 0.7)


class Scene:
    """Draws one world in one panel. Each frame, call `update` and `fill`, then `draw` inside `RenderContext.panel`."""

    def __init__(self, stage: RenderContext, teams: bool = False) -> None:
        """With `teams`, colours tell the two sides apart rather than the unit types: red attacks and blue defends."""
        self._stage = stage
        self._teams = teams
        self._static = StaticLayers(stage, _FRIENDLY_RANGE if teams else _HOSTILE_RANGE)
        self._dynamic = SpriteBatch(stage)
        self._site_sheet = new_sprite_buffer()
        self._damage_sheet = new_sprite_buffer()
        self._bar_sheet = new_sprite_buffer()
        self._shot_sheet = new_sprite_buffer()
        self._missile_sheet = new_sprite_buffer()
        self._mark_sheet = new_sprite_buffer()
        self._zone_sheet = new_sprite_buffer()
        self._ripple_sheet = new_sprite_buffer()
        self._flag_sheet = new_sprite_buffer()
        self._gates = GateRenderer()
        self._mobs = MobSpreader()
        self.traces = self._static.traces
        self.shake = Shake()
        self.effects = Effects(stage.atlas, self.traces, self.shake)
        self.units = units.UnitRenderer()
        self.view = View(shows_aims=not teams)
        self._sprite_set: SpriteSet | None = None
        self._world: World | None = None
        self._site_version = -1
        self._jumps = -1
        self._filled_for = (-1, False)
        self._battle_seconds = 0.0
        self._overtime_seconds = 0.0
        self.scenery_seconds = 0.0
        """The clock of water and flags, which runs whether or not the battle does."""
        self._camera_view: tuple[float, ...] = ()
        self._below: list[Sprites] = []
        self._above: list[Sprites] = []
        self.shakes = True
        """Whether this scene ever shakes. The player's setting is `RenderContext.allows_shaking`."""
        self.by_group = False
        """Whether units show which group they are in, by a ring or, when zoomed out, as coloured dots."""
        self.spreads_mobs = not teams
        """Whether units that share a cell are drawn as a mob round it. Siege's units have bodies of their own."""
        self.marks: Marks | None = None
        """The debug marks to draw beneath the units. Set this before `update`."""

    def update(
        self, world: World, scenario: Scenario, camera: Camera, blend: float, seconds: float, jumps: int = 0
    ) -> None:
        """Bring the sprites up to date with a world, and move the effects on by `seconds`.

        `blend` is how far the frame is between the last two ticks. Pass a new value of `jumps` whenever the world has
        been reset or rewound.
        """
        jumped = jumps != self._jumps
        view = self.view
        changed = jumped or world is not self._world or world.site.version != self._site_version
        sprite_set = self._sprite_set
        if sprite_set is None or sprite_set.scenario is not scenario:
            sprite_set = SpriteSet(self._stage.atlas, scenario, sprite_set, self._teams)
            changed = True
        self._sprite_set = sprite_set
        self._world = world
        self._site_version = world.site.version
        self._jumps = jumps
        if jumped:
            self.effects.skip(world)
        if changed:
            self._gates.find(world, sprite_set)
        if changed or camera.view != self._camera_view:
            self._camera_view = camera.view
            units.copy_camera_to_view(view, camera)
            self._static.update(world, sprite_set, camera, view, changed)
        self._static.count_frame()
        self._update_figures(world, sprite_set, changed, jumped)
        self._update_clock(world, (world.tick + blend) / TICKS_PER_SECOND, seconds)
        view.blend = blend
        view.by_group = self.by_group and self.units.grouped
        view.shows_every_bar = self.marks is not None
        if sprite_set.has_defences:
            turn_barrels(
                view, world, sprite_set.building_sprites, self.units.figures, 1.0 if jumped else float(seconds)
            )
        self.shake.advance(seconds)
        self._above = self._sprites_above(world, sprite_set, seconds)  # This comes first, as it notes the blows.
        self._below = self._sprites_below(world, sprite_set, seconds)

    def _update_figures(self, world: World, sprite_set: SpriteSet, changed: bool, jumped: bool) -> None:
        cast = self.units
        state = (world.tick, self.spreads_mobs)
        if not changed and state == self._filled_for and cast.figures.count == len(world.troops.x):
            return
        self._filled_for = state
        cast.fill(world, sprite_set.units)
        if sprite_set.has_weapons:
            cast.arm(world, sprite_set.armament)
        if self.spreads_mobs:
            self._mobs.spread(cast.figures, world, self.view)
        # The wounds that a jump reveals are not new, so they must not flash.
        note_wounds(cast.figures, world.tick / TICKS_PER_SECOND - (2 * FLASH_SECONDS if jumped else 0.0))
        self.traces.follow_figures(cast.figures, world.tick)

    def _update_clock(self, world: World, battle_seconds: float, frame_seconds: float) -> None:
        """Set the time for animations.

        It runs on after a battle ends, so that winners keep jumping and the last unit to die finishes falling.
        """
        if not world.outcome:
            self._overtime_seconds = 0.0
        elif battle_seconds == self._battle_seconds:
            self._overtime_seconds += frame_seconds
        self._battle_seconds = battle_seconds
        self.scenery_seconds += frame_seconds
        self.view.seconds = battle_seconds + self._overtime_seconds

    def _sprites_below(self, world: World, sprite_set: SpriteSet, seconds: float) -> list[Sprites]:
        """Return the moving sprites that lie beneath the units, from the lowest up."""
        art = sprite_set.art
        view = self.view
        site = world.site
        figures = self.units.figures
        blows = self.effects.blows
        parts = []
        if not self.marks:
            parts.append(
                self._ripple_sheet.collect(put_ripples, art, view, site, sprite_set.is_water, self.scenery_seconds)
            )
        elif sprite_set.has_defences:
            parts.append(self._zone_sheet.collect(put_zones, art, view, world, figures))
        parts.append(self.units.ground_sprites(art, view))
        parts.append(self._site_sheet.collect(put_site, art, view, world, sprite_set.building_sprites, blows))
        parts.append(self._flag_sheet.collect(put_flags, view, site, sprite_set.flags, self.scenery_seconds))
        if self._static.ground.detailed:
            parts.append(self._gates.advance(world, art, view, figures, seconds))
            parts.append(self._damage_sheet.collect(put_wall_damage, art, view, site, sprite_set.posts, blows))
        if self.marks:
            parts.append(self._mark_sheet.collect(put_marks, art, view, world, figures, self.marks))
        return parts

    def _sprites_above(self, world: World, sprite_set: SpriteSet, seconds: float) -> list[Sprites]:
        """Return the units and what is in the air above them, from the lowest up."""
        art = sprite_set.art
        view = self.view
        figures = self.units.figures
        zoomed_in = self._static.ground.detailed
        parts = [self.units.body_sprites(art, view)]
        if sprite_set.has_weapons and not world.outcome:
            parts.append(self._missile_sheet.collect(put_missiles, art, view, figures))
        if sprite_set.has_defences:
            parts.append(self._shot_sheet.collect(put_shots, art, view, world, sprite_set.building_sprites, figures))
        parts += self.effects.advance(world, sprite_set, figures, view, self._battle_seconds, seconds, zoomed_in)
        parts.append(self._bar_sheet.collect(put_site_bars, art, view, world.site, self.effects.blows, zoomed_in))
        if self._teams:
            parts.append(self.units.hero_sprites(art, view))
        return parts

    def fill(self, under_units: Sequence[Sprites] = (), on_top: Sequence[Sprites] = ()) -> None:
        """Upload this frame's moving sprites, with any extra ones to go under the units or on top of everything."""
        self._dynamic.fill([*self._below, *under_units, *self._above, *on_top])

    def draw(self, heat: HeatMap | None = None) -> None:
        self.draw_static(heat)
        self.draw_dynamic()

    def draw_static(self, heat: HeatMap | None = None) -> None:
        """Draw the ground, walls and ranges.

        A software renderer finishes all queued drawing first, so call this for every panel before any `draw_dynamic`.
        """
        self._static.draw(heat, self._shake_px())

    def draw_dynamic(self) -> None:
        with self._stage.shifted(*self._shake_px()):
            self._dynamic.draw()

    def _shake_px(self) -> tuple[int, int]:
        stage = self._stage
        return self.shake.offset_px(stage.pixels_per_point) if self.shakes and stage.allows_shaking else (0, 0)
