"""From a level to the text of its file."""

from typing import Any

import msgspec
import tomli_w

from engine.challenges.model import Attempt, Level
from engine.challenges.validation import validate_level
from engine.scenario.writing import dumps, literal


def dumps_level(level: Level) -> str:
    """Write a level as TOML text, which `loads_level` reads back as an equal level if it is given the same id."""
    validate_level(level)
    parts = [dumps(level.scenario), _table("challenge", level.challenge)]
    if level.solution is not None:
        parts.append(dumps_solution(level.solution))
    return "\n".join(parts)


def dumps_solution(attempt: Attempt) -> str:
    """An attempt as the `[solution]` table of a level's file."""
    return _table("solution", attempt)


def _table(name: str, record: msgspec.Struct) -> str:
    lines = [f"[{name}]"]
    for key, value in msgspec.to_builtins(record).items():
        if isinstance(value, tuple) and value and isinstance(value[0], dict):
            lines += [f"{key} = [", *(f"  {_inline(entry)}," for entry in value), "]"]
        else:
            lines.append(f"{key} = {_inline(value)}")
    return "\n".join(lines) + "\n"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_inline(each)}' for key, each in value.items())} }}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_inline, value))}]"
    return literal(value)


def _key(key: str) -> str:
    """A key, in quotes if TOML needs them."""
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")
