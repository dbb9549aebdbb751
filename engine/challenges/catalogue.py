"""Finds levels: the built-in and daily ones by their ids, and a player's own by their files."""

import functools
import os
from importlib import resources
from pathlib import Path

from engine.challenges.daily import daily_level, date_of
from engine.challenges.model import Level
from engine.challenges.reading import is_level_text, loads_level
from engine.scenario.errors import ScenarioError, errors_prefixed_with, suggest
from engine.scenario.files import read_text

CHAPTERS: dict[str, tuple[str, ...]] = {
    "Tutorial": ("mind-the-gap", "break-or-walk", "first-raid", "two-fronts"),
    "Walls and ways": ("weak-gate", "grand-tour", "the-narrows", "heavy-lifting"),
    "Long roads": ("deep-mud", "one-breach", "far-flung", "bows-and-blades"),
    "Under fire": ("first-cannon", "silence-the-gun", "kill-zone", "long-guns"),
    "Special troops": ("bowshot", "dig-ahead", "stop-the-sappers", "blind-spot"),
    "Mastery": ("crossfire", "elbow-room", "last-stand", "citadel"),
}
"""The built-in levels in rising order, by chapter."""
LEVEL_IDS = tuple(level_id for chapter in CHAPTERS.values() for level_id in chapter)


@functools.cache
def built_in(level_id: str) -> Level:
    """One of the `LEVEL_IDS`."""
    file = resources.files("engine.challenges") / "levels" / f"{level_id}.toml"
    return loads_level(file.read_text(encoding="utf-8"), level_id)


def level_named(level_id: str) -> Level | None:
    """The built-in or daily level with this id, if there is one."""
    if level_id in LEVEL_IDS:
        return built_in(level_id)
    date = date_of(level_id)
    return daily_level(date) if date else None


def is_level(name_or_path: str) -> bool:
    """Whether this is the id of a level, or a file that is meant as one."""
    try:
        return is_level_text(read_text(Path(name_or_path)))
    except ScenarioError:
        return name_or_path.lower() in LEVEL_IDS or date_of(name_or_path.lower()) is not None


def load_level(name_or_path: str | os.PathLike[str]) -> Level:
    """Read a level's file or, if there is none, the built-in or daily level with that id."""
    source = os.fspath(name_or_path)
    if not os.path.isfile(source) and (level := level_named(source.lower())):  # noqa: PTH113 (never raises)
        return level
    with errors_prefixed_with(source):
        if not os.path.lexists(source):
            raise ScenarioError(f"no such file or built-in level; {suggest(Path(source).name, LEVEL_IDS)}")
        text = read_text(Path(source))
    return loads_level(text, Path(source).stem, source)
