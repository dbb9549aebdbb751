"""Passes the window's mouse, keyboard and clipboard on to ImGui."""

import string

import arcade
from imgui_bundle import imgui
from pyglet.window import key, mouse

_SAME_NAMES = (
    *string.ascii_uppercase,
    *(f"_{digit}" for digit in string.digits),
    *(f"F{number}" for number in range(1, 13)),
    *("TAB", "BACKSPACE", "ESCAPE", "INSERT", "DELETE", "SPACE", "HOME", "END", "MINUS", "EQUAL"),
)
_OTHER_NAMES = {
    "RETURN": "enter",
    "NUM_ENTER": "keypad_enter",
    "LEFT": "left_arrow",
    "RIGHT": "right_arrow",
    "UP": "up_arrow",
    "DOWN": "down_arrow",
    "PAGEUP": "page_up",
    "PAGEDOWN": "page_down",
    "BRACKETLEFT": "left_bracket",
    "BRACKETRIGHT": "right_bracket",
}
_KEYS: dict[int, imgui.Key] = {
    getattr(key, name): getattr(imgui.Key, _OTHER_NAMES.get(name, name.lower()))
    for name in (*_SAME_NAMES, *_OTHER_NAMES)
}
"""Maps pyglet's keys to ImGui's, for shortcuts and text fields. Typed text arrives through `on_text` instead."""
_COMMAND_KEYS = (key.LCOMMAND, key.RCOMMAND)
_MODIFIERS = {
    **dict.fromkeys((key.LCTRL, key.RCTRL), imgui.Key.mod_ctrl),
    **dict.fromkeys((key.LSHIFT, key.RSHIFT), imgui.Key.mod_shift),
    **dict.fromkeys((key.LALT, key.RALT), imgui.Key.mod_alt),
    **dict.fromkeys(_COMMAND_KEYS, imgui.Key.mod_super),
}
_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}


def _clipboard_text(window: arcade.Window) -> str:
    """Another program may put anything on the clipboard, and ImGui takes only valid Unicode."""
    try:
        return (window.get_clipboard_text() or "").encode(errors="replace").decode()
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


class Input:
    """Forwards input to ImGui. The methods whose names start with `on_` are pyglet's event handlers."""

    def __init__(self, window: arcade.Window) -> None:
        self._io = imgui.get_io()
        self._held_keys: set[int] = set()
        system = imgui.get_platform_io()
        system.platform_get_clipboard_text_fn = lambda _context: _clipboard_text(window)
        system.platform_set_clipboard_text_fn = lambda _context, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def release_keys(self) -> None:
        self._held_keys.clear()
        self._io.clear_input_keys()

    def on_deactivate(self) -> None:
        """Release all keys when the window loses the focus, since it would not hear of their release."""
        self.release_keys()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol in _MODIFIERS:
            self._io.add_key_event(_MODIFIERS[symbol], True)
        elif symbol in _KEYS:
            self._io.add_key_event(_KEYS[symbol], True)
            self._held_keys.add(symbol)
        # macOS reports no key's release while Cmd is down. The key would repeat for ever, so it is released at once.
        if modifiers & key.MOD_COMMAND or symbol in _COMMAND_KEYS:
            self._release_held_keys()

    def _release_held_keys(self) -> None:
        for held in list(self._held_keys):
            self.on_key_release(held, 0)

    def on_key_release(self, symbol: int, _modifiers: int) -> None:
        if _MODIFIERS.get(symbol) == imgui.Key.mod_ctrl:
            # In a slow frame ImGui would see V go down and Ctrl come up together, and take Ctrl+V for V.
            self._release_held_keys()
        self._held_keys.discard(symbol)
        released = _MODIFIERS.get(symbol, _KEYS.get(symbol))
        if released is not None:
            self._io.add_key_event(released, False)

    def on_text(self, text: str) -> None:
        for letter in filter(str.isprintable, text):
            self._io.add_input_character(ord(letter))

    def on_mouse_motion(self, x: float, y: float, _dx: float, _dy: float) -> None:
        self._io.add_mouse_pos_event(x, self._io.display_size.y - y)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, _buttons: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y, dx, dy)

    def on_mouse_press(self, x: float, y: float, button: int, _modifiers: int) -> None:
        self.on_mouse_motion(x, y, 0, 0)
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], True)

    def on_mouse_release(self, _x: float, _y: float, button: int, _modifiers: int) -> None:
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], False)

    def on_mouse_scroll(self, _x: float, _y: float, scroll_x: float, scroll_y: float) -> None:
        self._io.add_mouse_wheel_event(scroll_x, scroll_y)
