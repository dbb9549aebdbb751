"""What the commands write. Results go to standard output; progress and complaints go to standard error."""

import contextlib
import functools
import json
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from engine.battle import Battle, warm_up
from engine.kernels.cache import cache_folder
from engine.kernels.watching import watch_compiling
from engine.planners.plain.errors import blamed_on
from engine.planners.registry import UnknownPlanner
from engine.scenario.disk import replacing

_Item = TypeVar("_Item")
_LOG_SECONDS = 10


class BadInput(Exception):
    """The user's mistake, in words fit to show."""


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
def writing(path: Path) -> Iterator[Path]:
    """Gives a draft to write in a file's place. If that fails, the user is told and the old file is still whole."""
    try:
        with replacing(path, path.suffix) as draft:
            yield draft
    except OSError as error:
        raise BadInput(f"{path}: not saved: {error.strerror or error}") from None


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
        task, logged = progress.add_task(label, total=total), time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            progress.advance(task)
            if progress.disable and time.monotonic() - logged > _LOG_SECONDS:
                say(f"{label}: {done} of {total}")
                logged = time.monotonic()


def compile_first(*jobs: Callable[[], object]) -> None:
    """Run jobs that only exist to load kernels, with progress if any must be compiled."""
    with _progress() as progress:
        task = progress.add_task("", visible=False)

        def report(module: str) -> None:
            if not progress.tasks[0].visible:
                say(f"Compiling the engine for this machine. This takes a minute or two, {_how_often()}.")
            progress.update(task, description=module, visible=True)

        with watch_compiling(report), _quitting_at_ctrl_c(progress), planners_aside():
            for job in jobs:
                job()


def _how_often() -> str:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder(), buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        cause = f"{cache_folder()} cannot be written ({error.strerror})"
        return f"at every start, since {cause}. Set BREACHLINE_CACHE_DIR to a folder that can"
    return "once"


@contextlib.contextmanager
def _quitting_at_ctrl_c(progress: Progress) -> Iterator[None]:
    """The compiler calls Python from C, where a `KeyboardInterrupt` is printed and lost. Its cache is always whole."""

    def quit_now(*_signal: object) -> None:
        progress.stop()
        os._exit(130)

    may_handle = threading.current_thread() is threading.main_thread()
    if not may_handle or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, quit_now)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def warm_planners(planners: Iterable[str], explanations: bool = False) -> None:
    """Load each planner's kernels. One that fails to start raises `PlannerError` or `UnknownPlanner`."""

    def warm(planner: str) -> None:
        with blamed_on(f"the planner {planner!r} cannot start", unless=UnknownPlanner):
            warm_up(planner, explanations)

    compile_first(*(functools.partial(warm, planner) for planner in planners))


@contextlib.contextmanager
def battle_progress(label: str) -> Iterator[Callable[[Battle], None]]:
    """Gives a function to call after each tick. It draws from this thread only, so that no tick's time is disturbed."""
    with _progress(auto_refresh=False) as progress:
        task, shown = progress.add_task(label), time.monotonic()

        def show(battle: Battle) -> None:
            nonlocal shown
            if time.monotonic() - shown > (_LOG_SECONDS if progress.disable else 0.1):
                text = f"{label}: {battle.seconds:.0f} s played, {battle.world.site.buildings.standing} buildings left"
                say(text) if progress.disable else progress.update(task, description=text, refresh=True)
                shown = time.monotonic()

        yield show
