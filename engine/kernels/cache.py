"""The disk cache of compiled kernels.

numba's own cache goes stale when a kernel's callee in another file changes. This one files each kernel under a hash
of its module and of every module of the project that it imports. It is attached kernel by kernel, so the host program's
numba settings stay as they are.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, config

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from ((?:engine|game)[\w.]*) import", re.MULTILINE)


def cache_folder() -> Path:
    """Where compiled kernels are kept: `BREACHLINE_CACHE_DIR`, or the user's cache folder."""
    return Path(os.environ.get("BREACHLINE_CACHE_DIR") or platformdirs.user_cache_dir("breachline", False), "kernels")


@functools.cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text(encoding="utf-8")


@functools.cache
def _imports(module: str) -> list[str]:
    return _IMPORT.findall(_source(module))


@functools.cache
def source_hash(module: str) -> str:
    """A hash of a module's source and of all that it imports from `engine` and `game`, at any depth."""
    modules = [module]
    for name in modules:
        modules += [imported for imported in _imports(name) if imported not in modules]
    return hashlib.sha256("\0".join(map(_source, modules)).encode()).hexdigest()[:16]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__
        self._py_file = function.__code__.co_filename

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        checked = "-checked" if config.BOUNDSCHECK else ""  # numba's own key ignores this switch
        return str(cache_folder() / f"{self._module}-{source_hash(self._module)}{checked}")

    def get_source_stamp(self) -> str:
        return source_hash(self._module)

    def get_disambiguator(self) -> str:
        return "0"


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _CheckedFile(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Damage inside the machine code would unpickle well and then crash the process, so each file has a checksum."""

    def _save_data(self, name: str, data: Any) -> None:
        pickled = self._dump(data)
        super()._save_data(name, (zlib.crc32(pickled), pickled))

    def _load_data(self, name: str) -> Any:
        checksum, pickled = super()._load_data(name)
        if zlib.crc32(pickled) != checksum:
            raise ValueError(f"{name} is damaged")
        return pickle.loads(pickled)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that is damaged or cannot be written costs a compilation, and nothing more."""

    _impl_class = _Files

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first loads all of numba's compiler, which takes a second and cached code does not need.
            return self._load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def attach_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Cache one of the project's own kernels. Kernels of other packages are left uncached."""
    if dispatcher is not function and function.__module__.startswith(("engine.", "game.")):
        dispatcher._cache = _Cache(function)
