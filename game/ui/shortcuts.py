"""Keys as data, so that the help lists exactly what works."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from imgui_bundle import imgui

from assets_code import palette
from game.platforms import key_names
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
    group: str
    keys: str
    """Such as "Ctrl+Shift+S". Without an action it is any text, such as "Right drag"."""
    meaning: str
    action: Callable[[], object] | None = None
    repeats: bool = False


@functools.cache
def _chord(keys: str) -> tuple[int, imgui.Key]:
    names = [f"_{name}" if name.isdigit() else _KEY_NAMES.get(name, name) for name in keys.lower().split("+")]
    *modifiers, key = (getattr(imgui.Key, name) for name in names)
    return sum(modifier.value for modifier in modifiers), key


def listen(shortcuts: Iterable[Shortcut]) -> None:
    """Run the action of each shortcut that was pressed, unless the player is typing."""
    io = imgui.get_io()
    if io.want_text_input:
        return
    held = io.key_mods
    fresh = imgui.get_current_context().last_keyboard_key_press_time == imgui.get_time()
    for shortcut in shortcuts:
        if (fresh or shortcut.repeats) and shortcut.action:
            modifiers, key = _chord(shortcut.keys)
            if modifiers == held and imgui.is_key_pressed(key, shortcut.repeats):
                shortcut.action()


def list_shortcuts(every: Iterable[Shortcut]) -> None:
    """For the help: each group under its heading, in as many columns as fit."""
    groups: dict[str, list[Shortcut]] = {}
    for shortcut in every:
        groups.setdefault(shortcut.group, []).append(shortcut)
    columns = max(int(imgui.get_content_region_avail().x // 300), 1)
    if imgui.begin_table("keys", columns, imgui.TableFlags_.sizing_stretch_same):
        for group, shortcuts in groups.items():
            imgui.table_next_column()
            widgets.heading(group)
            for shortcut in shortcuts:
                widgets.text(key_names(shortcut.keys), palette.INFO)
                imgui.same_line(108)
                widgets.paragraph(shortcut.meaning)
            imgui.spacing()
        imgui.end_table()
