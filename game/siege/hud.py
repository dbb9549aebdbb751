"""The status bar above the map, and the buttons below it. Sizes are in points."""

from imgui_bundle import imgui

from assets_code import buildings, defenders, palette, walls
from engine.crowd.formations import SHAPES
from engine.siege import rules
from engine.siege.repairs import repair, repair_price
from engine.siege.waves import WAVES
from game.operating_systems import key_names
from game.render.camera import Box
from game.siege import messages
from game.siege.builder import CANNON_TOOL, COMMANDER_TOOL, SELL_TOOL, TOOLS, Builder, Tool
from game.siege.map_labels import draw_text
from game.siege.overlays import OVERLAYS
from game.siege.pane import Pane
from game.siege.session import Phase, Session
from game.ui import icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.theme import CONTROL_HEIGHT, packed

ROW_GAP = 6
ROW_HEIGHT = CONTROL_HEIGHT + ROW_GAP
_MIN_WIDTH_FOR_FULL_LABELS = 1000
_MIN_WIDTH_FOR_NEXT_WAVE = 1200
_MIN_WIDTH_FOR_ONE_ROW = 1330
"""In a narrower window, the buttons of the overlays get a row of their own."""
_TEXT_TOP = 7
"""This centres a line of text in a row."""
_OVERLAY_BUTTON_WIDTH = 30
_OVERLAY_BUTTON_GAP = 6
_GOOD_ABOVE_HEALTH = 0.5
_WARNING_ABOVE_HEALTH = 0.25
_REPAIR_ICON = "\uf0ad"
_FASTER_ICON = "\uf04e"
_OPTION_BUTTONS = (
    ("guarding", "G", "Following", "Guarding", "The archers follow the Commander, or guard the base"),
    ("kinematic", "K", "Steering", "Kinematic", "Units are steered by forces, or have their velocity set"),
    ("predictable", "P", "Uncertain", "Predictable", "Enemies roll dice, or keep to three fixed rules"),
)
"""Each is a field of `FightOptions`, its key, its captions when off and when on, and its tooltip."""


def button_rows(window_width: float) -> int:
    """The number of rows of buttons below the map."""
    return 1 if window_width >= _MIN_WIDTH_FOR_ONE_ROW else 2


