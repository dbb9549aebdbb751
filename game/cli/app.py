"""Registers the subcommands with typer."""

import difflib
import importlib.metadata
import os
from collections.abc import Callable
from pathlib import PurePath
from typing import Annotated

import typer

from game.cli import (
    bench,
    challenges,
    check,
    compare,
    generate,
    importing,
    maps,
    oracle,
    play,
    profile,
    record,
    run,
    siege,
)
from game.cli.errors import BadInput

_COMMANDS: dict[str, Callable[..., None]] = {
    "play": play.play,
    "run": run.run,
    "compare": compare.compare,
    "generate": generate.generate,
    "maps": maps.maps,
    "check": check.check,
    "oracle": oracle.oracle,
    "bench": bench.bench,
    "import": importing.import_map,
    "profile": profile.profile,
    "record": record.record,
    "siege": siege.siege,
    "challenges": challenges.challenges,
}
_SUGGESTION_CUTOFF = 0.65
"""How like a command's name a word must be, from 0 to 1, to be taken for a typing mistake."""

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
    if not PurePath(first).suffix and not os.path.exists(first):  # noqa: PTH110 (never raises)
        similar = difflib.get_close_matches(first, _COMMANDS, 1, _SUGGESTION_CUTOFF)
        if similar:
            raise BadInput(f"there is no command or map {first!r}. Did you mean {similar[0]!r}?")
    return ["play", *arguments]


def run_command(arguments: list[str]) -> None:
    """Run the subcommand that the arguments name, or `play` if they name none."""
    app(_with_command(arguments), prog_name="breachline")
