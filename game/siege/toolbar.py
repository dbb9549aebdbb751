"""The row of buttons below the map: tools between waves, and orders during one. Sizes are in points."""

import math

from imgui_bundle import imgui

from assets_code import palette
from engine.crowd.formations import SHAPES
from engine.siege.repairs import repair, repair_price
from game.operating_systems import key_names
from game.render.camera import Box
from game.siege.builder import Builder
from game.siege.drawer import Drawer
from game.siege.orders import Orders
from game.siege.pictures import tool_picture
from game.siege.session import Phase, Session
from game.siege.status_bar import MIN_WIDTH_FOR_FULL_LABELS
from game.siege.tools import Use
from game.ui import icons, widgets
from game.ui.pictures import Pictures
from game.ui.theme import CONTROL_HEIGHT, packed

_MIN_WIDTH_FOR_ALL_TOOL_NAMES = 1160
_GROUP_GAP = 14


class Toolbar:
    def __init__(self, session: Session, builder: Builder, orders: Orders, drawer: Drawer, pictures: Pictures) -> None:
        self._session = session
        self._builder = builder
        self._orders = orders
        self._drawer = drawer
        self._pictures = pictures
        self._repair_price = 0
        self._repair_price_revision: int | None = None

    def interface(self, box: Box) -> None:
        imgui.set_cursor_screen_pos((box.left, box.top))
        is_wide = box.width >= MIN_WIDTH_FOR_FULL_LABELS
        if self._session.phase is Phase.BUILD:
            self._tool_buttons(box.width)
            self._repair_and_undo_buttons(is_wide)
        else:
            self._ability_buttons(is_wide)
            self._squad_buttons(is_wide)
        imgui.set_cursor_screen_pos((box.right - widgets.ICON_WIDTH, box.top))
        if widgets.icon_button(icons.DEBUG, "drawer", "Overlays and test switches (O)", self._drawer.is_open):
            self._drawer.toggle()

    def _tool_buttons(self, width: float) -> None:
        for tool in self._builder.tools:
            is_named = width >= (MIN_WIDTH_FOR_FULL_LABELS if tool.price else _MIN_WIDTH_FOR_ALL_TOOL_NAMES)
            name = tool.name.capitalize()
            caption = name if is_named or (tool.use is Use.SELL and width >= MIN_WIDTH_FOR_FULL_LABELS) else ""
            tooltip = f"{name}: {tool.hint}"
            if tool.price:
                caption = f"{caption} {tool.price}".strip()
                tooltip += f". {tool.price} gold"
            picture = tool_picture(self._pictures, self._session.campaign, tool)
            if widgets.picture_button(picture, name, f"{tooltip} ({tool.key})", self._builder.tool is tool, caption):
                self._builder.select(tool)
            imgui.same_line(0, 4)

    def _repair_and_undo_buttons(self, is_wide: bool) -> None:
        session = self._session
        if self._repair_price_revision != session.revision:
            self._repair_price_revision = session.revision
            self._repair_price = repair_price(session.campaign)
        price = self._repair_price
        caption = f"{icons.REPAIR} {' Repair' if is_wide else ''} {price or ''}".strip()
        tooltip = "Raise fallen walls and guns, mend damage and replace archers (R)"
        is_affordable = 0 < price <= session.campaign.gold
        if widgets.button(f"{caption}###repair", tooltip, highlighted=is_affordable, enabled=price > 0):
            session.purchase(repair)
        imgui.same_line(0, 4)
        tooltip = key_names("Undo, for the whole price (Ctrl+Z)")
        if widgets.icon_button(icons.UNDO, "undo purchase", tooltip, enabled=session.can_undo):
            session.undo()

    def _ability_buttons(self, is_wide: bool) -> None:
        """Each is lit when it is ready, and otherwise fills up as its time comes."""
        abilities = self._session.fight.abilities
        width = 130 if is_wide else 98
        for name, ability in abilities.by_name.items():
            seconds = abilities.seconds_until_ready(name)
            label = "Aim…" if self._orders.aiming == name else name.capitalize()
            caption = f"{ability.key}  {label}" + (f"  {math.ceil(seconds)}" if seconds else "")
            x, y = widgets.cursor()
            if widgets.button(
                f"{caption}###{name}", f"{ability.hint} ({ability.key})", abilities.is_ready(name), width
            ):
                self._orders.use_ability(name)
            if seconds:
                corner = (x + width * (1 - seconds / ability.cooldown), y + CONTROL_HEIGHT)
                imgui.get_window_draw_list().add_rect_filled((x, y), corner, packed(palette.ACCENT, 0.3), 7)
            imgui.same_line()
        if abilities.by_name:
            imgui.same_line(0, _GROUP_GAP)

    def _squad_buttons(self, is_wide: bool) -> None:
        session = self._session
        options = session.options
        caption = "Guarding" if options.guarding else "Following"
        tooltip = "The archers follow the Commander, or guard the base (G)"
        if widgets.button(f"G  {caption}###guarding", tooltip, width=130 if is_wide else 110):
            session.toggle_option("guarding")
        imgui.same_line()
        label = "Formation:" if is_wide else icons.UNITS
        caption = f"L  {label} {SHAPES[options.formation].capitalize()}###formation"
        if widgets.button(caption, "Line, V or box (L)", width=150 if is_wide else 92):
            session.next_formation()
        imgui.same_line(0, _GROUP_GAP)
        caption = f"{icons.FASTER}  Faster" if is_wide else icons.FASTER
        if widgets.button(f"{caption}###faster", "Speed the wave up (S)", session.is_fast):
            session.toggle_speed()
