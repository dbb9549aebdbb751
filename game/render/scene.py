"""One world, drawn whole: ground, walls, buildings, units and decoration."""

from collections.abc import Sequence

from engine.grid.graph import unpad
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.sim.world import World
from game.render import structures, units
from game.render.backdrop import Backdrop
from game.render.camera import Camera
from game.render.decoration import Decoration
from game.render.ground import Ground
from game.render.heat import HeatMap
from game.render.sprites import Batch, Sprites, sprites
from game.render.stage import Stage
from game.render.wardrobe import Wardrobe

_DAMAGE_TICKS = 3
"""While a battle plays, cracks and bars are brought up to date this often."""


class Scene:
    """Each frame: `update`, then `fill`, then `draw` inside `Stage.panel`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._ground, self._walls, self._moving = Ground(stage), Batch(stage), Batch(stage)
        self.decoration = Decoration()
        self._wardrobe: Wardrobe | None = None
        self._world: World | None = None
        self._version = self._jumps = self._damage_tick = -1
        self._posed_as: tuple[float, ...] = ()
        self._standing: list[Sprites] = []
        self._units: list[Sprites] = []
        self._air: list[Sprites] = []
        self._idle_seconds, self._poses = 0.0, units.Poses()
        self._backdrop, self._repaints = Backdrop(stage), 0
        self._view: tuple[float, ...] = ()
        self.by_group = False
        """Whether units that are too small to make out are drawn as dots in their groups' colours."""

    def update(
        self, world: World, scenario: Scenario, camera: Camera, blend: float, seconds: float, jumps: int = 0
    ) -> None:
        """Catch up with a world, `seconds` of decoration later. `jumps` changes when it was reset or rewound."""
        if self._wardrobe is None or self._wardrobe.scenario is not scenario:
            self._wardrobe = Wardrobe(self._stage.atlas, scenario)
        wardrobe, site, ground = self._wardrobe, world.site, self._ground
        if jumps != self._jumps:
            self.decoration.skip(world)
        changed = world is not self._world or (site.version, jumps) != (self._version, self._jumps)
        self._world, self._version, self._jumps = world, site.version, jumps
        changed |= ground.update(unpad(site.graph, site.kind), wardrobe.styles, camera, changed)
        self._view, self._repaints = camera.view, self._repaints + changed
        if changed:
            self._walls.fill(structures.wall_sprites(world, wardrobe, ground.cells) if ground.detailed else [])
        paused = self._posed_as[1:2] == ((world.tick + blend) / TICKS_PER_SECOND,)
        if changed or not 0 <= world.tick - self._damage_tick < (1 if paused else _DAMAGE_TICKS):
            self._damage_tick = world.tick
            self._standing = [sprites(wardrobe.flag, *wardrobe.spawns.T), *structures.building_sprites(world, wardrobe)]
            if ground.detailed:
                self._standing += structures.wall_damage_sprites(world, wardrobe, ground.cells)
        # Winners go on jumping for joy after the clock has stopped.
        self._idle_seconds = self._idle_seconds + seconds if site.buildings.standing == 0 else 0.0
        battle_seconds = (world.tick + blend) / TICKS_PER_SECOND
        pose_seconds = self._idle_seconds or battle_seconds
        if changed or self._posed_as != (world.tick, pose_seconds, self.by_group, *camera.view):
            self._posed_as = (world.tick, pose_seconds, self.by_group, *camera.view)
            self._units = self._poses.sprites(
                world, wardrobe, camera, blend, self._idle_seconds, self.by_group, changed
            )
            self._units += structures.shot_sprites(world, wardrobe, battle_seconds)
            if world.tick == 0:
                self._units.append(units.waiting_sprites(world, wardrobe))
        self._air = self.decoration.advance(world, wardrobe, battle_seconds, seconds, ground.detailed)

    def fill(self, under_units: Sequence[Sprites] = (), on_top: Sequence[Sprites] = ()) -> None:
        self._moving.fill([*self._standing, *under_units, *self._units, *self._air, *on_top])

    def draw(self, heat: HeatMap | None = None) -> None:
        self.draw_still(heat)
        self.draw_moving()

    def draw_still(self, heat: HeatMap | None = None) -> None:
        """On a software renderer this waits for all that is queued, so do it for every panel before the rest."""

        def paint() -> None:
            self._ground.draw(heat)
            self._walls.draw()

        self._backdrop.draw((self._repaints, self._view, heat and heat.version), paint)

    def draw_moving(self) -> None:
        self._moving.draw()
