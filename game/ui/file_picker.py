"""A dialog to choose a file. It is drawn in the window, so it is the same on every system."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from game.platforms import other_drives
from game.ui import icons, widgets
from game.ui.dialogs import entered


class FilePicker:
    """Call it each frame as a dialog's body. `accept` returns a complaint to show, or None to close."""

    def __init__(
        self,
        folder: Path,
        suffix: str,
        accept: Callable[[Path], str | None],
        save_as: str | None = None,
        also: Sequence[str] = (),
    ) -> None:
        self._suffix = suffix
        self._accept = accept
        self._saving = save_as is not None
        self._listed = (suffix, *also)
        self._choose(save_as or "")
        self._replacing: Path | None = None
        self._enter(folder)

    def _choose(self, name: str) -> None:
        """The field cannot hold every name that a file can have, so the true one is kept beside it."""
        self._name = widgets.printable(name)
        self._chosen = {self._name: name}

    def _enter(self, folder: Path) -> None:
        self._folder = folder
        self._complaint = ""
        self._focus = True
        self._entries: list[tuple[bool, str]] = []
        try:
            with os.scandir(folder) as found:
                listed = [(not os.path.isdir(entry), entry.name) for entry in found if entry.name[0] != "."]  # noqa: PTH112
        except OSError as error:
            self._complaint = f"This folder cannot be read: {error.strerror}"
            return
        wanted = [(is_file, name) for is_file, name in listed if not is_file or name.lower().endswith(self._listed)]
        self._entries = [(False, drive) for drive in other_drives(folder)]
        self._entries += sorted(wanted, key=lambda entry: (entry[0], entry[1].casefold()))

    def __call__(self) -> bool:
        if widgets.icon_button(icons.UP, "up", "The folder above"):
            self._enter(self._folder.parent)
        imgui.same_line()
        if widgets.icon_button(icons.HOME, "home", "Your home folder"):
            self._enter(Path.home())
        imgui.same_line()
        widgets.label(
            widgets.shortened(widgets.literal(str(self._folder))[::-1], imgui.get_content_region_avail().x)[::-1]
        )
        confirmed = self._list()
        widgets.label("Name", palette.TEXT)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        if self._focus:
            imgui.set_keyboard_focus_here()
        self._focus = False
        _, self._name = imgui.input_text_with_hint(
            "##name", "a file name or a whole path", self._name, imgui.InputTextFlags_.auto_select_all
        )
        if self._complaint:
            widgets.paragraph(widgets.literal(self._complaint), palette.BAD)
        verb = "Open" if not self._saving else "Replace" if self._replacing == self._path() else "Save"
        confirmed |= widgets.button(verb, lit=True, width=110, enabled=bool(self._name.strip())) or entered()
        imgui.same_line()
        return widgets.button("Cancel", width=110) or (confirmed and bool(self._name.strip()) and self._confirm())

    def _list(self) -> bool:
        """Returns whether a file was double-clicked."""
        confirmed = False
        entries = self._entries
        imgui.begin_child("files", (0, min(280, imgui.get_io().display_size.y - 300)), imgui.ChildFlags_.frame_style)
        if not entries:
            widgets.text(f"No folders or {', '.join(self._listed)} files here.", palette.TEXT_DIM)
        clipper = imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                is_file, name = entries[index]
                words = f"{icons.FILE if is_file else icons.FOLDER}  {widgets.literal(name)}###entry {index}"
                if imgui.selectable(words, name == self._true_name, imgui.SelectableFlags_.allow_double_click)[0]:
                    if is_file:
                        self._choose(name)
                        confirmed = imgui.is_mouse_double_clicked(0)
                    elif not imgui.is_mouse_double_clicked(0):
                        self._enter(self._folder / name)
        imgui.end_child()
        return confirmed

    @property
    def _true_name(self) -> str:
        return self._chosen.get(self._name) or os.path.expanduser(self._name.strip().strip('"'))  # noqa: PTH111

    def _path(self, as_typed: bool = False) -> Path:
        path = self._folder / self._true_name
        if as_typed or path.suffix.lower() == self._suffix or (not self._saving and os.path.exists(path)):  # noqa: PTH110
            return path
        return Path(f"{path}{self._suffix}")

    def _confirm(self) -> bool:
        path = self._path()
        self._focus = True
        if os.path.isdir(self._path(as_typed=True)):  # noqa: PTH112
            self._enter(self._path(as_typed=True).resolve())
            self._name = ""
            return False
        if self._saving and os.path.exists(path) and path != self._replacing:  # noqa: PTH110
            self._replacing = path
            self._complaint = f"{path.name} is already there. Replace it?"
            return False
        if not self._saving and not os.path.lexists(path):
            self._complaint = f"There is no file {path}"
            return False
        self._complaint = self._accept(path) or ""
        return not self._complaint
