"""Codes in files: a note, a saved e-mail, or a card, which has its code as a comment."""

import contextlib
from pathlib import Path

from engine.scenario.errors import ScenarioError, cause_of, errors_prefixed_with
from engine.sharing import envelope, limits
from engine.sharing.codes import decode
from engine.sharing.model import Shared

_CARD_SUFFIX = ".png"
_TEXT_SUFFIXES = (".txt", ".eml")


def is_code_file(path: Path) -> bool:
    """Whether to read a file as a code. A text file without one may be a scenario."""
    suffix = path.suffix.lower()
    with contextlib.suppress(ScenarioError):
        return suffix == _CARD_SUFFIX or (suffix in _TEXT_SUFFIXES and envelope.has_code(_read(path)))
    return False


def read_code_file(path: Path) -> Shared:
    """What the code in a file stands for. A `ScenarioError` names the file."""
    with errors_prefixed_with(str(path)):
        text = _read(path)
        if path.suffix.lower() == _CARD_SUFFIX and not envelope.has_code(text):
            raise ScenarioError("this picture holds no code. Many sites strip it out, so ask for it as text")
        return decode(text)


def _read(path: Path) -> str:
    """A code is ASCII, so nothing else in the file need be text."""
    try:
        with path.open("rb") as file:
            return file.read(limits.TEXT_CHARACTERS + 1).decode("ascii", "replace")
    except (OSError, ValueError) as error:
        raise ScenarioError(f"cannot be read: {cause_of(error)}") from None
