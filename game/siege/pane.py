"""The map panel. It draws the scene, the overlays and the preview, and handles the pointer."""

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
from game.render.atlas import Atlas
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
from game.siege.art import SHOW_CLUSTERS, SHOW_DANGER, SiegeArt
from game.siege.builder import Builder
from game.siege.drawing import fill_figures, put_over_units, put_under_units
from game.siege.session import Phase, Session
from game.ui.map_area import Pointer, map_area

_RESEND_COMMANDER_CELLS = 1.5
"""While the button is held, the Commander is sent again each time that the pointer has moved this far."""
_TENT_SIZE_CELLS = 3.0
_TENT_OFFSET_CELLS = 0.8
_TENT_MIN_X_CELLS = 1.3
"""A tent stands above and to the left of its camp, so that it hides no enemy, but it stays on the map."""
_TRAIL_DASH_SHARE = 0.6
"""Only this share of each segment of a trail is drawn, which makes the trail dashed."""


class _SiegeUnitRenderer(UnitRenderer):
    """Takes the figures from the `SiegeState`, in which units have exact positions and are not spread over a cell."""

    def __init__(self, session: Session, siege_art: SiegeArt) -> None:
        super().__init__()
        self._session = session
        self._siege_art = siege_art
        self._figures_key: tuple[int, ...] = ()

    def fill(self, world: World | None, frames: Ints, others: Figures | None = None) -> None:
        siege = self._session.fight.siege
        rows = len(siege.bodies.x)
        if rows > len(self.figures.x):
            self.figures = new_figures(0, np.zeros(rows), 0)
            self._sorter = new_depth_sorter(rows)
        key = (self._session.revision, siege.world.tick)
        if key != self._figures_key:
            self._figures_key = key
            fill_figures(self.figures, siege, self._siege_art, frames)


class Pane:
    def __init__(self, context: RenderContext, session: Session, builder: Builder) -> None:
        self._context = context
        self._session = session
        self._builder = builder
        self.scene = Scene(context, teams=True)
        self.camera = Camera()
        self.box = Box(0, 0, 1, 1)
        self.overlay_mask = 0
        """This has a bit for each overlay that is on."""
        self._siege_art = overlays.new_siege_art(context.atlas)
        self._art = art_of(context.atlas)
        self.scene.units = _SiegeUnitRenderer(session, self._siege_art)
        self._danger_map = DangerMap(context)
        self._under_units = new_sprite_buffer()
        self._over_units = new_sprite_buffer()
        self._last_commander_goal = (0.0, 0.0)

        # Each of these is rebuilt only when what it was built from changes.
        self._shown_fight: Fight | None = None
        self._static_sprites: list[Sprites] = []
        self._static_key: tuple[object, ...] = ()
        self._preview_sprites: list[Sprites] = []
        self._preview_key: tuple[object, ...] = ()

    def is_overlay_on(self, index: int) -> bool:
        return bool(self.overlay_mask & (1 << index))

    def toggle_overlay(self, index: int) -> None:
        self.overlay_mask ^= 1 << index

    def interface(self, box: Box, accepts_input: bool) -> None:
        """Put the map in this part of the window, and act on the pointer."""
        scenario = self._session.campaign.map
        self.box = box
        self._builder.pointer = None
        self.camera.frame(scenario.width, scenario.height, box)
        if not accepts_input:
            self._builder.drag_start = None
            return
        pointer = map_area("siege map", box, self.camera)
        if pointer is None:
            return
        if pointer.panning:
            self._builder.drag_start = None
        elif self._session.phase is Phase.BUILD:
            self._use_tool(pointer)
        elif pointer.held:
            self._send_commander(pointer)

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

    def _send_commander(self, pointer: Pointer) -> None:
        x, y = pointer.place
        last_x, last_y = self._last_commander_goal
        moved_cells = max(abs(x - last_x), abs(y - last_y))
        if pointer.pressed or moved_cells >= _RESEND_COMMANDER_CELLS:
            self._last_commander_goal = pointer.place
            self._session.fight.send_commander(x, y)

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
        blend = session.clock.blend if session.phase is Phase.WAVE and not fight.outcome else 1.0
        scene.update(fight.world, self._shown_scenario, self.camera, blend, seconds, session.revision)

        self._update_static_sprites()
        arguments = (self._art, scene.view, scene.units.figures, fight.siege, self._siege_art, self.overlay_mask)
        under = [*self._static_sprites, self._under_units.collect(put_under_units, *arguments)]
        over = [self._over_units.collect(put_over_units, *arguments)]
        if self.overlay_mask & SHOW_CLUSTERS:
            under += overlays.coarse_route_sprites(atlas, fight)
        if session.preview is not None:
            self._update_preview_sprites(session.preview)
            under += self._preview_sprites
        if session.phase is Phase.BUILD:
            over += self._builder.ghost(atlas)
        scene.fill(under, over)

    def _update_static_sprites(self) -> None:
        fight = self._session.fight
        atlas = self._context.atlas
        is_building = self._session.phase is Phase.BUILD
        shows_clusters = self.overlay_mask & SHOW_CLUSTERS
        key = (fight, fight.world.site.version, is_building, shows_clusters)
        if key == self._static_key:
            return
        self._static_key = key
        self._static_sprites = [_tents(atlas, fight), *_ruins(atlas, fight)]
        if is_building:
            self._static_sprites += _camp_clearance_rings(atlas, fight)
        if shows_clusters:
            self._static_sprites += overlays.cluster_sprites(atlas, fight)

    def _update_preview_sprites(self, preview: WavePreview) -> None:
        key = (preview, preview.sample_count)
        if key != self._preview_key:
            self._preview_key = key
            self._preview_sprites = _trails_and_crosses(self._context.atlas, preview)

    def draw(self) -> None:
        heat = self._danger_map.of(self._session.fight.world) if self.overlay_mask & SHOW_DANGER else None
        with self._context.panel(self.box, self.camera):
            self.scene.draw(heat)


