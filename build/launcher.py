"""Where the executable starts."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path

from alert import alert, find_streams, has_terminal


def _double_clicked(arguments: list[str]) -> bool:
    """Whether the game, or a file for it, was opened where nobody can read what it prints."""
    return all(Path(argument).is_file() for argument in arguments) and not has_terminal()


def _run(arguments: list[str]) -> None:
    # Importing makes many objects and hardly any garbage, so collecting would only delay the first frame.
    gc.disable()
    from game.cli import main

    gc.freeze()
    gc.enable()
    main(arguments)


def launch(arguments: list[str]) -> None:
    try:
        _run(arguments)
    except SystemExit as stop:
        if stop.__cause__ and _double_clicked(arguments):
            alert(str(stop.__cause__))
        raise
    except Exception as error:
        if _double_clicked(arguments):
            alert(f"Breachline has stopped ({type(error).__name__}: {error}). Start it from a terminal to see more.")
        raise


if __name__ == "__main__":
    # Nothing here multiplies large matrices, so OpenBLAS need not start a thread for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    find_streams()
    multiprocessing.freeze_support()
    launch(sys.argv[1:])
