"""What the game remembers between runs, and the folders that it keeps it in."""

import logging
import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Any

import msgspec
import platformdirs

from engine.scenario.atomic_write import replacing

HOME_VARIABLE = "BREACHLINE_HOME"
"""Names one folder to use in place of the user's own."""
LEAST_SIZE = (700, 560)
_MOST_RECENT = 8
_MOST_CHARACTERS = 2**20
_log = logging.getLogger(__name__)


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("breachline", appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("breachline", appauthor=False))


class Settings(msgspec.Struct):
    width: Annotated[int, msgspec.Meta(ge=1, le=16_384)] = 1400
    height: Annotated[int, msgspec.Meta(ge=1, le=16_384)] = 860
    fullscreen: bool = False
    vsync: bool = True
    volume: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.6
    muted: bool = False
    debug: bool = False
    profiler: bool = False
    dock_open: bool = True
    hint_seen: bool = False
    recent_files: list[str] = []

    def remember_file(self, path: Path) -> None:
        self.recent_files = _latest([str(path), *self.recent_files])


def _latest(names: list[str]) -> list[str]:
    """Without repeats, or names that are not text and so can be neither shown nor saved."""
    return [name for name in dict.fromkeys(names) if not re.search("[\0\ud800-\udfff]", name)][:_MOST_RECENT]


def _file() -> Path:
    return config_folder() / "settings.json"


def read_settings(path: Path) -> tuple[dict[str, Any], str]:
    """The file's keys, less any that are wrong, and what was wrong. Unknown keys may be a later version's, and stay."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            saved = msgspec.json.decode(file.read(_MOST_CHARACTERS), type=dict[str, Any])
    except (FileNotFoundError, NotADirectoryError):
        return {}, ""
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        return {}, str(error)
    faults = []
    for key in saved.keys() & set(Settings.__struct_fields__):
        try:
            msgspec.convert({key: saved[key]}, Settings, strict=False)
        except msgspec.ValidationError as error:
            faults.append(str(error))
            del saved[key]
    return saved, "; ".join(sorted(faults))


def load_settings() -> Settings:
    """The saved settings, with defaults for what cannot be read."""
    saved, fault = read_settings(_file())
    if fault:
        _log.warning("breachline: %s: %s. The defaults stand in for what cannot be read.", _file(), fault)
    settings = msgspec.convert(saved, Settings, strict=False)
    settings.recent_files = _latest(settings.recent_files)
    return settings


def save_settings(settings: Settings) -> None:
    """A read-only home costs the player their options, and no more. A damaged file is kept beside the new one."""
    saved, fault = read_settings(_file())
    # Another window may have opened files since this one read the list.
    recent = _latest([*settings.recent_files, *msgspec.convert(saved, Settings, strict=False).recent_files])
    merged = saved | msgspec.to_builtins(settings) | {"recent_files": recent}
    try:
        config_folder().mkdir(parents=True, exist_ok=True)
        if fault:
            shutil.copyfile(_file(), _file().with_suffix(".damaged.json"))
        with replacing(_file()) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(merged)))
    except OSError as error:
        _log.warning("breachline: %s: the settings were not saved: %s", _file(), error.strerror or error)
