"""The tile layers and tile properties in a Tiled map's tree.

pytiled-parser is not used: it unpacks layers without a bound, and makes a Python number of every tile.
"""

import base64
import bisect
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.kernels import IntTable
from engine.scenario.errors import ScenarioError, errors_prefixed_with, format_value
from engine.scenario.importers.model import check_size
from engine.scenario.importers.tiled_trees import Node, TreeReader

Properties: TypeAlias = dict[str, str]
FLAGS = ("wall", "blocked", "solid", "collides")
_USED_PROPERTIES = ("kind", "cost", *FLAGS)
_ID_BITS = 0x0FFFFFFF
"""The four bits above say how a tile is flipped or turned."""
_DETECT_HEADER = 32
"""Makes zlib accept both zlib and gzip data."""
_MAX_DISTINCT_TILES = 100_000


class EnumNumber(str):
    """A value that is only its place in one of the project's enums. The names are in a file that is not read."""


class Layer(NamedTuple):
    names: tuple[str, ...]
    """The layer's own name, followed by those of the groups that contain it."""
    properties: Properties
    """Its properties, including those inherited from its groups."""
    node: Node


class Chunk(NamedTuple):
    """A rectangle of tiles: a whole layer, or one chunk of an infinite map's layer."""

    x: int
    y: int
    width: int
    height: int
    data: str | list[int]


def properties_of(node: Node) -> Properties:
    """A node's properties that the importer uses.

    A class named like one of `FLAGS` sets that flag, and the members of a class count as properties.
    """
    # A tile's class is stored as "class" by Tiled 1.9, and as "type" before and since.
    class_name = str(node.get("class") or node.get("type")).lower()
    found: dict[str, Any] = {class_name: True} if class_name in FLAGS else {}
    listed = node.get("properties", [])
    if isinstance(listed, dict):  # JSON before Tiled 1.2
        listed = [{"name": name, "value": value} for name, value in listed.items()]
    for each in listed:
        found |= _values_of(each)
    tidied = ((name.strip().lower(), _as_text(value)) for name, value in found.items())
    return {name: value for name, value in tidied if value and name in _USED_PROPERTIES}


def _values_of(entry: Node) -> dict[str, Any]:
    """A property's value by its name, or those of its members if it is a class."""
    value = entry.get("value", "")
    if "properties" in entry:  # XML lists a class's members as properties of their own.
        return {name: value for member in entry["properties"] for name, value in _values_of(member).items()}
    if isinstance(value, dict):
        # JSON gives no types for a class's members, so a number for a kind may well be an enum's.
        values: dict[str, Any] = {}
        for name, member in value.items():
            may_be_enum = name.strip().lower() == "kind" and type(member) is int
            values |= _values_of({"name": name, "value": EnumNumber(member) if may_be_enum else member})
        return values
    is_enum_number = entry.get("type") == "int" and entry.get("propertytype")
    return {entry["name"]: EnumNumber(value) if is_enum_number else value}


def _as_text(value: Any) -> str:
    return value if isinstance(value, EnumNumber) else str(value).strip()


def _tiles_by_id(tileset: Node) -> dict[int, Node]:
    tiles = tileset.get("tiles", [])
    if not isinstance(tiles, dict):
        tiles = {tile["id"]: tile for tile in tiles}
    nodes = {int(number): tile for number, tile in tiles.items()}
    # Before Tiled 1.2, JSON held the tiles by id, and their properties in a table of their own.
    for number, properties in tileset.get("tileproperties", {}).items():
        nodes[int(number)] = nodes.get(int(number), {}) | {"properties": properties}
    return nodes


