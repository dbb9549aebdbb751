"""The map: the scene with Siege's figures in it, the overlays, the preview, and the pointer."""

import numpy as np
from msgspec.structs import replace

from assets_code import damage, defenders, effects, palette
from engine.kernels import Ints
from engine.siege import rules
from engine.siege.fight import Fight
from engine.siege.wave_preview import WavePreview
from engine.sim.events import Event
from engine.sim.world import World
from game.render.art import art_of
from game.render.camera import Box, Camera
from game.render.heat import DangerMap
from game.render.kernels.figures import Figures, new_depth_sorter, new_figures
from game.render.kernels.sprite_buffer import new_sprite_buffer
from game.render.lines import dashed_circle, segments
from game.render.render_context import RenderContext
from game.render.scene import Scene
from game.render.sprites import Sprites, sprites, tint
from game.render.units import UnitRenderer
from game.siege import overlays
from game.siege.builder import Builder
from game.siege.drawing import Kit, dress, put_over, put_under
from game.siege.session import Phase, Session
from game.ui.map_area import Pointer, map_area

_STEER_AGAIN_CELLS = 1.5
"""While the button is held, the Commander is sent again when the pointer has moved this far."""


class _SiegeUnitRenderer(UnitRenderer):
    """Takes every figure from the field, where units stand exactly where they are drawn."""

    def __init__(self, session: Session, kit: Kit) -> None:
        super().__init__()
        self._session = session
        self._kit = kit
        self._dressed: tuple[int, ...] = ()

    def fill(self, world: World | None, frames: Ints, others: Figures | None = None) -> None:
        siege = self._session.fight.siege
        if (bodies := len(siege.bodies.x)) > len(self.figures.x):
            self.figures = new_figures(0, np.zeros(bodies), 0)
            self._sorter = new_depth_sorter(bodies)
        if self._dressed != (moment := (self._session.jumps, siege.world.tick)):
            self._dressed = moment
            dress(self.figures, siege, self._kit, frames)


