"""Which of the two panels are shown. A hidden panel's battle goes on, so the result still compares the two."""

from collections.abc import Sequence

from game.sandbox.panel import SIDES, Panel
from game.settings import Settings


class ShownPanels:
    """Follows `Settings.shown_panels`, but only between frames, so that a frame is laid out and drawn alike."""

    def __init__(self, all_panels: Sequence[Panel], settings: Settings) -> None:
        self._all_panels = all_panels
        self._settings = settings
        self.sides: list[int] = []
        self.panels: list[Panel] = []
        """It is changed in place, so others may keep it."""
        self.follow_settings()

    def follow_settings(self) -> bool:
        """Returns whether other panels are shown than before."""
        sides = [side for side, name in enumerate(SIDES) if self._settings.shown_panels in (name, "both")]
        if sides == self.sides:
            return False
        self.sides = sides
        self.panels[:] = [self._all_panels[side] for side in sides]
        for panel in self._all_panels:
            if panel not in self.panels:
                panel.hide()
        return True

    def toggle(self) -> None:
        """Show only the panel under the pointer, or else the right one. A second call shows both again."""
        if self._settings.shown_panels == "both":
            self._settings.shown_panels = "left" if self._all_panels[0].hovered else "right"
        else:
            self._settings.shown_panels = "both"

    def swap(self) -> None:
        """Show only the other panel."""
        self._settings.shown_panels = "right" if self._settings.shown_panels == "left" else "left"
