"""Wires the subcommands together, and turns bad input into a message and exit status 2."""

import difflib
import importlib.metadata
import io
import os
import sys
from collections.abc import Callable
from pathlib import PurePath
from typing import Annotated

import typer

from engine.battle.match import PlannerFailed
from engine.planners.plain import PlannerError
from engine.planners.registry import UnknownPlanner
from engine.scenario import ScenarioError
from game.cli import bench, compare, generate, importing, maps, oracle, play, profile, record, run, siege
from game.cli.terminal import BadInput, complain
from game.display import NoOpenGL

_COMMANDS: dict[str, Callable[..., None]] = {
    "play": play.play,
    "run": run.run,
    "compare": compare.compare,
    "generate": generate.generate,
    "maps": maps.maps,
    "oracle": oracle.oracle,
    "bench": bench.bench,
    "import": importing.import_map,
    "profile": profile.profile,
    "record": record.record,
    "siege": siege.siege,
}

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"breachline {importlib.metadata.version('breachline')}", flush=True)
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """A siege sandbox that prices walls in seconds. With no command, or just a FILE, it opens the window."""


def _with_command(arguments: list[str]) -> list[str]:
    """`breachline [FILE]` is short for `breachline play [FILE]`."""
    first = arguments[0]
    if first in (*_COMMANDS, "-h", "--help", "--version"):
        return arguments
    if (
        not PurePath(first).suffix
        and not os.path.exists(first)  # noqa: PTH110 (never raises)
        and (near := difflib.get_close_matches(first, _COMMANDS, 1, 0.65))
    ):
        raise BadInput(f"there is no command or map {first!r}. Did you mean {near[0]!r}?")
    return ["play", *arguments]


def main(arguments: list[str] | None = None) -> None:
    """A failed exit carries its cause, which the executable shows where there is no terminal."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal or pipe has every letter
    try:
        if not arguments:  # With nothing to parse, the first frame need not wait for typer to load its validators.
            play.play()
            sys.exit(0)
        app(_with_command(arguments), prog_name="breachline")
    except KeyboardInterrupt:
        sys.exit(130)
    except (BadInput, PlannerError, PlannerFailed, ScenarioError, UnknownPlanner) as error:
        complain(str(error))
        raise SystemExit(2) from error
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except (NoOpenGL, MemoryError, OSError) as error:
        complain("there is not enough memory" if isinstance(error, MemoryError) else str(error))
        _drop_output()
        raise SystemExit(1) from error


def _drop_output() -> None:
    """Output that cannot be written would fail again as Python exits, with a second message."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