class Pane:
    def __init__(self, stage: RenderContext, session: Session, builder: Builder) -> None:
        self._stage = stage
        self._session = session
        self._builder = builder
        self.scene = Scene(stage)
        self.camera = Camera()
        self.box = Box(0, 0, 1, 1)
        self._kit = overlays.new_kit(stage.atlas.frame)
        self._art = art_of(stage.atlas)
        self.scene.units = _SiegeUnitRenderer(session, self._kit)
        self._danger = DangerMap(stage)
        self._under = new_sprite_buffer()
        self._over = new_sprite_buffer()
        self.shown = 0
        """A bit for each overlay that is on."""
        self._fight: Fight | None = None
        self._still_of: tuple[object, ...] = ()
        self._preview_of: tuple[object, ...] = ()
        self._still: list[Sprites] = []
        self._preview: list[Sprites] = []
        self._sent = (0.0, 0.0)

    def toggle(self, overlay: int) -> None:
        self.shown ^= 1 << overlay

    def interface(self, box: Box, live: bool) -> None:
        """The pointer does nothing unless the map is `live`."""
        fort = self._session.game.fort
        builder = self._builder
        self.box = box
        builder.point = None
        self.camera.frame(fort.width, fort.height, box)
        if not live:
            builder.anchor = None
        elif pointer := map_area("siege map", box, self.camera):
            self._point(pointer)

    def _point(self, pointer: Pointer) -> None:
        builder = self._builder
        session = self._session
        x, y = pointer.place
        if pointer.panning:
            builder.anchor = None
        elif session.phase is Phase.BUILD:
            on_map = 0 <= x < session.game.fort.width and 0 <= y < session.game.fort.height
            builder.point = pointer.place if on_map or builder.anchor else None
            if pointer.pressed and on_map:
                builder.press()
            elif pointer.released:
                builder.release()
        elif pointer.held:
            moved = max(abs(x - self._sent[0]), abs(y - self._sent[1]))
            if pointer.pressed or moved >= _STEER_AGAIN_CELLS:
                self._sent = pointer.place
                session.fight.send_commander(x, y)

    def fill(self, seconds: float) -> None:
        session = self._session
        scene = self.scene
        atlas = self._stage.atlas
        fight = session.fight
        building = session.phase is Phase.BUILD
        if fight is not self._fight:
            # Tents take the flags' place.
            self._fight = fight
            self._scenario = replace(fight.scenario, spawns=())
        self.camera.frame(fight.scenario.width, fight.scenario.height, self.box)
        blend = session.clock.blend if session.phase is Phase.WAVE and not fight.verdict else 1.0
        scene.update(fight.world, self._scenario, self.camera, blend, seconds, session.jumps)
        if self._still_of != (still_of := (fight, fight.world.site.version, building, self.shown & overlays.CLUSTERS)):
            self._still_of, self._still = still_of, self._still_sprites(building)
        moment = (self._art, scene.view, scene.units.figures, fight.siege, self._kit, self.shown)
        under = [*self._still, self._under.collect(put_under, *moment)]
        over = [self._over.collect(put_over, *moment)]
        if self.shown & overlays.CLUSTERS:
            under += overlays.route_sprites(atlas, fight)
        if building:
            under += self._preview_sprites(session.preview)
            over += self._builder.ghost(atlas)
        scene.fill(under, over)

    def _still_sprites(self, building: bool) -> list[Sprites]:
        fight = self._session.fight
        atlas = self._stage.atlas
        x, y = np.array([(camp.x, camp.y) for camp in fight.scenario.spawns]).T + 0.5
        parts = [sprites(atlas.frame(defenders.camp_image), np.maximum(x - 0.8, 1.3), y - 0.8, 3.0)]
        kinds = fight.scenario.kinds()
        if ruins := fight.game.ruins:
            frames = [atlas.frame(damage.debris_image, kinds[ruin.letter].colour) for ruin in ruins]
            parts.append(sprites(frames, *np.array([(ruin.x, ruin.y) for ruin in ruins]).T + 0.5))
        if building:
            for camp in zip(x, y, strict=True):
                ring = dashed_circle(atlas, *camp, rules.KEEP_CLEAR_CELLS - 0.5, 0.08, tint(palette.ROOF_RED, 0.55))
                inside = (ring[:, :2] > 0) & (ring[:, :2] < (fight.scenario.width, fight.scenario.height))
                parts.append(ring[inside.all(axis=1)])
        return parts + (overlays.cluster_sprites(atlas, fight) if self.shown & overlays.CLUSTERS else [])

    def _preview_sprites(self, preview: WavePreview | None) -> list[Sprites]:
        """The attackers' trails, and a cross on all that they bring down."""
        if preview is None:
            return []
        if self._preview_of != (preview_of := (preview, preview.samples)):
            atlas = self._stage.atlas
            trails = preview.trails()
            starts = trails[:, :2]
            ends = trails[:, :2] + 0.6 * (trails[:, 2:] - trails[:, :2])
            self._preview_of = preview_of
            self._preview = [segments(atlas, starts, ends, 0.16, tint(palette.ROOF_RED, 0.8))]
            half = preview.fight.scenario.building_types[rules.CANNON].size / 2
            for event, middle in ((Event.WALL_FELL, 0.5), (Event.BUILDING_FELL, half)):
                x, y = np.array([cell for _, cell in preview.fallen(event)]).reshape(-1, 2).T + middle
                cross = sprites(atlas.frame(effects.cross_image), x, y, 0.7 + middle, colour=tint(palette.ROUTE_BREAK))
                self._preview.append(cross)
        return self._preview

    def draw(self) -> None:
        heat = self._danger.of(self._session.fight.world) if self.shown & overlays.DANGER else None
        with self._stage.panel(self.box, self.camera):
            self.scene.draw(heat)
