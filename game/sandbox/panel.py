"""One of the two battle panels: its heading, its map, and the pointer on it."""

import functools
import math
from typing import Literal

from imgui_bundle import imgui

from assets_code import effects, palette
from engine.battle import Battle
from engine.planners.registry import planner_names
from engine.scenario.editing import Cell
from engine.sim.world import WON
from game.render.camera import Box, Camera
from game.render.heat import DangerMap, HeatMap
from game.render.scene import Scene
from game.render.sprites import Sprites, sprites
from game.render.units import StackFinder
from game.sandbox import messages
from game.sandbox.badges import Badges
from game.sandbox.counts import draw_counts
from game.sandbox.session import Session
from game.sandbox.tools import DROP, FOLLOW, Tools
from game.sandbox.unit_tracker import UnitTracker
from game.tab import Host
from game.ui import backgrounds, icons, theme, widgets
from game.ui.map_area import Pointer, map_area
from game.ui.pictures import Pictures
from game.ui.theme import packed

HEADING_HEIGHT = 38
SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_OUTCOME_COLOURS = {"won": palette.GOOD, "stuck": palette.WARNING, "lost": palette.BAD}
_LEGEND_WIDTH = 160
_MIN_LEGEND_WIDTH = 64
_ESSENTIAL_COUNTS_WIDTH = 104
"""The legend leaves this much for the buildings left and the units lost."""
_TEXT = packed(palette.TEXT)
_LABEL_FILL = packed(palette.BACKGROUND, 0.94)


@functools.lru_cache(maxsize=256)
def _stack_label(count: float) -> tuple[str, int]:
    """Return a stack's label, and half of its width in the current font."""
    text = f"×{count:.0f}"
    return text, round(imgui.calc_text_size(text).x / 2)


