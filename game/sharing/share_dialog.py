"""The dialog that puts a code on the clipboard, and offers its card as a picture."""

import re
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from engine.scenario import ScenarioError
from engine.scenario.errors import cause_of
from engine.sharing.codes import encode
from engine.sharing.model import Shared
from game.sharing import card, messages
from game.tab import Host
from game.ui import icons, widgets
from game.ui.dialogs import entered
from game.ui.file_picker import FilePicker
from game.ui.pictures import Pictures

_WIDTH = 600
_MAX_STEM_CHARACTERS = 60


def share(host: Host, shared: Shared, stars: int | None = None, note: str = "") -> None:
    """Copy a code and show its card, or say why there can be none. `note` is shown under the card."""
    try:
        code = encode(shared)
    except ScenarioError as error:
        host.dialogs.alert("This cannot be shared as a code", f"{messages.as_sentence(error)} Send its file instead.")
        return
    imgui.set_clipboard_text(code)
    title = "Share this result" if shared.finishes else "Share this with a friend"
    host.dialogs.open(title, _ShareDialog(host, shared, code, stars, note), _WIDTH)


class _ShareDialog:
    def __init__(self, host: Host, shared: Shared, code: str, stars: int | None, note: str) -> None:
        self._dialogs = host.dialogs
        self._shared = shared
        self._code = code
        self._note = note
        self._card = card.draw_card(host.stage, shared, stars)
        self._pictures = Pictures(host.stage.ctx)

    def __call__(self) -> bool:
        width = imgui.get_content_region_avail().x
        preview = self._pictures.of(self._card.convert, "RGBA")
        imgui.image(preview, (width, width * card.SIZE[1] / card.SIZE[0]))
        widgets.text(f"{icons.CHECK}  The code is on the clipboard: {len(self._code):,} characters.", palette.GOOD)
        widgets.text(widgets.shortened(self._code, width), palette.TEXT_DIM)
        effect = "replays the battle and checks its time" if self._shared.finishes else "opens this"
        widgets.paragraph(f"Send it to a friend. Pasting it into Breachline {effect}.")
        if self._note:
            widgets.paragraph(widgets.literal(self._note), palette.WARNING)
        imgui.dummy((0, 4))
        is_done = widgets.button("Done", highlighted=True, width=110) or entered()
        imgui.same_line()
        if widgets.button("Copy again"):
            imgui.set_clipboard_text(self._code)
            self._dialogs.notify("Copied.")
        imgui.same_line()
        if widgets.button("Save the picture…", "The file holds the code too. Drop it on the window to open it."):
            stem = re.sub(r"\W+", "-", self._shared.name.lower())[:_MAX_STEM_CHARACTERS].strip("-") or "card"
            self._dialogs.open("Save the picture", FilePicker(Path.home(), ".png", self._save, f"{stem}.png"), _WIDTH)
        return is_done

    def _save(self, path: Path) -> str | None:
        try:
            card.save_card(self._card, self._code, path)
        except (OSError, ValueError) as error:
            return f"{path}: not saved: {cause_of(error)}"
        self._dialogs.notify(f"Saved {path}", seconds=6)
        return None
