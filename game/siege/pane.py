"""The map panel. It draws the scene, the overlays and the preview, and handles the pointer."""

import numpy as np
from msgspec.structs import replace

from engine.kernels import Ints
from engine.scenario import Scenario
from engine.siege.fight import Fight
from engine.siege.wave_preview import WavePreview
from engine.sim.world import World
from game.render.art import art_of
from game.render.camera import Box, Camera
from game.render.heat import DangerMap
from game.render.kernels.figures import new_figures
from game.render.kernels.sprite_buffer import new_sprite_buffer
from game.render.kernels.troops import Armament
from game.render.render_context import RenderContext
from game.render.scene import Scene
from game.render.sprites import NO_SPRITES, Sprites
from game.render.units import UnitRenderer
from game.siege import map_marks, overlays
from game.siege.art import SHOW_CLUSTERS, SHOW_DANGER, SiegeArt
from game.siege.builder import Builder
from game.siege.drawing import arm_enemies, fill_figures, put_over_units, put_under_units
from game.siege.orders import Orders
from game.siege.session import Phase, Session
from game.ui.map_area import Pointer, map_area


class _SiegeUnitRenderer(UnitRenderer):
    """Takes the figures from the `SiegeState`, in which units have exact positions and are not spread over a cell."""

    def __init__(self, session: Session, siege_art: SiegeArt) -> None:
        super().__init__()
        self._session = session
        self._siege_art = siege_art
        self._figures_key: tuple[int, ...] = ()

    def fill(self, world: World, frames: Ints) -> None:
        siege = self._session.fight.siege
        rows = len(siege.bodies.x)
        if rows > len(self.figures.x):
            self.use(new_figures(0, np.zeros(rows), 0))
        key = (self._session.revision, siege.world.tick)
        if key != self._figures_key:
            self._figures_key = key
            fill_figures(self.figures, siege, self._siege_art, frames)

    def arm(self, world: World, armament: Armament) -> None:
        arm_enemies(self.figures, self._session.fight.siege, armament)


