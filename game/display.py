"""Finds out whether a window can open, before anything that needs one is imported."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator

_NO_OPENGL_MESSAGE = (
    "Breachline draws with OpenGL 3.3, which could not be started here ({cause}). Update the graphics driver or, on"
    " Debian and Ubuntu, install libgl1, libegl1, libgl1-mesa-dri and libfontconfig1."
    " The commands run, compare, maps, oracle and bench work without it."
)


class NoOpenGL(Exception):
    """OpenGL could not be started. The message says why, in words for the player."""


def has_display() -> bool:
    """Whether there is a screen to open a window on. Only X11 systems can be without one."""
    if sys.platform in ("win32", "darwin"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        from pyglet.libs.x11 import xlib
    except ImportError:
        return True  # Opening the window will say which libraries are missing.
    if connection := xlib.XOpenDisplay(None):
        xlib.XCloseDisplay(connection)
    return bool(connection)


def _has_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


@contextlib.contextmanager
def starting_opengl(headless: bool = False) -> Iterator[None]:
    """Import arcade and open the window inside this. `headless` draws through EGL, with no screen."""
    if headless and sys.platform != "linux":
        raise NoOpenGL("--headless draws through EGL, which only Linux has. Leave it out to draw in a window.")
    if headless:
        os.environ["ARCADE_HEADLESS"] = "1"
    if sys.platform == "linux" and not _has_library("libopenal.so.1"):
        # pyglet would look for it three times over, by running the system's compiler and linker.
        os.environ.setdefault("ARCADE_SOUND_BACKENDS", "pulse,silent")
    import pyglet

    pyglet.options.debug_gl = False
    # On macOS, let the system run the loop. pyglet's other one polls for events, which is unreliable on Apple silicon.
    pyglet.options.osx_alt_loop = True
    try:
        yield
    except Exception as error:  # A missing library, driver or version each fails in a way of its own.
        cause = str(error).split(". ")[0].rstrip(".") or type(error).__name__
        raise NoOpenGL(_NO_OPENGL_MESSAGE.format(cause=cause)) from error
