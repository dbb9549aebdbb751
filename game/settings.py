"""What the game remembers between runs, and the folders that it keeps it in."""

import contextlib
import os
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

HOME_VARIABLE = "BREACHLINE_HOME"
"""Names one folder to use in place of the user's own."""
LEAST_SIZE = (700, 560)
_MOST_RECENT = 8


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
        self.recent_files = list(dict.fromkeys([str(path), *self.recent_files]))[:_MOST_RECENT]


def load_settings() -> Settings:
    """The saved settings, or the defaults if there are none that can be read."""
    try:
        return msgspec.json.decode((config_folder() / "settings.json").read_text("utf-8-sig"), type=Settings)
    except (OSError, ValueError, msgspec.DecodeError):
        return Settings()


def save_settings(settings: Settings) -> None:
    """A read-only home costs the player their options, and no more."""
    with contextlib.suppress(OSError, UnicodeError):
        encoded = msgspec.json.format(msgspec.json.encode(settings))
        config_folder().mkdir(parents=True, exist_ok=True)
        (config_folder() / "settings.json").write_bytes(encoded)
