"""The system's clipboard, as text."""

import arcade


def copy(text: str) -> None:
    """The text must be ASCII, since on X11 pyglet cuts any other short."""
    arcade.get_window().set_clipboard_text(text)


def pasted() -> str:
    """The clipboard's text, which is empty if it holds none."""
    try:
        return arcade.get_window().get_clipboard_text() or ""
    except UnicodeDecodeError as error:  # On X11 another program may offer any bytes as UTF-8.
        return error.object.decode(errors="replace")
