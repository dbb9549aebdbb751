"""Scenarios on disk: finding and reading one, the ready maps, and saves that cannot leave half a file."""

import os
from importlib import resources
from pathlib import Path

from engine.scenario import limits, values
from engine.scenario.atomic_write import replacing
from engine.scenario.errors import ScenarioError, cause_of, errors_prefixed_with, suggest
from engine.scenario.model import Scenario
from engine.scenario.reading import loads
from engine.scenario.writing import dumps

_READY_MAPS = (
    "l-corner",
    "castle",
    "double-layer",
    "mixed-levels",
    "no-way-in",
    "maze",
    "crowd-effect",
    "reinforcements",
    "narrow-passage",
    "building-order",
    "split-up",
    "open-the-gate",
    "under-the-guns",
    "over-the-wall",
    "sappers-first",
    "out-of-range",
    "dead-zone",
    "spread-out",
    "optional-guns",
    "ten-thousand",
    "blank",
)


def ready_maps() -> list[str]:
    """The names of the maps that ship with the package, in teaching order."""
    return list(_READY_MAPS)


def load(name_or_path: str | os.PathLike[str]) -> Scenario:
    """Read and validate a scenario.

    Args:
        name_or_path: A TOML file of at most 32 MiB. If there is no such file, one of `ready_maps()` in any letter case.

    Raises:
        ScenarioError: The file cannot be read or is not valid.
    """
    source = os.fspath(name_or_path)
    # Unlike `Path.is_file`, this answers for a name that is too long or in a folder that may not be read.
    if source.lower() in _READY_MAPS and not os.path.isfile(source):  # noqa: PTH113
        ready = resources.files("engine.scenario") / "maps" / f"{source.lower()}.toml"
        return loads(ready.read_text(encoding="utf-8"), source)
    with errors_prefixed_with(source):
        text = read_text(Path(source))
    return loads(text, source)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise ScenarioError(f"no such file or ready map; {suggest(path.name, _candidate_names(path))}") from None
    except (OSError, ValueError) as error:
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            raise ScenarioError("is a folder, not a scenario file") from None
        raise ScenarioError(f"cannot be read: {cause_of(error)}") from None
    if len(data) > limits.FILE_BYTES:
        raise ScenarioError(f"the file is over the limit of {limits.FILE_BYTES // 2**20} MiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise ScenarioError(f"line {line}: byte {byte:#04x} is not UTF-8 text; save the file as UTF-8") from None


def _candidate_names(path: Path) -> list[str]:
    """The names that a mistyped one may have meant: the ready maps, and the scenarios in the same folder."""
    try:
        return [*_READY_MAPS, *sorted(file.name for file in path.parent.glob("*.toml") if file.name != path.name)]
    except OSError:
        return ready_maps()


def save(scenario: Scenario, path: str | os.PathLike[str]) -> None:
    """Validate a scenario and write it to a file, atomically.

    Args:
        scenario: The scenario to save.
        path: The file to write or replace. Links are followed and permissions are kept.

    Raises:
        ScenarioError: It was not saved. Whatever was at `path` is unchanged.
    """
    with errors_prefixed_with(f"{os.fspath(path)}: not saved"):
        data = dumps(scenario).encode()
        values.check_count("size", len(data), limits.FILE_BYTES, "bytes")
        try:
            with replacing(path) as draft:
                draft.write_bytes(data)
        except (OSError, ValueError) as error:
            raise ScenarioError(cause_of(error)) from None