class Tilesets:
    """A tileset's own file is read only if the map uses one of its tiles."""

    def __init__(self, tree: Node, folder: Path, reader: TreeReader) -> None:
        self._entries = sorted(tree.get("tilesets", []), key=lambda entry: int(entry["firstgid"]))
        self._first_ids = [int(entry["firstgid"]) for entry in self._entries]
        self._folder = folder
        self._reader = reader
        self._tiles: dict[str | int, dict[int, Properties]] = {}
        self._seen: dict[int, Properties] = {}

    def properties(self, global_id: int) -> Properties:
        if global_id not in self._seen:
            if len(self._seen) == _MAX_DISTINCT_TILES:
                raise ScenarioError(f"it uses more different tiles than the limit of {_MAX_DISTINCT_TILES:,}")
            index = bisect.bisect_right(self._first_ids, global_id) - 1
            found = self._tiles_of(index).get(global_id - self._first_ids[index]) if index >= 0 else None
            self._seen[global_id] = found or {}
        return self._seen[global_id]

    def _tiles_of(self, index: int) -> dict[int, Properties]:
        tileset = self._entries[index]
        source = tileset.get("source")
        if (key := source or index) not in self._tiles:
            if source:
                with errors_prefixed_with(f"its tileset {format_value(source)}"):
                    tileset = self._reader.read(self._folder / source)
            self._tiles[key] = {number: properties_of(tile) for number, tile in _tiles_by_id(tileset).items()}
        return self._tiles[key]


def tile_layers(tree: Node, group: Layer | None = None) -> Iterator[Layer]:
    """Yield the tile layers from the bottom up, including those inside groups."""
    names, properties = group[:2] if group else ((), {})
    for node in tree.get("layers", []):
        layer = Layer((str(node.get("name", "")), *names), properties | properties_of(node), node)
        if node.get("type") == "tilelayer":
            yield layer
        else:
            yield from tile_layers(node, layer)


def chunks_of(layer: Layer, infinite: bool) -> list[Chunk]:
    """An infinite map's layer is stored in chunks, and an empty one has none."""
    is_empty = infinite and not str(layer.node.get("data", "")).strip()
    parts = layer.node.get("chunks", [] if is_empty else [layer.node])
    return [
        Chunk(int(part.get("x", 0)), int(part.get("y", 0)), int(part["width"]), int(part["height"]), part["data"])
        for part in parts
    ]


def tiles_in(layer: Layer, chunk: Chunk) -> IntTable:
    """Global ids [y, x], with 0 for no tile."""
    check_size(chunk.width, chunk.height)
    count = chunk.width * chunk.height
    if layer.node.get("encoding") == "base64":
        tiles = _decode_base64(layer, chunk.data, count)
    else:
        tiles = _decode_list(chunk.data, count)
    if tiles is None or tiles.shape != (count,):
        raise ScenarioError(
            f"layer {format_value(layer.names[0])} does not hold its {chunk.width} by {chunk.height} tiles"
        )
    if tiles.min() < 0 or tiles.max() >= 2**32:
        raise ScenarioError(f"layer {format_value(layer.names[0])} holds a number that is no tile's id")
    return (tiles & _ID_BITS).astype(np.int32).reshape(chunk.height, chunk.width)


def _decode_list(data: str | list[int], count: int) -> NDArray[Any] | None:
    if isinstance(data, str):
        return np.fromiter(map(int, data.split(",")), np.int64) if data.count(",") == count - 1 else None
    return np.fromiter(data, np.int64) if len(data) == count else None


def _decode_base64(layer: Layer, data: Any, count: int) -> NDArray[Any] | None:
    packed = base64.b64decode(data)
    compression = layer.node.get("compression")
    if compression in ("zlib", "gzip"):
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | _DETECT_HEADER)
        packed = unpacker.decompress(packed, 4 * count + 1)
        if not unpacker.eof:  # The data is too long, or is cut off before its checksum.
            return None
    elif compression:
        raise ScenarioError(
            f"{format_value(compression)} compression is not read; save the map with CSV, zlib or gzip layers"
        )
    return np.frombuffer(packed, "<u4") if len(packed) == 4 * count else None
