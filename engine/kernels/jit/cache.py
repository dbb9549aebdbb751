"""The disk cache of compiled kernels. One that is damaged or cannot be written costs a compilation, and nothing more.

Each kernel has a file of LLVM code, and one of machine code for each target. Their names hold a hash of all that went
into them, so a file is never stale.
"""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import tempfile
import zlib
from pathlib import Path

import platformdirs

from engine.kernels.jit.sources import source_hash
from engine.kernels.jit.target import Target
from engine.kernels.registry import Function


def cache_folder() -> Path:
    """Where compiled kernels are kept: `BREACHLINE_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("BREACHLINE_CACHE_DIR") or platformdirs.user_cache_dir("breachline", False), "kernels")


def why_unwritable() -> str | None:
    """What stops the cache from being written, if anything does."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder(), buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        return f"{cache_folder()} cannot be written ({error.strerror})"
    return None


@functools.cache
def _compiler_settings() -> tuple[str, ...]:
    versions = (importlib.metadata.version(name) for name in ("numba", "llvmlite"))
    return *versions, os.environ.get("NUMBA_BOUNDSCHECK", "")


def file_name(kernel: Function, target: Target | None = None) -> str:
    """The name of the file of machine code for a target, or without one of the LLVM code."""
    inputs = repr((source_hash(kernel.module), _compiler_settings(), target))
    return f"{kernel.name}-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.{'o' if target else 'bc'}.z"


def read(kernel: Function, target: Target | None = None) -> bytes | None:
    """What was stored, if it is there and whole. Damaged machine code would crash, and zlib's checksum catches it."""
    if not kernel.is_own:
        return None
    try:
        return zlib.decompress((cache_folder() / file_name(kernel, target)).read_bytes())
    except (OSError, zlib.error):
        return None


def write(code: bytes, kernel: Function, target: Target | None = None) -> None:
    """Store one of the project's own kernels. Those of other packages are left uncached."""
    if not kernel.is_own:
        return
    path = cache_folder() / file_name(kernel, target)
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(zlib.compress(code, 1))
        draft.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            draft.unlink()
