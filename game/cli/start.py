"""The entry point of `breachline`. It turns bad input into a message and exit status 2."""

import io
import os
import sys

from engine.battle.match import PlannerFailed
from engine.kernels.errors import CompileError
from engine.planners.plain import PlannerError
from engine.planners.registry import UnknownPlanner
from engine.scenario import ScenarioError
from game.cli.errors import BadInput
from game.display import NoOpenGL, has_display
from game.launch import play_in_window

_EXIT_INTERRUPTED = 130
"""The shell's exit status for a process that Ctrl-C has ended."""


def _run(arguments: list[str]) -> None:
    if not arguments and has_display():  # The first frame need not wait for typer, rich and the commands' imports.
        sys.exit(play_in_window())
    from game.cli.app import run_command

    run_command(arguments or ["play"])


def _print_error(message: str) -> None:
    from game.cli.terminal import print_error

    print_error(message)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line.

    A failure's `SystemExit` has the error as its cause, which the executable shows when there is no terminal.
    """
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal or pipe can encode every character.
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(_EXIT_INTERRUPTED)
    except (BadInput, PlannerError, PlannerFailed, ScenarioError, UnknownPlanner) as error:
        _print_error(str(error))
        raise SystemExit(2) from error
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except (CompileError, NoOpenGL, MemoryError, OSError) as error:
        _print_error("there is not enough memory" if isinstance(error, MemoryError) else str(error))
        _drop_output()
        raise SystemExit(1) from error


def _drop_output() -> None:
    """Discard output that cannot be written. It would fail again as Python exits, with a second message."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
