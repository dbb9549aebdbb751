"""The drawer beside the map, which holds the overlays with their legends, and the test switches."""

from imgui_bundle import imgui

from assets_code import palette
from engine.siege import rules
from game.render.camera import Box
from game.siege import messages
from game.siege.overlays import OVERLAYS, Legend
from game.siege.session import Session
from game.ui import widgets

DRAWER_WIDTH = 250
_SWATCH_WIDTH = 16
_ENTRY_GAP = 8
_SWITCHES = (
    ("kinematic", "K  Kinematic movement", "Units have their velocity set, and are not steered by forces."),
    ("predictable", "P  Predictable enemies", f"Enemies keep to fixed rules, and roll no dice. {messages.NO_RECORD}"),
)
"""Each is a field of `FightOptions`, its caption and its tooltip."""


class Drawer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.is_open = False
        self.overlay_mask = 0
        """This has a bit for each overlay that is on."""

    def toggle(self) -> None:
        self.is_open = not self.is_open

    def is_overlay_on(self, index: int) -> bool:
        return bool(self.overlay_mask & (1 << index))

    def toggle_overlay(self, index: int) -> None:
        """An overlay that comes on opens the drawer, where its legend is."""
        self.overlay_mask ^= 1 << index
        self.is_open = self.is_open or self.is_overlay_on(index)

    def interface(self, box: Box) -> None:
        session = self._session
        with widgets.card("siege drawer", box):
            width = imgui.get_content_region_avail().x
            widgets.heading("Test switches")
            for name, caption, tooltip in _SWITCHES:
                if widgets.button(f"{caption}###{name}", tooltip, getattr(session.options, name), width):
                    session.toggle_option(name)
            if widgets.button(
                f"T  Add {rules.HORDE_SIZE} enemies###horde", f"A stress test. {messages.NO_RECORD}", width=width
            ):
                session.call_horde()
            widgets.heading("Overlays")
            for index, overlay in enumerate(OVERLAYS):
                key = index + 1
                is_on = self.is_overlay_on(index)
                if widgets.button(f"{key}  {overlay.name}###overlay {key}", overlay.tooltip, is_on, width):
                    self.toggle_overlay(index)
                if is_on and imgui.is_rect_visible((width, box.height)):
                    _show_legend(overlay.legend(session.fight), width)


def _show_legend(legend: Legend, width: float) -> None:
    """Entries with a colour flow along the lines. Each of the others is a paragraph."""
    used = 0.0
    for colour, text in legend:
        if colour is None:
            widgets.paragraph(text, palette.TEXT_DIM)
            used = 0.0
            continue
        needed = _SWATCH_WIDTH + imgui.calc_text_size(text).x
        if used and used + needed <= width:
            imgui.same_line(0, _ENTRY_GAP)
        else:
            used = 0.0
        widgets.legend(colour, text)
        used += needed + _ENTRY_GAP
