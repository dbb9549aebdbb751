"""Where the executable starts."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path

from alert import alert, has_terminal

TOUR_OPTION = "--tour"
"""The smoke test's way in; see tour.py."""


def kernel_settings(cache: Path) -> dict[str, str]:
    """Kernels for any processor of this architecture. numba finds them only under the settings that made them."""
    return {"BREACHLINE_CACHE_DIR": str(cache), "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def _double_clicked(arguments: list[str]) -> bool:
    """Whether the game, or a file for it, was opened where nobody can read what it prints."""
    return all(Path(argument).is_file() for argument in arguments) and not has_terminal()


def _run(arguments: list[str]) -> None:
    # Importing makes many objects and hardly any garbage, so collecting would only delay the first frame.
    gc.disable()
    from game.cli import main

    gc.freeze()
    gc.enable()
    if arguments[:1] == [TOUR_OPTION]:
        from tour import tour

        tour(Path(arguments[1]))
    else:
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
    if getattr(sys, "frozen", False):
        os.environ.update(kernel_settings(Path(__file__).parent))
    # Nothing here multiplies large matrices, so OpenBLAS need not start a thread for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    multiprocessing.freeze_support()
    launch(sys.argv[1:])