def _tents(atlas: Atlas, fight: Fight) -> Sprites:
    x, y = np.array([(camp.x, camp.y) for camp in fight.scenario.spawns]).T + 0.5 - _TENT_OFFSET_CELLS
    return sprites(atlas.frame(defenders.camp_image), np.maximum(x, _TENT_MIN_X_CELLS), y, _TENT_SIZE_CELLS)


def _ruins(atlas: Atlas, fight: Fight) -> list[Sprites]:
    ruins = fight.campaign.ruins
    if not ruins:
        return []
    kinds = fight.scenario.kinds()
    frames = [atlas.frame(damage.debris_image, kinds[ruin.letter].colour) for ruin in ruins]
    x, y = np.array([(ruin.x, ruin.y) for ruin in ruins]).T + 0.5
    return [sprites(frames, x, y)]


def _camp_clearance_rings(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """A dashed ring round each camp, inside which nothing can be built. Dashes off the map are left out."""
    scenario = fight.scenario
    radius = rules.CAMP_CLEARANCE_CELLS - 0.5
    rings = []
    for camp in scenario.spawns:
        dashes = dashed_circle(atlas, camp.x + 0.5, camp.y + 0.5, radius, 0.08, tint(palette.ROOF_RED, 0.55))
        centres = dashes[:, :2]
        is_on_map = ((centres > 0) & (centres < (scenario.width, scenario.height))).all(axis=1)
        rings.append(dashes[is_on_map])
    return rings


def _trails_and_crosses(atlas: Atlas, preview: WavePreview) -> list[Sprites]:
    """The attackers' trails, and a cross on each wall and building that they destroy."""
    trails = preview.trails()
    starts = trails[:, :2]
    ends = starts + _TRAIL_DASH_SHARE * (trails[:, 2:] - starts)
    parts = [segments(atlas, starts, ends, 0.16, tint(palette.ROOF_RED, 0.8))]
    cannon_size = preview.fight.scenario.building_types[rules.CANNON].size
    for event, size in ((Event.WALL_FELL, 1), (Event.BUILDING_FELL, cannon_size)):
        corners = np.array([cell for _, cell in preview.destroyed(event)]).reshape(-1, 2)
        x, y = corners.T + size / 2
        parts.append(sprites(atlas.frame(effects.cross_image), x, y, 0.7 + size / 2, colour=tint(palette.ROUTE_BREAK)))
    return parts
