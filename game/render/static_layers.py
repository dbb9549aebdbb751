"""The layers of a panel that seldom change: the ground with its traces, the walls and ruins, and the guns' range."""

from engine.grid.graph import unpad
from engine.sim.world import World
from game.render import structures
from game.render.backdrop import Backdrop
from game.render.camera import Camera, CellRect
from game.render.ground import Ground
from game.render.heat import HeatMap
from game.render.kernels.ranges import put_ranges, standing_guns
from game.render.kernels.sprite_buffer import View, new_sprite_buffer
from game.render.render_context import RenderContext
from game.render.sprite_set import SpriteSet
from game.render.sprites import NO_SPRITES, SpriteBatch
from game.render.traces import TraceMap

_FRAMES_PER_BAND = 3
"""A band of the ground is brought up to date with its traces once in this many frames."""


class StaticLayers:
    """Draws the layers into a backdrop when they change, and copies that to the panel in each frame."""

    def __init__(self, stage: RenderContext, range_tint: int) -> None:
        self._stage = stage
        self._range_tint = range_tint
        self.ground = Ground(stage)
        self.traces = TraceMap(stage.ctx)
        self._backdrop = Backdrop(stage)
        self._walls = SpriteBatch(stage)
        self._ranges = SpriteBatch(stage)
        self._range_sheet = new_sprite_buffer()
        self._visible = CellRect(0, 0, 0, 0)
        self._updates = 0
        self._painted_state: tuple[object, ...] = ()
        self._frames_since_painting = 0

    def update(self, world: World, sprite_set: SpriteSet, camera: Camera, view: View, changed: bool) -> None:
        """Call this when the camera has moved, or the map has `changed`."""
        site = world.site
        ground = self.ground
        self._updates += 1
        self._visible = camera.visible()
        if changed:
            self.traces.follow_map(world, sprite_set.reliefs)
        if ground.update(unpad(site.graph, site.kind), sprite_set.styles, camera, changed) or changed:
            walls = structures.wall_sprites(world, sprite_set, ground.cells) if ground.detailed else []
            self._walls.fill([structures.ruin_sprites(world, sprite_set), *walls])
        outline = NO_SPRITES
        if sprite_set.has_defences:
            outline = self._range_sheet.collect(
                put_ranges, sprite_set.art, view, site, standing_guns(site), self._range_tint
            )
        self._ranges.fill([outline])

    def count_frame(self) -> None:
        """Call this once in each frame. Drawing does not count them, so a frame that is drawn again looks the same."""
        self._frames_since_painting += 1

    def draw(self, heat: HeatMap | None, shift_px: tuple[int, int]) -> None:
        """Draw into the open panel."""

        def paint() -> None:
            self.ground.draw(heat, self.traces.texture)
            self._walls.draw()
            self._ranges.draw()

        state = (self._updates, heat, heat and heat.version)
        if state != self._painted_state:
            self._painted_state = state
            self._frames_since_painting = 0
            self.traces.upload()
        elif self._frames_since_painting >= _FRAMES_PER_BAND:
            self._frames_since_painting = 0
            if band := self.traces.upload_next_band(self._visible.top, self._visible.bottom):
                # Filtering spreads a texel into the next cell.
                self._backdrop.repaint_rows(self._stage.row_px(band[0] - 0.5), self._stage.row_px(band[1] + 0.5), paint)
        self._backdrop.draw(state, paint, shift_px)
