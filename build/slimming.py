"""Drops from a Linux library the bytes that are never loaded: symbols, debugging data and padding.

`strip` breaks the libraries that their wheels have patched to find one another, and keeps their megabytes of padding.
"""

import struct
from pathlib import Path

_MAGIC = b"\x7fELF\x02\x01"
"""64 bits, little-endian."""
_PAGE = 0x10000
"""The largest page of a common processor. Moved by a multiple of this, a segment can still be mapped."""
_SEGMENT = struct.Struct("<IIQQQQQQ")
_TABLE_AT = 32
_SECTIONS_AT = 40
_COUNT_AT = 56
_SECTION_COUNT_AT = 60
_HEADER_BYTES = 64
_OFFSET = 2
_BYTES = 5
_ALIGNMENT = 7


def _gaps(used: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], int]:
    """Whole pages' worth of bytes between the used spans, each as (start, length), and where the last span ends."""
    gaps = []
    reached = 0
    for start, length in sorted(used):
        if (spare := (start - reached) // _PAGE * _PAGE) > 0:
            gaps.append((start - spare, spare))
        reached = max(reached, start + length)
    return gaps, reached


def slim(library: Path) -> None:
    """Every segment keeps its bytes and its address. Any other kind of file is left alone."""
    data = bytearray(library.read_bytes())
    if not data.startswith(_MAGIC):
        return
    (table,) = struct.unpack_from("<Q", data, _TABLE_AT)
    (count,) = struct.unpack_from("<H", data, _COUNT_AT)
    segments = [list(_SEGMENT.unpack_from(data, table + index * _SEGMENT.size)) for index in range(count)]
    spans = [(segment[_OFFSET], segment[_BYTES]) for segment in segments]
    gaps, end = _gaps([(0, _HEADER_BYTES), (table, count * _SEGMENT.size), *spans])

    def moved(offset: int) -> int:
        return offset - sum(length for start, length in gaps if start < offset)

    for index, segment in enumerate(segments):
        segment[_OFFSET], segment[_ALIGNMENT] = moved(segment[_OFFSET]), min(segment[_ALIGNMENT], _PAGE)
        _SEGMENT.pack_into(data, table + index * _SEGMENT.size, *segment)
    struct.pack_into("<Q", data, _TABLE_AT, moved(table))
    struct.pack_into("<Q", data, _SECTIONS_AT, 0)
    struct.pack_into("<HH", data, _SECTION_COUNT_AT, 0, 0)
    del data[end:]
    for start, length in reversed(gaps):
        del data[start : start + length]
    library.write_bytes(data)
