"""The JSON files in which the game saves a player's progress. They are checked on reading and written atomically."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from engine.scenario.atomic_write import replacing
from engine.scenario.errors import ScenarioError, cause_of, errors_prefixed_with
from engine.scenario.files import read_text


class SavedFile(msgspec.Struct):
    """What every such file begins with."""

    format: int


_Contents = TypeVar("_Contents", bound=SavedFile)


def read_saved(path: Path, contents_type: type[_Contents], known_format: int) -> _Contents:
    """Read a file in any format up to the known one. Raises `ScenarioError` if it is damaged or in a later one."""
    text = read_text(path)
    try:
        file_format = msgspec.json.decode(text, type=SavedFile).format
        if not 1 <= file_format <= known_format:
            raise ScenarioError(
                f"it is in format {file_format}, and this version of Breachline reads format {known_format}"
            )
        return msgspec.json.decode(text, type=contents_type)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ScenarioError(f"it is damaged: {error}") from None


def write_saved(path: Path, contents: SavedFile) -> None:
    """Write a file. On failure it raises `ScenarioError`, and the earlier one is unharmed."""
    with errors_prefixed_with(f"{path}: not saved"):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_bytes(msgspec.json.format(msgspec.json.encode(contents)))
        except OSError as error:
            raise ScenarioError(cause_of(error)) from None


def set_aside(path: Path, reason: str) -> Path:
    """Rename a file so that no save overwrites it, as in `siege-game-damaged-1.json`. Returns the new path."""
    number = 1
    while (new_path := path.with_name(f"{path.stem}-{reason}-{number}{path.suffix}")).exists():
        number += 1
    return path.rename(new_path)


@contextlib.contextmanager
def warn_on_error(warnings: list[str], template: str = "{}") -> Iterator[None]:
    """Turn a failure to read or write into a message for the player, so that the game goes on."""
    try:
        yield
    except (ScenarioError, OSError) as error:
        warnings.append(template.format(error))


@contextlib.contextmanager
def set_aside_if_damaged(path: Path, warnings: list[str]) -> Iterator[None]:
    """If the file that is read inside this cannot be, move it out of the way of the next save, and say so."""
    try:
        yield
    except ScenarioError:
        warnings.append(f"The file that could not be read is now {set_aside(path, 'damaged')}")
