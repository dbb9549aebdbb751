"""The one exception that scenarios raise, and the pieces that its messages are made of."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_SHOWN_CHARACTERS = 60
_LISTED_CHOICES = 16


class ScenarioError(ValueError):
    """A scenario that cannot be read, played or saved. The message is one line: the file, the place, the cause."""


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name in front of any `ScenarioError` from inside."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"{source}: {error}") from None


def cause_of(error: OSError | ValueError) -> str:
    """Why a file cannot be used. A name that no file can have, such as one with a NUL, gives a `ValueError`."""
    return getattr(error, "strerror", None) or str(error)


def show(value: object) -> str:
    """A value for a message: short, on one line, and near to how a file spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 128:  # Python refuses to print the longest integers.
        return "a huge number"
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."


def within(table: str, key: str) -> str:
    """The place of a key in a table."""
    return f"{table}.{key if key.isalnum() and len(key) <= _SHOWN_CHARACTERS else show(key)}"


def entry(key: str, index: int) -> str:
    """The place of a list's entry, counted from 1 as people do."""
    return f"{key}[{index + 1}]"


def suggest(word: str, choices: Iterable[str]) -> str:
    """The near miss for a mistyped word, or failing that what there is to choose from.

    >>> suggest("Haevy", ["fast", "heavy"])
    "did you mean 'heavy'?"
    """
    known = list(choices)
    if near := difflib.get_close_matches(word[:100].lower(), known, n=1):
        return f"did you mean {near[0]!r}?"
    listed = ", ".join(map(show, known[:_LISTED_CHOICES]))
    return f"choose from {listed}{', ...' if len(known) > _LISTED_CHOICES else ''}"