class Panel:
    """Shows one planner's battle, and passes the pointer on to the chosen tool."""

    def __init__(self, host: Host, session: Session, tools: Tools, camera: Camera, side: int) -> None:
        self._host = host
        self._session = session
        self._tools = tools
        self._camera = camera
        self._side = side
        self.scene = Scene(host.stage)
        self.tracker = UnitTracker(host.stage, session.reader)
        self.box = Box(0, 0, 1, 1)
        """Where the map is drawn."""
        self.hovered: Cell | None = None
        self.highlighted_target: Cell | None = None
        """The target of the task that the pointer is on in the Gantt chart."""
        self._badges = Badges()
        self._pictures = Pictures(host.stage.ctx)
        self._stacks = StackFinder()
        self.danger = DangerMap(host.stage)
        self._times_hidden = 0
        self._heat: HeatMap | None = None
        """The heat map that is being shown, if any."""

    @property
    def battle(self) -> Battle:
        return self._session.battles[self._side]

    def interface(self, box: Box) -> None:
        """Build the heading, handle the pointer, and draw the labels over the map."""
        self.box = Box(box.left, box.top + HEADING_HEIGHT, box.width, max(box.height - HEADING_HEIGHT, 1))
        self._camera.frame(self._session.scenario.width, self._session.scenario.height, self.box)
        # The dock's pages are built later in the frame, and set these again if the pointer is on one of their rows.
        self.tracker.hovered = None
        self.highlighted_target = None
        self._heading(box)
        self.hovered = None
        if pointer := map_area(f"map {self._side}", self.box, self._camera):
            with self._tools.reporting_errors():
                self._handle_pointer(pointer)
        draw_list = imgui.get_window_draw_list()
        draw_list.push_clip_rect(self.box[:2], (self.box.right, self.box.bottom), True)
        if self._host.settings.debug:
            self._stack_labels(draw_list)
        if self.scene.marks:
            self._badges.draw(self.tracker.named_targets, self._camera, self.box)
        draw_list.pop_clip_rect()

    def hide(self) -> None:
        """Forget the pointer and the worlds, so that nothing stale shows when the panel comes back."""
        self.hovered = None
        self._times_hidden += 1

    def _heading(self, box: Box) -> None:
        battle = self.battle
        draw_list = imgui.get_window_draw_list()
        corner = (box.right, box.top + 11)
        backgrounds.add(Box(box.left, box.top + 10, box.width, HEADING_HEIGHT - 10), palette.PANEL)
        draw_list.add_rect_filled(box[:2], corner, packed(palette.PANEL), 10, imgui.ImDrawFlags_.round_top)
        imgui.set_cursor_screen_pos((box.left + 4, box.top + 4))
        with theme.bold():
            choosing = widgets.drop_down(battle.planner_name, f"planner {self._side}", "The planner of this panel")
            if choosing:
                self._planner_menu()
        imgui.same_line(0, 4)
        self._view_button()
        self._status(box, imgui.get_item_rect_max().x + 12)

    def _view_button(self) -> None:
        settings = self._host.settings
        is_alone = settings.shown_panels != "both"
        icon = icons.TWO_PANELS if is_alone else icons.ONE_PANEL
        tip = "Show both panels (V)" if is_alone else "Show only this panel (V)"
        if widgets.icon_button(icon, f"view {self._side}", tip):
            settings.shown_panels = "both" if is_alone else SIDES[self._side]

    def _status(self, box: Box, left: float) -> None:
        """Fill the heading to the right of `left` with the clock, the heat map's scale and the counts."""
        battle = self.battle
        draw_list = imgui.get_window_draw_list()
        outcome = battle.outcome
        clock = f"{outcome or icons.CLOCK}  {messages.format_seconds(battle.seconds)}"
        with theme.bold(18):
            right = box.right - 10 - imgui.calc_text_size(clock).x
            draw_list.add_text((right, box.top + 10), packed(_OUTCOME_COLOURS.get(outcome or "", palette.TEXT)), clock)
        if self._heat:
            width = min(_LEGEND_WIDTH, right - left - _ESSENTIAL_COUNTS_WIDTH)
            if width >= _MIN_LEGEND_WIDTH:
                right -= width + 14
                self._legend(self._heat, right, box.top + 7, width)
        draw_counts(battle.world, left, right - 6, box.top + 11)

    def _planner_menu(self) -> None:
        names = [battle.planner_name for battle in self._session.battles]
        for name in planner_names():
            kernels = self._host.kernels.planners.get(name)
            ready = kernels is None or kernels.done
            if widgets.choice(widgets.literal(name), "" if ready else "preparing…", name == names[self._side], ready):
                self._session.reset([name if side == self._side else other for side, other in enumerate(names)])
        imgui.end_popup()

    def _handle_pointer(self, pointer: Pointer) -> None:
        if pointer.released:
            self._tools.release()
        if pointer.panning:
            return
        scenario = self._session.scenario
        unclamped = (math.floor(pointer.place[0]), math.floor(pointer.place[1]))
        cell = (min(max(unclamped[0], 0), scenario.width - 1), min(max(unclamped[1], 0), scenario.height - 1))
        self.hovered = cell if pointer.held or cell == unclamped else None
        if pointer.pressed and cell == unclamped:
            self._press(cell, pointer.place)
        elif pointer.held:
            self._tools.drag(cell)

    def _press(self, cell: Cell, position: tuple[float, float]) -> None:
        tools = self._tools
        settings = self._host.settings
        shifted = imgui.get_io().key_shift
        settings.hint_seen = True
        unit = self.scene.units.unit_at(*position, self.battle.world.troops.count)
        if tools.tool is FOLLOW or shifted:
            tools.followed = unit
            if unit is not None:
                settings.debug = True
        elif settings.debug and tools.tool is DROP and unit is not None:
            tools.followed = unit
        else:
            tools.press(cell)

    def _stack_labels(self, draw_list: imgui.ImDrawList) -> None:
        if stacks := self._stacks.find(self.battle.world, self.scene.view):
            above_cells = 1.5 if self.battle.world.site.buildings.defences else 1.1  # This clears any health bars.
            left, top = self._camera.to_screen(self.box, 0, -above_cells)
            zoom = self._camera.zoom
            with theme.bold(13):
                for x, y, count in stacks:
                    text, half_width = _stack_label(count)
                    x, y = round(left + x * zoom), round(top + y * zoom)
                    draw_list.add_rect_filled((x - half_width - 4, y - 17), (x + half_width + 4, y), _LABEL_FILL, 8)
                    draw_list.add_text((x - half_width, y - 15), _TEXT, text)

    def _legend(self, heat: HeatMap, left: float, top: float, width: float) -> None:
        """Draw the heat map's scale. It goes in the heading, where it hides nothing of the map."""
        draw_list = imgui.get_window_draw_list()
        draw_list.add_image(self._pictures.of(effects.heat_ramp_image), (left, top), (left + width, top + 9))
        if heat is self.tracker.heat:
            low = f"{heat.low:.0f} s"
            high = f"{heat.high:.0f} s"
            if width > 130:
                high += " to finish"
            if self.tracker.alone:
                high += " alone"
        else:
            low = "0"
            high = f"{heat.high:,.0f}{' damage a second' if width > 130 else ' dps'}"
        with theme.bold(13):
            draw_list.add_text((left, top + 12), _TEXT, low)
            draw_list.add_text((left + width - imgui.calc_text_size(high).x, top + 12), _TEXT, high)

    def fill(self, seconds: float, blend: float, preview: list[Sprites]) -> None:
        """Bring the scene up to date. `preview` holds the sprites that show what a click would do."""
        session = self._session
        scene = self.scene
        battle = self.battle
        tracker = self.tracker
        debug = self._host.settings.debug
        show_debug = debug and tracker.is_live(battle) and battle.world.outcome != WON
        scene.spreads_mobs = not debug
        scene.shakes = not debug  # The labels and badges would stay behind.
        scene.by_group = show_debug
        scene.marks = tracker.marks(battle) if show_debug else None
        self._heat = tracker.heat if show_debug else None
        if debug and self._tools.shows_danger and battle.world.site.buildings.defences:
            self._heat = self.danger.of(battle.world)
        jumps = session.jumps + self._times_hidden
        scene.update(battle.world, session.scenario, self._camera, blend, seconds, jumps)
        scene.fill((), [*preview, *self._highlight_ring()] if self.highlighted_target else preview)

    def _highlight_ring(self) -> list[Sprites]:
        schedule = self.tracker.schedule
        if self.highlighted_target is None or schedule is None:
            return []
        target = schedule.targets.get(self.highlighted_target)
        x, y = target.centre if target else (self.highlighted_target[0] + 0.5, self.highlighted_target[1] + 0.5)
        ring = self._host.stage.atlas.frame(effects.ring_image, 64, 0.24)
        return [sprites(ring, x, y, max(4.0 if target else 2.0, 44 / self._camera.zoom))]

    def draw_static(self) -> None:
        with self._host.stage.panel(self.box, self._camera):
            self.scene.draw_static(self._heat)

    def draw_dynamic(self) -> None:
        with self._host.stage.panel(self.box, self._camera):
            self.scene.draw_dynamic()
