"""A bucket queue of cells, keyed by cost.

A ring of buckets holds the keys just ahead of the search. Keys beyond the ring (wall prices, building seeds) and
entries that find their bucket full wait in a binary heap. Entries are never updated: an improved cell is pushed
again, and the search skips the entries whose key is no longer the cell's.
"""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import NONE, Bundle, Longs, helper, inlined, unsigned

RING = 16
"""The number of buckets. It is a power of two, so that a mask wraps an index."""
ENTRY = np.dtype([("key", "f8"), ("cell", "i4"), ("seen", "i4")], align=True)
Entries: TypeAlias = Annotated[NDArray[np.void], ENTRY, 1]
Window: TypeAlias = tuple[float, float, int, int]
"""The ring's lowest key, one over the bucket width, the cursor and a bucket's capacity."""


class BucketQueue(Bundle):
    ring: Entries
    """RING buckets of `bucket_capacity` entries each."""
    fill: Longs
    """The number of entries in each bucket. An extra bucket that is always full sends a key to the heap."""
    heap: Entries
    bucket_capacity: int
    heap_size: int = 0
    base: float = 0.0
    width: float = 1.0
    cursor: int = 0
    """Bucket n holds the keys from `base + n * width`. The ring holds those from `cursor` on."""


def save_queue(frontier: BucketQueue) -> dict[str, Any]:
    """A copy of a queue's entries and position, without the unused space that makes up most of its arrays."""
    return dict(frontier.fields()) | {
        "ring": frontier.ring[_ring_in_use(frontier)],
        "fill": frontier.fill[:RING].copy(),
        "heap": frontier.heap[: frontier.heap_size].copy(),
    }


def restore_queue(frontier: BucketQueue, saved: dict[str, Any]) -> None:
    """Make a queue of the same size hold what `save_queue` returned."""
    for name in ("heap_size", "base", "width", "cursor"):
        setattr(frontier, name, saved[name])
    frontier.fill[:RING] = saved["fill"]
    frontier.ring[_ring_in_use(frontier)] = saved["ring"]
    frontier.heap[: frontier.heap_size] = saved["heap"]


def _ring_in_use(frontier: BucketQueue) -> NDArray[np.bool_]:
    return (np.arange(frontier.bucket_capacity) < frontier.fill[:RING, None]).ravel()


def new_bucket_queue(cell_count: int) -> BucketQueue:
    bucket_capacity = 8 * math.isqrt(cell_count) + 41  # A wavefront is about as long as the map's perimeter.
    fill = np.array([0] * RING + [bucket_capacity], np.int64)
    return BucketQueue(
        np.empty(RING * bucket_capacity, ENTRY), fill, np.empty(2 * cell_count + 16, ENTRY), bucket_capacity
    )


@helper
def reset(frontier: BucketQueue, width: float) -> None:
    """Empty the queue and set the width of its buckets."""
    frontier.fill[:RING] = 0
    frontier.base = 0.0
    frontier.width = width
    frontier.cursor = 0
    frontier.heap_size = 0


@inlined
def put(entries: Entries, at: int, key: float, cell: int) -> None:
    entry = entries[unsigned(at)]
    entry["key"] = key
    entry["cell"] = cell


@inlined
def get(entries: Entries, at: int) -> tuple[float, int]:
    entry = entries[unsigned(at)]
    return entry["key"], entry["cell"]


@helper
def _pop(heap: Entries, size: int) -> tuple[float, int]:
    """Take the lowest entry from a heap of this size."""
    lowest = get(heap, 0)
    key, cell = get(heap, size - 1)
    at = 0
    while 2 * at + 2 < size:
        child = 2 * at + 1
        # Adding the comparison picks the lower child without a branch, which would be mispredicted half the time.
        child += child + 2 < size and heap[child + 1]["key"] < heap[child]["key"]
        if heap[child]["key"] >= key:
            break
        put(heap, at, heap[child]["key"], heap[child]["cell"])
        at = child
    put(heap, at, key, cell)
    return lowest


