"""Replaces a file atomically, so that a full disk, a kill or a second writer never leaves half of one."""

import contextlib
import errno
import os
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], suffix: str = ".tmp") -> Iterator[Path]:
    """Yield a temporary file that replaces `path` if the block raises nothing. Links and permissions are kept."""
    target = Path(os.path.realpath(path))
    mode = _mode_to_keep(target)
    # Not `tempfile`, whose files are private: a new file should get the permissions of any other.
    draft = target.with_name(f".breachline-{secrets.token_hex(8)}{suffix}")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode | stat.S_IWUSR)
            yield draft
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    except BaseException:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def _mode_to_keep(target: Path) -> int | None:
    """The permissions of the file to be replaced, or None if there is none.

    A rename would also replace a read-only file or a device, so those are refused here.
    """
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
    if not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only")
    return stat.S_IMODE(mode)
