"""The files of the Moving AI grid benchmarks."""

import itertools
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.scenario import limits
from engine.scenario.errors import ScenarioError, errors_prefixed_with, format_value
from engine.scenario.importers.model import ImportedMap, check_size, plain_kinds, read_text

_OPEN = ".GS"
_CLOSED = "@OTW"
"""The format's own letters."""
_HEADER_LINES = 8
MAX_PROBLEMS = 100_000
"""The benchmarks' own files have thousands. This many are read in about a second."""


class Problem(NamedTuple):
    """One start and goal from a Moving AI `.scen` file."""

    start: tuple[int, int]
    """The cell (x, y) to start from."""
    goal: tuple[int, int]
    """The cell (x, y) to reach."""
    length: float
    """The length of the shortest path in cells, as the file gives it."""

    @property
    def map_size(self) -> tuple[int, int] | None:
        """The (width, height) that the file says its map has, or None if the problem came from no file.

        If the map that you loaded has another size, the cells and the length are meant for it scaled to this one.
        """
        return getattr(self, "_map_size", None)


class _SizedProblem(Problem):
    """A problem with its map's size. That is not a field, so that a problem still unpacks into three."""

    _map_size: tuple[int, int]

    def __repr__(self) -> str:
        return repr(Problem(*self))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number. A wrong file may have millions, so no list is made."""
    text = read_text(path)
    number = 1
    counted = 0
    for line in re.finditer(r"\S.*", text):
        number += text.count("\n", counted, line.start())
        counted = line.start()
        yield number, line[0].rstrip()


def read_grid(path: Path) -> ImportedMap:
    lines = list(itertools.islice(_lines(path), _HEADER_LINES + limits.MAP_SIDE + 1))
    end = next((i for i, (_, line) in enumerate(lines[:_HEADER_LINES]) if line.lower() == "map"), 0)
    header_text = "\n".join(line.lower() for _, line in lines[:end])
    header = dict(re.findall(r"(?m)^(width|height)\s+([0-9]{1,30})$", header_text))
    if len(header) < 2:
        raise ScenarioError("a Moving AI map begins with the lines 'type octile', 'height N', 'width N' and 'map'")
    width, height = int(header["width"]), int(header["height"])
    rows = lines[end + 1 :]
    check_size(width, height)
    if len(rows) != height:
        raise ScenarioError(
            f"the header says height {height}, but {len(rows) if len(rows) < height else 'more'} rows follow"
        )
    for number, row in rows:
        if unknown := row.strip(_OPEN + _CLOSED)[:1]:
            raise ScenarioError(f"line {number}: unknown letter {unknown!r}; the format has {_OPEN}{_CLOSED}")
        if len(row) != width:
            raise ScenarioError(f"line {number}: has {len(row)} cells, but the header says width {width}")
    letters = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8).reshape(height, width)
    return ImportedMap(plain_kinds(), np.isin(letters, list(_CLOSED.encode())).astype(np.int32))


def read_problems(path: str | os.PathLike[str]) -> list[Problem]:
    """Read the benchmark problems that go with a Moving AI map.

    Args:
        path: A `.scen` file of at most 32 MiB and 100,000 problems.

    Raises:
        ScenarioError: The file cannot be read. This is a `ValueError`.
    """
    with errors_prefixed_with(os.fspath(path)):
        lines = _lines(Path(path))
        if not next(lines, (0, ""))[1].lower().startswith("version"):
            raise ScenarioError("a Moving AI problem file begins with the line 'version 1'")
        problems = [_problem(number, line) for number, line in itertools.islice(lines, MAX_PROBLEMS)]
        if next(lines, None):
            raise ScenarioError(f"the file is over the limit of {MAX_PROBLEMS:,} problems; split it into several")
        return problems


def _problem(number: int, line: str) -> Problem:
    try:
        _bucket, rest = line.split(None, 1)
        _name, *integers, last = rest.rsplit(None, 7)  # Split from the right, since a map's name may hold spaces.
        width, height, x, y, goal_x, goal_y = map(int, integers)
        length = float(last)
    except ValueError:
        fields = "bucket, map, width, height, start x and y, goal x and y, length"
        raise ScenarioError(f"line {number}: {format_value(line)} is not nine fields: {fields}") from None
    if min(x, y, goal_x, goal_y) < 0 or max(x, goal_x) >= width or max(y, goal_y) >= height:
        raise ScenarioError(f"line {number}: a cell is off the {format_value(width)} by {format_value(height)} map")
    if not 0 <= length < math.inf:
        raise ScenarioError(f"line {number}: the length must be finite and at least 0, not {length}")
    problem = _SizedProblem((x, y), (goal_x, goal_y), length)
    problem._map_size = width, height
    return problem