class Hud:
    def __init__(self, session: Session, builder: Builder, pane: Pane, pictures: Pictures) -> None:
        self._session = session
        self._builder = builder
        self._pane = pane
        self._pictures = pictures
        self._repair_price = 0
        self._repair_price_revision: int | None = None

    def status_bar(self, box: Box) -> None:
        """Build the row above the map."""
        is_wide = box.width >= _MIN_WIDTH_FOR_FULL_LABELS
        self._status_figures(box, is_wide)
        if self._session.phase is Phase.BUILD:
            self._start_wave_button(box, is_wide)
        else:
            self._wave_progress(box, is_wide)

    def _status_figures(self, box: Box, is_wide: bool) -> None:
        campaign = self._session.campaign
        fight = self._session.fight
        draw_list = imgui.get_window_draw_list()
        top = box.top
        gap = 22 if is_wide else 10
        wave_count = len(WAVES)
        wave_number = min(campaign.wave + 1, wave_count)
        wave_text = f"Wave {wave_number} of {wave_count}" if is_wide else f"{wave_number}/{wave_count}"
        with theme.bold(19):
            x = draw_text(wave_text, box.left + 2, top + 5) + gap
            draw_list.add_image(self._pictures.of(defenders.coin_image), (x, top + 4), (x + 22, top + 26))
            gold_right = draw_text(f"{campaign.gold:,}", x + 26, top + 5, palette.ACCENT)
            x = max(gold_right, x + 60) + gap  # The minimum keeps the health bars still as the gold changes.
        for name, health in (("Base", fight.base_health), ("Commander", fight.commander_health)):
            x = _health_bar(name, health, x, top, is_wide) + gap / 2
        draw_list.add_image(self._pictures.of(defenders.archer_image), (x, top - 3), (x + 32, top + 29))
        x = draw_text(f"{fight.allies_left}/{rules.MAX_ALLIES}", x + 33, top + _TEXT_TOP) + gap
        draw_text(f"{icons.TROPHY} {campaign.score:,}", x, top + _TEXT_TOP, palette.TEXT_DIM)

    def _start_wave_button(self, box: Box, is_wide: bool) -> None:
        enemies = messages.next_wave(self._session.campaign)
        width = 190 if is_wide else 124
        caption = "Start wave (Space)" if is_wide else "Start wave"
        left = box.right - width
        imgui.set_cursor_screen_pos((left, box.top))
        if widgets.button(f"{icons.PLAY}  {caption}###start wave", f"{enemies} (Space)", highlighted=True, width=width):
            self._session.start_wave()
        if box.width >= _MIN_WIDTH_FOR_NEXT_WAVE:
            _draw_text_ending_at(f"Next: {enemies}", left - 14, box.top + _TEXT_TOP, palette.TEXT_DIM)

    def _wave_progress(self, box: Box, is_wide: bool) -> None:
        fight = self._session.fight
        time_left = messages.minutes_and_seconds(rules.WAVE_SECONDS - fight.seconds)
        noun = "enemies" if is_wide else "left"
        text = f"{fight.enemies_left} {noun}  ·  {icons.CLOCK} {time_left}"
        with theme.bold():
            _draw_text_ending_at(text, box.right - 2, box.top + _TEXT_TOP, palette.TEXT)

    def buttons(self, box: Box) -> None:
        """Build the rows below the map."""
        imgui.set_cursor_screen_pos((box.left, box.top))
        is_wide = box.width >= _MIN_WIDTH_FOR_FULL_LABELS
        if self._session.phase is Phase.BUILD:
            self._tool_buttons(is_wide)
            self._repair_and_undo_buttons()
        else:
            self._wave_buttons(is_wide)
        self._overlay_buttons(box)

    def _overlay_buttons(self, box: Box) -> None:
        has_own_row = button_rows(box.width) > 1
        if has_own_row:
            imgui.set_cursor_screen_pos((box.left, box.top + ROW_HEIGHT))
        else:
            left = box.right - len(OVERLAYS) * (_OVERLAY_BUTTON_WIDTH + _OVERLAY_BUTTON_GAP) + _OVERLAY_BUTTON_GAP
            draw_text("Overlays", left - 68, box.top + _TEXT_TOP, palette.TEXT_DIM)
            imgui.set_cursor_screen_pos((left, box.top))
        width = 0 if has_own_row else _OVERLAY_BUTTON_WIDTH
        for index, overlay in enumerate(OVERLAYS):
            key = index + 1
            caption = f"{key} {overlay.name}" if has_own_row else str(key)
            is_on = self._pane.is_overlay_on(index)
            if widgets.button(f"{caption}###overlay {key}", f"{overlay.tooltip} ({key})", is_on, width):
                self._pane.toggle_overlay(index)
            imgui.same_line()
        imgui.new_line()

    def _tool_picture(self, tool: Tool) -> imgui.ImTextureRef:
        if tool.wall:
            return self._pictures.of(walls.wall_image, tool.wall.pattern, tool.wall.colour, 0)
        if tool is CANNON_TOOL:
            return self._pictures.of(buildings.building_image, rules.CANNON, 2, 0, 32, True)
        return self._pictures.of(defenders.commander_image if tool is COMMANDER_TOOL else defenders.coin_image)

    def _tool_buttons(self, is_wide: bool) -> None:
        for tool in TOOLS:
            caption = tool.name if is_wide or tool is SELL_TOOL else ""
            tooltip = tool.tooltip
            if tool.price:
                caption = f"{caption} {tool.price}".strip()
                tooltip += f". {tool.price} gold"
            is_selected = self._builder.tool is tool
            picture = self._tool_picture(tool)
            if widgets.picture_button(picture, tool.name, f"{tooltip} ({tool.key})", is_selected, caption):
                self._builder.select(tool)
            imgui.same_line()

    def _repair_and_undo_buttons(self) -> None:
        session = self._session
        if self._repair_price_revision != session.revision:
            self._repair_price_revision = session.revision
            self._repair_price = repair_price(session.campaign)
        price = self._repair_price
        caption = f"{_REPAIR_ICON}  Repair {price or ''}###repair"
        tooltip = "Mend buildings and walls, raise fallen walls and replace archers (R)"
        imgui.same_line(0, 18)
        if widgets.button(caption, tooltip, highlighted=0 < price <= session.campaign.gold, enabled=price > 0):
            session.purchase(repair)
        imgui.same_line()
        tooltip = key_names("Undo, for the whole price (Ctrl+Z)")
        if widgets.icon_button(icons.UNDO, "undo purchase", tooltip, enabled=session.can_undo):
            session.undo()

    def _wave_buttons(self, is_wide: bool) -> None:
        session = self._session
        options = session.options
        label = "Formation:" if is_wide else icons.UNITS
        caption = f"F  {label} {SHAPES[options.formation].capitalize()}###formation"
        if widgets.button(caption, "Line, V or box (F)", width=150 if is_wide else 92):
            session.next_formation()
        option_width = 142.5 if is_wide else 114
        for name, key, caption_off, caption_on, tooltip in _OPTION_BUTTONS:
            imgui.same_line()
            is_on = getattr(options, name)
            caption = f"{key}  {caption_on if is_on else caption_off}###{name}"
            if widgets.button(caption, f"{tooltip} ({key})", is_on, option_width):
                session.toggle_option(name)
        imgui.same_line()
        caption = f"T  +{rules.HORDE_SIZE} enemies" if is_wide else f"T  +{rules.HORDE_SIZE}"
        if widgets.button(f"{caption}###horde", "A stress test, worth no points (T)"):
            session.call_horde()
        imgui.same_line()
        caption = f"{_FASTER_ICON}  Faster" if is_wide else _FASTER_ICON
        if widgets.button(f"{caption}###faster", "Speed the wave up (S)", session.is_fast):
            session.toggle_speed()


def _draw_text_ending_at(text: str, right: float, top: float, colour: palette.Colour) -> None:
    draw_text(text, right - imgui.calc_text_size(text).x, top, colour)


def _health_bar(name: str, health: float, left: float, top: float, is_wide: bool) -> float:
    """Draw a bar with its name above it, and return the x of its right edge."""
    draw_list = imgui.get_window_draw_list()
    width = 170 if is_wide else 104
    health = max(health, 0)
    if health > _GOOD_ABOVE_HEALTH:
        colour = palette.GOOD
    elif health > _WARNING_ABOVE_HEALTH:
        colour = palette.WARNING
    else:
        colour = palette.BAD
    draw_list.add_rect_filled((left, top + 21), (left + width, top + 29), packed(palette.PANEL_LIGHT))
    draw_list.add_rect_filled((left, top + 21), (left + width * health, top + 29), packed(colour))
    draw_text(name, left, top + 2)
    if is_wide:
        _draw_text_ending_at(f"{health:.0%}", left + width, top + 2, palette.TEXT_DIM)
    return left + width
