"""The one exception that scenarios raise, and functions that format its messages."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_SHOWN_CHARACTERS = 60
_LISTED_CHOICES = 16
_COMPARED_CHARACTERS = 100
"""difflib is slow on long words."""


class ScenarioError(ValueError):
    """A scenario that cannot be read, played or saved. The message is one line: the file, the place, the cause."""


@contextmanager
def errors_prefixed_with(source: str) -> Iterator[None]:
    """Put the file's name in front of any `ScenarioError` from inside."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{source}: {error}") from None


def cause_of(error: OSError | ValueError) -> str:
    """Why a file cannot be used. A name that no file can have, such as one with a NUL, gives a `ValueError`."""
    return getattr(error, "strerror", None) or str(error)


def format_value(value: object) -> str:
    """Format a value for a message: short, on one line, and close to how a file spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 128:  # Python refuses to print the longest integers.
        return "a huge number"
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


def key_path(table: str, key: str) -> str:
    """The path of a key in a table, for a message."""
    return f"{table}.{key if key.replace('_', '').isalnum() and len(key) <= _SHOWN_CHARACTERS else format_value(key)}"


def entry_path(key: str, index: int) -> str:
    """The path of a list's entry for a message, counted from 1."""
    return f"{key}[{index + 1}]"


def suggest(word: str, choices: Iterable[str]) -> str:
    """Suggest the closest match for a mistyped word, or list the choices if none is close.

    >>> suggest("Haevy", ["fast", "heavy"])
    "did you mean 'heavy'?"
    """
    known = list(choices)
    if near := difflib.get_close_matches(word[:_COMPARED_CHARACTERS].lower(), known, n=1):
        return f"did you mean {near[0]!r}?"
    listed = ", ".join(map(format_value, known[:_LISTED_CHOICES]))
    return f"choose from {listed}{', ...' if len(known) > _LISTED_CHOICES else ''}"
