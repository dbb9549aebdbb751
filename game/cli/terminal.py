"""What the commands write. Results go to standard output; progress and complaints go to standard error."""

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


def console(stderr: bool = False) -> Console:
    """Markup and emoji codes are off, so a map's name is shown as it was typed."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: str) -> str:
    """A user's text with its control characters made visible, so that it cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(message: str) -> None:
    """A remark beside the results."""
    console(stderr=True).print(plain(message), soft_wrap=True)


def complain(message: str) -> None:
    say(f"breachline: {message}")


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


@contextlib.contextmanager
def saving(path: Path) -> Iterator[None]:
    """If the file cannot be written inside this, the user is told."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: not saved: {error.strerror or error}") from None


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Gives a draft to write in a file's place. If that fails, the user is told and the old file is still whole."""
    with saving(path), replacing(path, path.suffix) as draft:
        yield draft


def planners_aside() -> contextlib.AbstractContextManager[object]:
    """What another package's planner prints inside this goes to standard error, and not among the results."""
    return contextlib.redirect_stdout(sys.stderr)


def new_table(first: str, *figures: str, title: str | None = None) -> Table:
    """A table with a column of names and right-aligned columns of figures."""
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in figures:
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
                say(f"{label}: {done} of {total}")
                logged = time.monotonic()


@contextlib.contextmanager
def share_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that shows a share from 0 to 1 on a bar or, with no terminal, in a line now and then."""
    with _progress(BarColumn(), TaskProgressColumn()) as progress:
        task = progress.add_task(label, total=1)
        logged = time.monotonic()

        def show(share: float) -> None:
            nonlocal logged
            progress.update(task, completed=share)
            if progress.disable and time.monotonic() - logged > _LOG_SECONDS:
                say(f"{label}: {share:.0%}")
                logged = time.monotonic()

        yield show


@contextlib.contextmanager
def battle_progress(label: str) -> Iterator[Callable[[Battle], None]]:
    """Gives a function to call after each tick. It draws from this thread only, so that no tick's time is disturbed."""
    with _progress(auto_refresh=False) as progress:
        task = progress.add_task(label)
        shown = time.monotonic()

        def show(battle: Battle) -> None:
            nonlocal shown
            if time.monotonic() - shown > (_LOG_SECONDS if progress.disable else 0.1):
                text = f"{label}: {battle.seconds:.0f} s played, {battle.world.site.buildings.standing} buildings left"
                say(text) if progress.disable else progress.update(task, description=text, refresh=True)
                shown = time.monotonic()

        yield show
