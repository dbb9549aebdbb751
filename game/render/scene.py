"""Draws a whole world: its ground, walls, buildings, units and effects."""

from collections.abc import Sequence

from engine.grid.graph import unpad
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.world import World
from game.render import structures, units
from game.render.backdrop import Backdrop
from game.render.camera import Camera
from game.render.effects import Effects
from game.render.gates import GateRenderer
from game.render.ground import Ground
from game.render.heat import HeatMap
from game.render.kernels.figures import Figures
from game.render.kernels.marks import Marks, put_marks, put_zones
from game.render.kernels.projectiles import put_missiles
from game.render.kernels.site import put_ranges, put_shots, put_site, put_wall_damage, turn_barrels
from game.render.kernels.sprite_buffer import View, new_sprite_buffer
from game.render.render_context import RenderContext
from game.render.shake import Shake
from game.render.sprite_set import SpriteSet
from game.render.sprites import NO_SPRITES, SpriteBatch, Sprites, sprites


class Scene:
    """Draws one world in one panel. Each frame, call `update` and `fill`, then `draw` inside `RenderContext.panel`."""

    def __init__(self, stage: RenderContext, teams: bool = False) -> None:
        """With `teams`, colours tell the two sides apart rather than the unit types: red attacks and blue defends."""
        self._stage = stage
        self._teams = teams
        self._ground = Ground(stage)
        self._backdrop = Backdrop(stage)
        self._walls = SpriteBatch(stage)
        self._ranges = SpriteBatch(stage)
        self._dynamic = SpriteBatch(stage)
        self._site_sheet = new_sprite_buffer()
        self._damage_sheet = new_sprite_buffer()
        self._shot_sheet = new_sprite_buffer()
        self._missile_sheet = new_sprite_buffer()
        self._mark_sheet = new_sprite_buffer()
        self._zone_sheet = new_sprite_buffer()
        self._gates = GateRenderer()
        self.shake = Shake()
        self.effects = Effects(stage.atlas)
        self.units = units.UnitRenderer()
        self.view = View()
        self._sprite_set: SpriteSet | None = None
        self._world: World | None = None
        self._site_version = -1
        self._jumps = -1
        self._tick = -1
        self._repaints = 0
        self._battle_seconds = 0.0
        self._overtime_seconds = 0.0
        self._camera_view: tuple[float, ...] = ()
        self._below: list[Sprites] = []
        self._above: list[Sprites] = []
        self.by_group = False
        """Whether units show which group they are in, by a ring or, when zoomed out, as coloured dots."""
        self.others: Figures | None = None
        """Extra units to draw among the world's attackers. Set this before `update`."""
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
        tick = world.tick
        view = self.view
        cast = self.units
        changed = jumped or world is not self._world or world.site.version != self._site_version
        sprite_set = self._sprite_set
        if sprite_set is None or sprite_set.scenario is not scenario:
            sprite_set = SpriteSet(self._stage.atlas, scenario, sprite_set, self._teams)
            changed = True
        self._sprite_set = sprite_set
        self._jumps = jumps
        if jumped:
            self.effects.skip(world)
        if changed or camera.view != self._camera_view:
            self._update_static(world, sprite_set, camera, changed)
        if changed or tick != self._tick or self.others or cast.figures.count != len(world.troops.x):
            self._tick = tick
            cast.fill(world, sprite_set.units, self.others)
            if sprite_set.has_weapons:
                cast.arm(world, sprite_set.armament)
        battle_seconds = (tick + blend) / TICKS_PER_SECOND
        zoomed_in = self._ground.detailed
        self._update_clock(world, battle_seconds, seconds)
        view.blend = blend
        view.by_group = self.by_group and cast.grouped
        art = sprite_set.art
        building_sprites = sprite_set.building_sprites
        shots = NO_SPRITES
        if sprite_set.has_defences:
            turn_barrels(view, world, building_sprites, cast.figures, 1.0 if jumped else float(seconds))
            shots = self._shot_sheet.collect(put_shots, art, view, world, building_sprites, cast.figures)
        missiles = NO_SPRITES
        if sprite_set.has_weapons and not world.outcome:
            missiles = self._missile_sheet.collect(put_missiles, art, view, cast.figures)
        self._below = [
            self._site_sheet.collect(put_site, art, view, world, building_sprites),
            cast.ground_sprites(art, view),
        ]
        if zoomed_in:
            self._below.append(self._gates.advance(world, art, view, cast.figures, seconds))
            self._below.append(self._damage_sheet.collect(put_wall_damage, art, view, world.site, sprite_set.is_gate))
        if self.marks and sprite_set.has_defences:
            self._below.insert(0, self._zone_sheet.collect(put_zones, art, view, world, cast.figures))
        if self.marks:
            self._below.append(self._mark_sheet.collect(put_marks, art, view, world, cast.figures, self.marks))
        effect_sprites = self.effects.advance(world, sprite_set, cast.figures, battle_seconds, seconds, zoomed_in)
        self._above = [cast.body_sprites(art, view), missiles, shots, *effect_sprites]
        self.shake.advance(seconds)

    def _update_clock(self, world: World, battle_seconds: float, frame_seconds: float) -> None:
        """Set the time for animations.

        It runs on after a battle ends, so that winners keep jumping and the last unit to die finishes falling.
        """
        if not world.outcome:
            self._overtime_seconds = 0.0
        elif battle_seconds == self._battle_seconds:
            self._overtime_seconds += frame_seconds
        self._battle_seconds = battle_seconds
        self.view.seconds = battle_seconds + self._overtime_seconds

    def _update_static(self, world: World, sprite_set: SpriteSet, camera: Camera, changed: bool) -> None:
        """Update the layers that the backdrop caches: the ground, walls, ruins, flags and ranges."""
        site = world.site
        ground = self._ground
        self._world = world
        self._site_version = site.version
        self._camera_view = camera.view
        self._repaints += 1
        units.copy_camera_to_view(self.view, camera)
        if changed:
            self._gates.find(world, sprite_set)
        if ground.update(unpad(site.graph, site.kind), sprite_set.styles, camera, changed) or changed:
            walls = structures.wall_sprites(world, sprite_set, ground.cells) if ground.detailed else []
            flags = sprites(sprite_set.flag, *sprite_set.spawns.T)
            self._walls.fill([structures.ruin_sprites(world, sprite_set), *walls, flags])
        self._ranges.fill([self._shot_sheet.collect(put_ranges, sprite_set.art, self.view, site)])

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

        def paint() -> None:
            self._ground.draw(heat)
            self._walls.draw()
            self._ranges.draw()

        self._backdrop.draw((self._repaints, heat, heat and heat.version), paint, self._shake_px())

    def draw_dynamic(self) -> None:
        with self._stage.shifted(*self._shake_px()):
            self._dynamic.draw()

    def _shake_px(self) -> tuple[int, int]:
        stage = self._stage
        return self.shake.offset_px(stage.pixels_per_point) if stage.allows_shaking else (0, 0)
