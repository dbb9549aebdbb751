"""Reaches a player who may have no terminal, and no OpenGL to draw a message with."""

import ctypes
import os
import shutil
import subprocess
import sys
import textwrap

_TITLE = "Breachline"
_WINDOWS_ERROR_ICON = 0x10
_PARENT_PROCESS = -1


def find_streams() -> None:
    """A Windows program with no console has no standard streams. Use the terminal that started it, if one did."""
    if sys.platform != "win32" or (sys.stdout and sys.stderr):
        return
    attached = ctypes.windll.kernel32.AttachConsole(_PARENT_PROCESS)
    stream = open("CONOUT$" if attached else os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115 (open for good)
    sys.stdout = sys.stdout or stream
    sys.stderr = sys.stderr or stream


def has_terminal() -> bool:
    if sys.platform == "win32":
        # A double click gives no console, or one that no other process shares.
        return ctypes.windll.kernel32.GetConsoleProcessList((ctypes.c_uint32 * 2)(), 2) > 1
    return os.isatty(0) or os.isatty(2)


def _dialogs(message: str) -> list[list[str]]:
    """Programs that can show a message, best first. Each is given it as plain text."""
    if sys.platform == "darwin":
        script = ["-e", "on run words_", "-e", f'display alert "{_TITLE}" message (item 1 of words_)', "-e", "end run"]
        return [["osascript", *script, "--", message]]
    return [
        ["zenity", "--error", "--no-markup", f"--title={_TITLE}", f"--text={message}"],
        ["kdialog", f"--title={_TITLE}", f"--error={message}"],
        ["xmessage", "-center", "-title", _TITLE, "-default", "okay", textwrap.fill(message, 70, initial_indent=" ")],
        ["notify-send", "--", _TITLE, message],
    ]


def alert(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, _TITLE, _WINDOWS_ERROR_ICON)
    elif command := next((command for command in _dialogs(message) if shutil.which(command[0])), None):
        # The system's programs need the system's libraries, and PyInstaller has put the bundled ones first.
        libraries = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
        subprocess.run(command, env=os.environ | libraries, check=False)
