"""Saving a copy of a world, or of any other bundle, and restoring it."""

import zlib
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import NONE, Bundle
from engine.nav.search.bucket_queue import BucketQueue, restore_queue, save_queue
from engine.nav.search.dijkstra import Search, restore_search, save_search
from engine.sim.routes import compact, make_room
from engine.sim.unit_table import clear_pending
from engine.sim.world import World

Saved: TypeAlias = dict[str, Any]

_MIN_TRIMMED_BYTES = 2**17


def save_bundle(bundle: Bundle, skip: tuple[str, ...] = ()) -> Saved:
    """A deep copy of a bundle's fields, except those in `skip` and those that its class lists as `transient`."""
    return {name: _copy(value) for name, value in bundle.fields() if name not in bundle.transient + skip}


def _copy(value: Any) -> Any:
    if isinstance(value, Search):
        return save_search(value)
    if isinstance(value, BucketQueue):
        return save_queue(value)
    if isinstance(value, Bundle):
        return save_bundle(value)
    return _copy_array(value) if isinstance(value, np.ndarray) else value


def _copy_array(array: NDArray[Any]) -> NDArray[Any] | Saved:
    """A large table is mostly rows that were never used, so the zeros at its end are counted and not copied."""
    if array.nbytes < _MIN_TRIMMED_BYTES or array.ndim != 1 or array.dtype.names:
        return np.copy(array)
    is_used = array.view(f"u{array.itemsize}") != 0  # Comparing bits keeps a negative zero.
    used = len(is_used.tobytes().rstrip(b"\0"))
    return {"head": array[:used].copy(), "length": len(array)}


def _load_array(own: NDArray[Any], saved: NDArray[Any] | Saved) -> None:
    head = saved["head"] if isinstance(saved, dict) else saved
    own[: len(head)] = head[: len(own)]
    if isinstance(saved, dict):
        own[len(head) : saved["length"]] = 0


def load_bundle(bundle: Bundle, saved: Saved) -> None:
    """Restore a copy. If an array has grown or shrunk since, the rows that both have are restored."""
    for name, value in saved.items():
        own = getattr(bundle, name)
        if isinstance(own, Search):
            restore_search(own, value)
        elif isinstance(own, BucketQueue):
            restore_queue(own, value)
        elif isinstance(own, Bundle):
            load_bundle(own, value)
        elif isinstance(own, np.ndarray):
            _load_array(own, value)
        else:
            setattr(bundle, name, value)


def saved_bytes(saved: Any) -> int:
    """The memory that a copy's arrays take."""
    if isinstance(saved, dict):
        return sum(map(saved_bytes, saved.values()))
    return getattr(saved, "nbytes", 0)


class _CompressedArray(NamedTuple):
    data: bytes
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


def compressed(saved: Any) -> Any:
    """A saved copy with its arrays compressed, for pickling. They are mostly zeros."""
    if isinstance(saved, dict):
        return {name: compressed(value) for name, value in saved.items()}
    if isinstance(saved, np.ndarray):
        return _CompressedArray(zlib.compress(saved.tobytes(), 1), saved.dtype, saved.shape)
    return saved


def decompressed(saved: Any) -> Any:
    if isinstance(saved, dict):
        return {name: decompressed(value) for name, value in saved.items()}
    if isinstance(saved, _CompressedArray):
        return np.frombuffer(zlib.decompress(saved.data), saved.dtype).reshape(saved.shape)
    return saved


def save_world(world: World) -> Saved:
    routes = world.routes
    compact(routes, world.troops.node[: world.troops.count])  # This renumbers the nodes, so it must come first.
    saved = save_bundle(world, skip=("routes", "log"))
    # Of the log and the routes, only the part in use is copied.
    saved["log"] = {"entries": world.log.entries[: world.log.count].copy(), "count": world.log.count}
    saved["routes"] = {name: getattr(routes, name)[: routes.used].copy() for name in ("cell", "next", "last")}
    saved["routes"]["used"] = saved["routes"]["batch"] = routes.used
    return saved


def load_world(world: World, saved: Saved) -> None:
    """Restore a copy, into its own world or one whose scenario differs only in later deployments and edits."""
    make_room(world.routes, world.troops.node, 0, saved["routes"]["used"])
    load_bundle(world, saved)
    clear_pending(world.troops)
    world.vacancies.map_version = NONE
    world.site.restores += 1
