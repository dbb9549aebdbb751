"""Keyboard shortcuts as data, so that the help lists exactly those that work."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from imgui_bundle import imgui

from assets_code import palette
from game.operating_systems import key_names
from game.ui import widgets

_KEY_NAMES = {
    "ctrl": "mod_ctrl",
    "shift": "mod_shift",
    "esc": "escape",
    "left": "left_arrow",
    "right": "right_arrow",
    "[": "left_bracket",
    "]": "right_bracket",
    "-": "minus",
    "=": "equal",
}


@dataclass(frozen=True)
class Shortcut:
    """A key or a mouse gesture, with its line in the help."""

    group: str
    keys: str
    """The keys, such as "Ctrl+Shift+S". If there is no action, this can be any text, such as "Right drag"."""
    description: str
    action: Callable[[], object] | None = None
    repeats: bool = False


@functools.cache
def _parse_keys(keys: str) -> tuple[int, imgui.Key]:
    """Parse keys such as "Ctrl+S" into ImGui's modifier bits and key."""
    names = [f"_{name}" if name.isdigit() else _KEY_NAMES.get(name, name) for name in keys.lower().split("+")]
    *modifiers, key = (getattr(imgui.Key, name) for name in names)
    return sum(modifier.value for modifier in modifiers), key


def listen(shortcuts: Iterable[Shortcut]) -> None:
    """Run the action of each shortcut that was pressed, unless the player is typing."""
    io = imgui.get_io()
    if io.want_text_input:
        return
    held = io.key_mods
    pressed_this_frame = imgui.get_current_context().last_keyboard_key_press_time == imgui.get_time()
    for shortcut in shortcuts:
        if (pressed_this_frame or shortcut.repeats) and shortcut.action:
            modifiers, key = _parse_keys(shortcut.keys)
            if modifiers == held and imgui.is_key_pressed(key, shortcut.repeats):
                shortcut.action()


def list_shortcuts(all_shortcuts: Iterable[Shortcut]) -> None:
    """Show the help's table of shortcuts, with each group under its heading, in as many columns as fit."""
    groups: dict[str, list[Shortcut]] = {}
    for shortcut in all_shortcuts:
        groups.setdefault(shortcut.group, []).append(shortcut)
    columns = max(int(imgui.get_content_region_avail().x // 300), 1)
    if imgui.begin_table("keys", columns, imgui.TableFlags_.sizing_stretch_same):
        for group, shortcuts in groups.items():
            imgui.table_next_column()
            widgets.heading(group)
            for shortcut in shortcuts:
                widgets.text(key_names(shortcut.keys), palette.INFO)
                imgui.same_line(108)
                widgets.paragraph(shortcut.description)
            imgui.spacing()
        imgui.end_table()
