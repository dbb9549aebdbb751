"""One world, drawn whole: ground, walls, buildings, units and decoration."""

from collections.abc import Sequence

from engine.grid.graph import unpad
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.sim.world import World
from game.render import structures, units
from game.render.backdrop import Backdrop
from game.render.camera import Camera
from game.render.effects import Decoration
from game.render.ground import Ground
from game.render.heat import HeatMap
from game.render.kernels.figures import Figures
from game.render.kernels.marks import Marks, put_marks
from game.render.kernels.site import put_ranges, put_shots, put_site, turn_barrels
from game.render.kernels.sprite_buffer import View, new_sheet
from game.render.render_context import Stage
from game.render.sprite_set import SpriteSet
from game.render.sprites import NO_SPRITES, Batch, Sprites, sprites


class Scene:
    """Each frame: `update`, then `fill`, then `draw` inside `Stage.panel`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._ground = Ground(stage)
        self._backdrop = Backdrop(stage)
        self._walls = Batch(stage)
        self._ranges = Batch(stage)
        self._moving = Batch(stage)
        self._site_sheet = new_sheet()
        self._shot_sheet = new_sheet()
        self._mark_sheet = new_sheet()
        self.decoration = Decoration()
        self.cast = units.Cast()
        self.view = View()
        self._sprite_set: SpriteSet | None = None
        self._world: World | None = None
        self._version = self._jumps = self._tick = -1
        self._repaints = 0
        self._battle_seconds = 0.0
        self._overtime_seconds = 0.0
        self._looked: tuple[float, ...] = ()
        self._below: list[Sprites] = []
        self._above: list[Sprites] = []
        self.by_group = False
        """Whether units that share a plan show their group: by a ring, or from afar as dots."""
        self.others: Figures | None = None
        """Units to draw among the world's attackers. Set it before `update`."""
        self.marks: Marks | None = None
        """A route to draw beneath the units. Set it before `update`."""

    def update(
        self, world: World, scenario: Scenario, camera: Camera, blend: float, seconds: float, jumps: int = 0
    ) -> None:
        """Catch up with a world, `seconds` of decoration later. `jumps` changes when it was reset or rewound."""
        jumped = jumps != self._jumps
        tick = world.tick
        view = self.view
        cast = self.cast
        changed = jumped or world is not self._world or world.site.version != self._version
        if (sprite_set := self._sprite_set) is None or sprite_set.scenario is not scenario:
            sprite_set = SpriteSet(self._stage.atlas, scenario, sprite_set)
            changed = True
        self._sprite_set = sprite_set
        self._jumps = jumps
        if jumped:
            self.decoration.skip(world)
        if changed or camera.view != self._looked:
            self._update_still(world, sprite_set, camera, changed)
        if changed or tick != self._tick or self.others or cast.figures.count != len(world.troops.x):
            self._tick = tick
            cast.fill(world, sprite_set.units, self.others)
        battle_seconds = (tick + blend) / TICKS_PER_SECOND
        near = self._ground.detailed
        # Winners go on jumping, and the last to die goes on falling, after the clock has stopped.
        stopped = battle_seconds == self._battle_seconds
        self._overtime_seconds = self._overtime_seconds + seconds * stopped if world.outcome else 0.0
        self._battle_seconds = battle_seconds
        view.seconds = battle_seconds + self._overtime_seconds
        view.blend = blend
        view.by_group = self.by_group and cast.grouped
        art = sprite_set.art
        works = sprite_set.works
        shots = NO_SPRITES
        if sprite_set.armed:
            turn_barrels(view, world, works, cast.figures, 1.0 if jumped else float(seconds))
            shots = self._shot_sheet.written(put_shots, art, view, world, works, cast.figures)
        self._below = [self._site_sheet.written(put_site, art, view, world, works, near), cast.footing(art, view)]
        if self.marks:
            self._below.append(self._mark_sheet.written(put_marks, art, view, world, cast.figures, self.marks))
        air = self.decoration.advance(world, sprite_set, battle_seconds, seconds, near)
        self._above = [cast.bodies(art, view), shots, *air]

    def _update_still(self, world: World, sprite_set: SpriteSet, camera: Camera, changed: bool) -> None:
        """What the backdrop holds."""
        site = world.site
        ground = self._ground
        self._world = world
        self._version = site.version
        self._looked = camera.view
        self._repaints += 1
        units.look_through(self.view, camera)
        if ground.update(unpad(site.graph, site.kind), sprite_set.styles, camera, changed) or changed:
            walls = structures.wall_sprites(world, sprite_set, ground.cells) if ground.detailed else []
            flags = sprites(sprite_set.flag, *sprite_set.spawns.T)
            self._walls.fill([structures.ruin_sprites(world, sprite_set), *walls, flags])
        self._ranges.fill([self._shot_sheet.written(put_ranges, sprite_set.art, self.view, site)])

    def fill(self, under_units: Sequence[Sprites] = (), on_top: Sequence[Sprites] = ()) -> None:
        self._moving.fill([*self._below, *under_units, *self._above, *on_top])

    def draw(self, heat: HeatMap | None = None) -> None:
        self.draw_still(heat)
        self.draw_moving()

    def draw_still(self, heat: HeatMap | None = None) -> None:
        """On a software renderer this waits for all that is queued, so do it for every panel before the rest."""

        def paint() -> None:
            self._ground.draw(heat)
            self._walls.draw()
            self._ranges.draw()

        self._backdrop.draw((self._repaints, heat, heat and heat.version), paint)

    def draw_moving(self) -> None:
        self._moving.draw()
