"""Windows' rule for files, imposed on Linux: one that is open can be neither replaced, renamed nor deleted."""

import errno
import os
import sys
from pathlib import Path


def _is_open(path):
    held = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    return os.path.realpath(path) in held


def _refusing(call):
    def refuse_open_files(*paths, **options):
        if any(map(_is_open, paths)):
            raise PermissionError(errno.EACCES, "Access is denied")
        return call(*paths, **options)

    return refuse_open_files


def impose(set_attribute=setattr):
    """Pass `monkeypatch.setattr` to have it undone."""
    if sys.platform == "linux":
        for name in ("replace", "rename", "unlink"):
            set_attribute(os, name, _refusing(getattr(os, name)))