@helper
def _drop_superseded(heap: Entries) -> int:
    """Keep only each cell's lowest key in a full heap, and return the new size.

    `heap[cell]["seen"]` serves as the mark for that cell, so that no other array is needed.
    """
    for size in range(len(heap), 0, -1):
        key, cell = _pop(heap, size)
        put(heap, size - 1, key, cell)
        heap[size - 1]["seen"] = 0
    kept = len(heap)
    for at in range(len(heap) - 1, -1, -1):
        key, cell = get(heap, at)
        if heap[cell]["seen"] == 0:
            heap[cell]["seen"] = 1
            kept -= 1
            put(heap, kept, key, cell)
    for at in range(len(heap) - kept):  # A sorted array is a valid heap.
        key, cell = get(heap, len(heap) - 1 - at)
        put(heap, at, key, cell)
    return len(heap) - kept


@helper
def push_heap(frontier: BucketQueue, key: float, cell: int) -> None:
    """Queue a cell in the heap. This suits any key, and is how seeds go in."""
    heap = frontier.heap
    at = frontier.heap_size if frontier.heap_size < len(heap) else _drop_superseded(heap)
    frontier.heap_size = at + 1
    while at > 0 and heap[(at - 1) >> 1]["key"] > key:
        parent = (at - 1) >> 1
        put(heap, at, heap[parent]["key"], heap[parent]["cell"])
        at = parent
    put(heap, at, key, cell)


@inlined
def pop_heap(frontier: BucketQueue) -> tuple[float, int]:
    """Take the lowest entry from the heap, which must have one."""
    frontier.heap_size -= 1
    return _pop(frontier.heap, frontier.heap_size + 1)


@inlined
def lowest_key(frontier: BucketQueue) -> float:
    """The lower edge of the current bucket."""
    return frontier.base + frontier.cursor * frontier.width


@inlined
def is_empty(frontier: BucketQueue) -> bool:
    entries = frontier.heap_size
    for slot in range(RING):
        entries += frontier.fill[slot]
    return entries == 0


@inlined
def open_window(frontier: BucketQueue) -> Window:
    """What `push` needs to know about the ring. It is valid until `next_bucket` is called."""
    return lowest_key(frontier), 1 / frontier.width, frontier.cursor, frontier.bucket_capacity


@inlined
def push(frontier: BucketQueue, window: Window, key: float, cell: int, wanted: bool) -> None:
    """Queue a cell if `wanted`. The entry is written either way and counted by the flag, which avoids a branch."""
    lowest, per_width, cursor, bucket_capacity = window
    ahead = (key - lowest) * per_width
    slot = (cursor + int(ahead)) & (RING - 1) if -1 < ahead < RING else RING
    fill = frontier.fill[unsigned(slot)]
    if fill < bucket_capacity:
        put(frontier.ring, slot * bucket_capacity + fill, key, cell)
        frontier.fill[unsigned(slot)] = fill + wanted
    elif wanted:
        push_heap(frontier, key, cell)


@helper
def next_bucket(frontier: BucketQueue) -> int:
    """Move on to the lowest bucket with entries and return its slot in the ring, or NONE if the queue is empty."""
    empty = 0
    while True:
        slot = frontier.cursor & (RING - 1)
        while frontier.heap_size > 0 and frontier.fill[slot] < frontier.bucket_capacity:
            if frontier.heap[0]["key"] - lowest_key(frontier) >= frontier.width:
                break
            key, cell = pop_heap(frontier)
            put(frontier.ring, slot * frontier.bucket_capacity + frontier.fill[slot], key, cell)
            frontier.fill[slot] += 1
        if frontier.fill[slot] > 0:
            return slot
        frontier.cursor += 1
        empty += 1
        if empty == RING:
            if frontier.heap_size == 0:
                return NONE
            frontier.base = frontier.heap[0]["key"]
            frontier.cursor = 0
            empty = 0
