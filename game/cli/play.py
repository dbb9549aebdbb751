"""`breachline [FILE]`: open the window."""

import sys
from typing import Annotated

import typer

from engine.scenario import load
from game.cli.challenges import challenges
from game.cli.compare import compare
from game.cli.terminal import print_note
from game.display import has_display
from game.launch import FIRST_MAP, level_in, play_in_window


def play(
    file: Annotated[
        str | None, typer.Argument(help="A scenario, a ready map, a map to import or a level of Challenges.")
    ] = None,
) -> None:
    """Open the window."""
    if has_display():
        sys.exit(play_in_window(file))
    if file and level_in(file):
        print_note("There is no display to open a window on, so here is how the level's solution does.")
        challenges([file])
        return
    load(FIRST_MAP if file is None else file)  # A bad file is reported before anything else is said.
    print_note("There is no display to open a window on, so here is how the planners compare.")
    compare([file] if file else None)
