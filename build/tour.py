"""Opens the window as a player would and shows every tab, to reach the kernels and modules that load late."""

import json
import threading
import time
from pathlib import Path

from engine.scenario import load
from game.display import has_display
from game.launch import FIRST_MAP, open_window
from game.settings import Settings

_FRAMES_A_TAB = 20
_FRAME_SECONDS = 1 / 30


def _wait_for_kernels() -> None:
    """Join the game's own threads. A library's, such as the audio driver's, may never end."""
    for thread in threading.enumerate():
        if getattr(getattr(thread, "_target", None), "__module__", "").startswith("game."):
            thread.join()


def tour(folder: Path) -> None:
    """Save a picture of each tab in `folder`, and in tour.json the clock times of the first frames."""
    headless = not has_display()
    window = open_window(load(FIRST_MAP), Settings(debug=True), attended=not headless, headless=headless)
    window.frame(0)
    first_frame = time.time()
    while not window.shell.tabs:
        time.sleep(_FRAME_SECONDS)
        window.frame(0)
    playable = time.time()
    window.host.audio.play(["hit"])
    for index, tab in enumerate(window.shell.tabs):
        window.shell._open = index
        window.frame(0)
        _wait_for_kernels()
        for _ in range(_FRAMES_A_TAB):
            window.frame(_FRAME_SECONDS)
        window.screenshot().save(folder / f"tab-{tab.title}.png")
    window.close()
    (folder / "tour.json").write_text(json.dumps({"first_frame": first_frame, "playable": playable}), "utf-8")
