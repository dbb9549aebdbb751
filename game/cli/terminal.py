"""The commands' output. Results go to standard output, and progress and errors go to standard error."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table

from engine.battle import Battle
from engine.scenario.atomic_write import replacing
from game.cli.errors import BadInput

_Item = TypeVar("_Item")
_LOG_SECONDS = 10
"""Without a terminal, progress is printed as a line this often."""


def console(stderr: bool = False) -> Console:
    """Return a console with markup and emoji codes turned off, so that a map's name is shown as it was typed."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def escape_controls(text: str) -> str:
    """Escape the control characters in a user's text, so that it cannot control the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def print_note(message: str) -> None:
    """Print a message to standard error, apart from the results."""
    console(stderr=True).print(escape_controls(message), soft_wrap=True)


def print_error(message: str) -> None:
    print_note(f"breachline: {message}")


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


@contextlib.contextmanager
def reporting_save_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` inside this into a message that the file was not saved."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: not saved: {error.strerror or error}") from None


@contextlib.contextmanager
def writing_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that then replaces the file. If writing fails, the user is told and the old file stays."""
    with reporting_save_errors(path), replacing(path, path.suffix) as temporary:
        yield temporary


def planner_output_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Send standard output to standard error, so that what a plug-in planner prints stays out of the results."""
    return contextlib.redirect_stdout(sys.stderr)


def new_table(first: str, *number_headings: str, title: str | None = None) -> Table:
    """Return a table with a first column of names, and right-aligned columns of numbers."""
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in number_headings:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _progress(*columns: Any, auto_refresh: bool = True) -> Progress:
    errors = console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    return Progress(
        SpinnerColumn(),
        label,
        *columns,
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        auto_refresh=auto_refresh,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )


def tracked(items: Iterable[_Item], total: int, label: str) -> Iterator[_Item]:
    """Yield the items under a progress bar. Where there is no terminal, a line now and then takes its place."""
    with _progress(BarColumn(), MofNCompleteColumn()) as progress:
        task = progress.add_task(label, total=total)
        logged = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            progress.advance(task)
            if progress.disable and time.monotonic() - logged > _LOG_SECONDS:
                print_note(f"{label}: {done} of {total}")
                logged = time.monotonic()


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that shows progress from 0 to 1 on a bar or, with no terminal, in an occasional line."""
    with _progress(BarColumn(), TaskProgressColumn()) as progress:
        task = progress.add_task(label, total=1)
        logged = time.monotonic()

        def show(fraction: float) -> None:
            nonlocal logged
            progress.update(task, completed=fraction)
            if progress.disable and time.monotonic() - logged > _LOG_SECONDS:
                print_note(f"{label}: {fraction:.0%}")
                logged = time.monotonic()

        yield show


@contextlib.contextmanager
def battle_progress(label: str) -> Iterator[Callable[[Battle], None]]:
    """Yield a function to call after each tick. It draws from this thread only, so it disturbs no tick's timing."""
    with _progress(auto_refresh=False) as progress:
        task = progress.add_task(label)
        shown = time.monotonic()

        def show(battle: Battle) -> None:
            nonlocal shown
            if time.monotonic() - shown > (_LOG_SECONDS if progress.disable else 0.1):
                buildings = battle.world.site.buildings
                noun = "buildings" if buildings.required.all() else "required buildings"
                text = f"{label}: {battle.seconds:.0f} s played, {buildings.required_standing} {noun} left"
                if progress.disable:
                    print_note(text)
                else:
                    progress.update(task, description=text, refresh=True)
                shown = time.monotonic()

        yield show
