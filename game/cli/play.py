"""`breachline [FILE]`: open the window."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from engine.scenario import load
from engine.scenario.importers import SUFFIXES
from game.cli.compare import compare
from game.cli.terminal import say
from game.display import has_display
from game.launch import FIRST_MAP, open_window
from game.settings import load_settings

_COMPILING_THREADS = ("warming", "lab")


def play(
    file: Annotated[
        str | None, typer.Argument(help=f"A scenario, a ready map or a map to import. Default: {FIRST_MAP}.")
    ] = None,
) -> None:
    """Open the window."""
    foreign = Path(file) if file and Path(file).suffix.lower() in SUFFIXES and has_display() else None
    scenario = load(FIRST_MAP if file is None or foreign else file)
    if not has_display():
        say("There is no display to open a window on, so here is how the planners compare.")
        compare([file] if file else None)
        return
    path, settings = Path(file).absolute() if file and not foreign and Path(file).is_file() else None, load_settings()
    if path:
        settings.remember_file(path)
    window = open_window(scenario, settings, path)
    window.file_to_open = foreign
    try:
        status = window.play()
    except KeyboardInterrupt:
        status = 130
    if any(thread.name in _COMPILING_THREADS for thread in threading.enumerate()):
        # The compiler cannot be interrupted, and would crash if the interpreter were taken down round it.
        sys.stdout.flush()
        os._exit(status)
    if status:
        sys.exit(status)
