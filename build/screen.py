"""A virtual X screen with a mouse and a keyboard, on which the smoke test plays. It needs Xvfb and xdotool."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image, ImageGrab

_CLICK_SECONDS = "0.15"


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

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)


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
