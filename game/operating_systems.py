"""What the window has to do differently on Windows and macOS."""

import ctypes
import importlib
import string
import sys
from pathlib import Path

SYSTEM: str = sys.platform
"""The functions below read this at each call, so that a test can pretend to be on another system."""


def is_macos() -> bool:
    return SYSTEM == "darwin"


def key_names(text: str) -> str:
    """Adapt text that names keys to this keyboard. On a Mac, ImGui uses Cmd in place of Ctrl."""
    return text.replace("Ctrl+", "Cmd+") if is_macos() else text


def other_drives(folder: Path) -> list[str]:
    """At the root of a Windows drive, return the other drives, since no parent folder lists them."""
    if SYSTEM != "win32" or folder.parent != folder:
        return []
    present = ctypes.windll.kernel32.GetLogicalDrives()  # type: ignore[attr-defined, unused-ignore]
    drives = (f"{letter}:" for bit, letter in enumerate(string.ascii_uppercase) if present >> bit & 1)
    return [f"{drive}\\" for drive in drives if drive != folder.drive.upper()]


def wait_for_screen(fullscreen: bool) -> None:
    """With vsync on, call this before each flip. In a window on Windows, pyglet turns the driver's own wait off."""
    if SYSTEM == "win32" and not fullscreen:
        ctypes.windll.dwmapi.DwmFlush()  # type: ignore[attr-defined, unused-ignore]


def make_quit_close_the_window() -> None:
    """On macOS, make Cmd+Q do what the close button does. pyglet's menu would end the process, with nothing saved."""
    if not is_macos():
        return
    cocoa = importlib.import_module("pyglet.libs.darwin.cocoapy")
    menu = cocoa.ObjCClass("NSApplication").sharedApplication().mainMenu().itemAtIndex_(0).submenu()
    place = menu.indexOfItemWithTarget_andAction_(None, cocoa.get_selector("terminate:"))
    if place >= 0:
        menu.itemAtIndex_(place).setAction_(cocoa.get_selector("performClose:"))
