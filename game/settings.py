"""The settings that the game remembers between runs, and the folders that it keeps its files in."""

import logging
import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from engine.scenario.atomic_write import replacing

HOME_VARIABLE = "BREACHLINE_HOME"
"""If this environment variable is set, it names one folder to use in place of the user's own."""
MIN_WINDOW_SIZE = (700, 560)
_MAX_RECENT_FILES = 8
_MAX_CHARACTERS = 2**20
"""No more than this much of a settings file is read, in case it is some other, huge file."""
_log = logging.getLogger(__name__)


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir("breachline", appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("breachline", appauthor=False))


class Settings(msgspec.Struct):
    """The options that are saved in settings.json."""

    width: Annotated[int, msgspec.Meta(ge=1, le=16_384)] = 1400
    height: Annotated[int, msgspec.Meta(ge=1, le=16_384)] = 860
    fullscreen: bool = False
    vsync: bool = True
    volume: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.6
    music_volume: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.4
    muted: bool = False
    screen_shake: bool = True
    debug: bool = False
    profiler: bool = False
    dock_open: bool = True
    shown_panels: Literal["both", "left", "right"] = "both"
    hint_seen: bool = False
    tutorial_offered: bool = False
    last_tab: str = "Challenges"
    recent_files: list[str] = []

    def remember_file(self, path: Path) -> None:
        """Put a file at the top of the recent files."""
        self.recent_files = _trim_recent([str(path), *self.recent_files])


def _trim_recent(names: list[str]) -> list[str]:
    """Trim a list of recent files. Repeats go, as do names that are not valid text and cannot be shown or saved."""
    return [name for name in dict.fromkeys(names) if not re.search("[\0\ud800-\udfff]", name)][:_MAX_RECENT_FILES]


def _settings_path() -> Path:
    return config_folder() / "settings.json"


def read_settings(path: Path) -> tuple[dict[str, Any], str]:
    """Return the file's valid keys, and a description of what was wrong with it, if anything.

    Unknown keys are kept, since they may belong to a later version.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            saved = msgspec.json.decode(file.read(_MAX_CHARACTERS), type=dict[str, Any])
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
    """Return the saved settings, with defaults for whatever cannot be read."""
    saved, fault = read_settings(_settings_path())
    if fault:
        _log.warning("breachline: %s: %s. The defaults stand in for what cannot be read.", _settings_path(), fault)
    settings = msgspec.convert(saved, Settings, strict=False)
    settings.recent_files = _trim_recent(settings.recent_files)
    return settings


def save_settings(settings: Settings) -> None:
    """Save the settings, or log a warning if that fails. A damaged file is kept beside the new one."""
    saved, fault = read_settings(_settings_path())
    # Another window may have opened files since this one read the list.
    recent = _trim_recent([*settings.recent_files, *msgspec.convert(saved, Settings, strict=False).recent_files])
    merged = saved | msgspec.to_builtins(settings) | {"recent_files": recent}
    try:
        config_folder().mkdir(parents=True, exist_ok=True)
        if fault:
            shutil.copyfile(_settings_path(), _settings_path().with_suffix(".damaged.json"))
        with replacing(_settings_path()) as temporary:
            temporary.write_bytes(msgspec.json.format(msgspec.json.encode(merged)))
    except OSError as error:
        _log.warning("breachline: %s: the settings were not saved: %s", _settings_path(), error.strerror or error)
