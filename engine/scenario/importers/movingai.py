"""The files of the Moving AI grid benchmarks."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.scenario.errors import ScenarioError, naming, show
from engine.scenario.importers.model import ImportedMap, check_size, plain_kinds, read_text

_OPEN, _CLOSED = ".GS", "@OTW"
"""The format's own letters."""


class Problem(NamedTuple):
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float
    """Of the shortest path, as the file gives it."""


def _lines(path: Path) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]


def read_grid(path: Path) -> ImportedMap:
    lines = _lines(path)
    end = next((i for i, (_, line) in enumerate(lines[:8]) if line.lower() == "map"), 0)
    header = dict(re.findall(r"(?m)^(width|height)\s+([0-9]{1,9})$", "\n".join(t.lower() for _, t in lines[:end])))
    if len(header) < 2:
        raise ScenarioError("a Moving AI map begins with the lines 'type octile', 'height N', 'width N' and 'map'")
    width, height, rows = int(header["width"]), int(header["height"]), lines[end + 1 :]
    check_size(width, height)
    if len(rows) != height:
        raise ScenarioError(f"the header says height {height}, but {len(rows)} rows follow")
    for number, row in rows:
        if stranger := row.strip(_OPEN + _CLOSED)[:1]:
            raise ScenarioError(f"line {number}: unknown letter {stranger!r}; the format has {_OPEN}{_CLOSED}")
        if len(row) != width:
            raise ScenarioError(f"line {number}: has {len(row)} cells, but the header says width {width}")
    letters = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8).reshape(height, width)
    return ImportedMap(plain_kinds(), np.isin(letters, list(_CLOSED.encode())).astype(np.int32))


def read_problems(path: str | os.PathLike[str]) -> list[Problem]:
    """The problems of a `.scen` file."""
    with naming(os.fspath(path)):
        lines = _lines(Path(path))
        if not lines or not lines[0][1].lower().startswith("version"):
            raise ScenarioError("a Moving AI problem file begins with the line 'version 1'")
        return [_problem(number, line) for number, line in lines[1:]]


def _problem(number: int, line: str) -> Problem:
    try:
        _bucket, _name, *numbers = line.split(None, 1)[:1] + line.split(None, 1)[-1].rsplit(None, 7)
        (width, height, x, y, goal_x, goal_y), length = map(int, numbers[:-1]), float(numbers[-1])
    except ValueError:
        fields = "bucket, map, width, height, start x and y, goal x and y, length"
        raise ScenarioError(f"line {number}: {show(line)} is not nine fields: {fields}") from None
    if min(x, y, goal_x, goal_y) < 0 or max(x, goal_x) >= width or max(y, goal_y) >= height or not length >= 0:
        raise ScenarioError(f"line {number}: a cell is off the {width} by {height} map, or the length is not one")
    return Problem((x, y), (goal_x, goal_y), length)
