"""A dialog to choose a file. It is drawn in the window, so it is the same on every system."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from game.operating_systems import other_drives
from game.ui import icons, widgets
from game.ui.dialogs import entered


class FilePicker:
    """The body of a dialog that opens or saves a file.

    `accept` gets the chosen path, and returns an error message to show, or None to close the dialog. With `save_as` the
    dialog saves, and suggests that name. Files that end in `suffix` or one of `also` are listed.
    """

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
        self._listed_suffixes = (suffix, *also)
        self._choose(save_as or "")
        self._replacing: Path | None = None
        self._enter(folder)

    def _choose(self, name: str) -> None:
        """Put a name in the text field. The field cannot hold every file name, so the real one is kept too."""
        self._name = widgets.printable(name)
        self._real_names = {self._name: name}

    def _enter(self, folder: Path) -> None:
        self._folder = folder
        self._error_message = ""
        self._focus = True
        self._entries: list[tuple[bool, str]] = []
        try:
            with os.scandir(folder) as found:
                listed = [(not os.path.isdir(entry), entry.name) for entry in found if entry.name[0] != "."]  # noqa: PTH112
        except OSError as error:
            self._error_message = f"This folder cannot be read: {error.strerror}"
            return
        wanted = [
            (is_file, name) for is_file, name in listed if not is_file or name.lower().endswith(self._listed_suffixes)
        ]
        self._entries = [(False, drive) for drive in other_drives(folder)]
        self._entries += sorted(wanted, key=lambda entry: (entry[0], entry[1].casefold()))

    def __call__(self) -> bool:
        if widgets.icon_button(icons.UP, "up", "The folder above"):
            self._enter(self._folder.parent)
        imgui.same_line()
        if widgets.icon_button(icons.HOME, "home", "Your home folder"):
            self._enter(Path.home())
        imgui.same_line()
        # The path is reversed for shortening, so that it loses its start and keeps its end.
        reversed_path = widgets.literal(str(self._folder))[::-1]
        widgets.label(widgets.shortened(reversed_path, imgui.get_content_region_avail().x)[::-1])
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
        if self._error_message:
            widgets.paragraph(widgets.literal(self._error_message), palette.BAD)
        has_name = bool(self._name.strip())
        if widgets.button(self._confirm_label(), highlighted=True, width=110, enabled=has_name) or entered():
            confirmed = True
        imgui.same_line()
        if widgets.button("Cancel", width=110):
            return True
        return confirmed and has_name and self._confirm()

    def _confirm_label(self) -> str:
        if not self._saving:
            return "Open"
        return "Replace" if self._replacing == self._path() else "Save"

    def _list(self) -> bool:
        """Show the folder's entries, and return whether a file was double-clicked."""
        confirmed = False
        entries = self._entries
        imgui.begin_child("files", (0, min(280, imgui.get_io().display_size.y - 300)), imgui.ChildFlags_.frame_style)
        if not entries:
            widgets.text(f"No folders or {', '.join(self._listed_suffixes)} files here.", palette.TEXT_DIM)
        clipper = imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                is_file, name = entries[index]
                label = f"{icons.FILE if is_file else icons.FOLDER}  {widgets.literal(name)}###entry {index}"
                if imgui.selectable(label, name == self._real_name, imgui.SelectableFlags_.allow_double_click)[0]:
                    if is_file:
                        self._choose(name)
                        confirmed = imgui.is_mouse_double_clicked(0)
                    elif not imgui.is_mouse_double_clicked(0):
                        self._enter(self._folder / name)
        imgui.end_child()
        return confirmed

    @property
    def _real_name(self) -> str:
        return self._real_names.get(self._name) or os.path.expanduser(self._name.strip().strip('"'))  # noqa: PTH111

    def _path(self, as_typed: bool = False) -> Path:
        path = self._folder / self._real_name
        if as_typed or path.suffix.lower() == self._suffix or (not self._saving and os.path.exists(path)):  # noqa: PTH110
            return path
        return Path(f"{path}{self._suffix}")

    def _confirm(self) -> bool:
        """Act on the name in the field, and return whether the dialog should close."""
        path = self._path()
        self._focus = True
        if os.path.isdir(self._path(as_typed=True)):  # noqa: PTH112
            self._enter(self._path(as_typed=True).resolve())
            self._name = ""
            return False
        if self._saving and os.path.exists(path) and path != self._replacing:  # noqa: PTH110
            self._replacing = path
            self._error_message = f"{path.name} is already there. Replace it?"
            return False
        if not self._saving and not os.path.lexists(path):
            self._error_message = f"There is no file {path}"
            return False
        self._error_message = self._accept(path) or ""
        return not self._error_message
