"""A virtual X screen with a mouse and a keyboard, on which the smoke test plays. It needs Xvfb and xdotool."""

import contextlib
import ctypes
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

_CLICK_SECONDS = "0.15"
_ALL_PLANES = 0xFFFFFFFF


def can_be_made() -> bool:
    return all(map(shutil.which, ("Xvfb", "xdotool")))


@dataclass(frozen=True)
class Screen:
    display: str

    def _xdotool(self, *arguments: object) -> str:
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | {"DISPLAY": self.display}, capture_output=True, text=True)
        return done.stdout.strip()

    def find_window(self, title: str) -> str:
        """The id of a visible window whose title matches this pattern, or an empty string."""
        return self._xdotool("search", "--onlyvisible", "--limit", 1, "--name", title)

    def click(self, window: str, x: int, y: int) -> None:
        pause = ("sleep", _CLICK_SECONDS)
        self._xdotool("mousemove", "--window", window, x, y, *pause, "mousedown", 1, *pause, "mouseup", 1)

    def press(self, window: str, keys: str) -> None:
        self._xdotool("windowfocus", window, "keydown", keys, "sleep", _CLICK_SECONDS, "keyup", keys)

    def _size(self, window: str) -> tuple[int, int]:
        fields = dict(line.split("=") for line in self._xdotool("getwindowgeometry", "--shell", window).splitlines())
        return int(fields.get("WIDTH", 0)), int(fields.get("HEIGHT", 0))

    def picture(self, window: str) -> Image.Image:
        """What has been drawn for a window.

        Wine has OpenGL draw into a hidden twin of the window, and on Xvfb never copies that to the screen.
        """
        from pyglet.libs.x11 import xlib  # Here, since other systems have no X library.

        size = self._size(window)
        others = (other for other in self._xdotool("search", "--name", "").split() if other != window)
        drawn = next((other for other in others if self._size(other) == size), window)
        connection = xlib.XOpenDisplay(self.display.encode())
        image = xlib.XGetImage(connection, int(drawn), 0, 0, *size, _ALL_PLANES, xlib.ZPixmap).contents
        data = ctypes.c_void_p.from_buffer(image, type(image).data.offset).value
        pixels = ctypes.string_at(data or 0, image.bytes_per_line * image.height)
        xlib.XCloseDisplay(connection)
        return Image.frombytes("RGB", size, pixels, "raw", "BGRX", image.bytes_per_line)


@contextlib.contextmanager
def virtual_screen() -> Iterator[Screen]:
    """Its own screen, so that the test takes neither the builder's pointer nor their keys."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield Screen(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()