class Pane:
    def __init__(self, context: RenderContext, session: Session, builder: Builder, orders: Orders) -> None:
        self._context = context
        self._session = session
        self._builder = builder
        self._orders = orders
        self.scene = Scene(context, teams=True)
        self.camera = Camera()
        self.box = Box(0, 0, 1, 1)
        self.overlay_mask = 0
        """This has a bit for each overlay that is on."""
        self._siege_art = overlays.new_siege_art(context.atlas)
        self._art = art_of(context.atlas)
        self.scene.units = _SiegeUnitRenderer(session, self._siege_art)
        self.scene.traces.outlasts_battles = True
        self._danger_map = DangerMap(context)
        self._under_units = new_sprite_buffer()
        self._over_units = new_sprite_buffer()

        # Each of these is rebuilt only when what it was built from changes.
        self._shown_fight: Fight | None = None
        self._traced_fight: Fight | None = None
        self._static_sprites: list[Sprites] = []
        self._marked_land: Scenario | None = None
        self._marks = NO_SPRITES
        self._static_key: tuple[object, ...] = ()
        self._preview_trails = NO_SPRITES
        self._preview_crosses: list[Sprites] = []
        self._preview_key: tuple[object, ...] = ()

    def interface(self, box: Box, accepts_input: bool) -> None:
        """Put the map in this part of the window, and act on the pointer."""
        scenario = self._session.campaign.map
        self.box = box
        self._builder.pointer = None
        self._orders.pointer = None
        self.camera.frame(scenario.width, scenario.height, box)
        if not self._session.is_building:
            self._builder.drag_start = None
        if not self._session.is_mid_wave:
            self._orders.aiming = None
        if not accepts_input:
            return
        pointer = map_area("siege map", box, self.camera)
        if pointer is None:
            return
        if pointer.panning:
            self._builder.drag_start = None
        elif self._session.phase is Phase.BUILD:
            self._use_tool(pointer)
        elif self._session.phase is Phase.WAVE:
            self._orders.follow(pointer)

    def _use_tool(self, pointer: Pointer) -> None:
        builder = self._builder
        scenario = self._session.campaign.map
        x, y = pointer.place
        is_on_map = 0 <= x < scenario.width and 0 <= y < scenario.height
        if is_on_map or builder.drag_start:
            builder.pointer = pointer.place
        if pointer.pressed and is_on_map:
            builder.press()
        elif pointer.released:
            builder.release()

    def fill(self, seconds: float) -> None:
        """Bring the scene's sprites up to date."""
        session = self._session
        scene = self.scene
        atlas = self._context.atlas
        fight = session.fight
        if fight is not self._shown_fight:
            self._shown_fight = fight
            # The scene would draw a flag on each spawn point, where Siege draws a tent.
            self._shown_scenario = replace(fight.scenario, spawns=())
        self.camera.frame(fight.scenario.width, fight.scenario.height, self.box)
        blend = session.clock.blend if session.is_mid_wave else 1.0
        scene.update(fight.world, self._shown_scenario, self.camera, blend, seconds, session.revision)

        self._age_traces()
        self._update_static_sprites()
        arguments = (self._art, scene.view, scene.units.figures, fight.siege, self._siege_art, self.overlay_mask)
        under = [
            *self._static_sprites,
            map_marks.tent_flags(atlas, fight, scene.scenery_seconds),
            self._under_units.collect(put_under_units, *arguments),
        ]
        over = [self._over_units.collect(put_over_units, *arguments)]
        if self.overlay_mask & SHOW_CLUSTERS:
            under += overlays.coarse_route_sprites(atlas, fight)
        if session.preview is not None:
            self._update_preview_sprites(session.preview)
            under.append(self._preview_trails)
            over += self._preview_crosses
        if session.phase is Phase.BUILD:
            over += self._builder.ghost(atlas)
        elif session.phase is Phase.WAVE:
            over += map_marks.ability_marks(atlas, fight, self._orders)
        elif session.debrief and session.campaign.ending != "won":
            over += map_marks.debrief_ways(atlas, session.debrief)
        scene.fill(under, over)

    def _age_traces(self) -> None:
        """Worn paths and scorch marks stay from wave to wave, and grow over a little each time."""
        session = self._session
        if session.phase is Phase.WAVE and self._traced_fight is not session.fight:
            self._traced_fight = session.fight
            self.scene.traces.regrow()

    def start_afresh(self) -> None:
        """Show the whole map, with no marks of an earlier game on it."""
        self.camera.fit()
        self.scene.traces.clear()

    def _update_static_sprites(self) -> None:
        fight = self._session.fight
        atlas = self._context.atlas
        is_building = self._session.phase is Phase.BUILD
        shows_clusters = self.overlay_mask & SHOW_CLUSTERS
        key = (fight, fight.world.site.version, is_building, shows_clusters)
        if key == self._static_key:
            return
        self._static_key = key
        self._static_sprites = [map_marks.tents(atlas, fight), *map_marks.ruins(atlas, fight)]
        if is_building:
            self._static_sprites.append(self._clearance_marks(fight.campaign.original_map))
        if shows_clusters:
            self._static_sprites += overlays.cluster_sprites(atlas, fight)

    def _clearance_marks(self, land: Scenario) -> Sprites:
        """They are the same for a whole game."""
        if self._marked_land is not land:
            self._marked_land = land
            self._marks = map_marks.clearance_marks(self._context.atlas, land)
        return self._marks

    def _update_preview_sprites(self, preview: WavePreview) -> None:
        key = (preview, preview.sample_count)
        if key != self._preview_key:
            self._preview_key = key
            self._preview_trails = map_marks.preview_trails(self._context.atlas, preview)
            self._preview_crosses = map_marks.preview_crosses(self._context.atlas, preview)

    def draw(self) -> None:
        heat = self._danger_map.of(self._session.fight.world) if self.overlay_mask & SHOW_DANGER else None
        with self._context.panel(self.box, self.camera):
            self.scene.draw(heat)
