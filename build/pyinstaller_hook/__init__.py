"""Tells PyInstaller what a game that imports `engine` must carry. In a wheel this is `engine._pyinstaller`."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
