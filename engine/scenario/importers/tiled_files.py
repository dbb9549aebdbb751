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
from engine.scenario.errors import ScenarioError, naming, show
from engine.scenario.importers.model import check_size
from engine.scenario.importers.tiled_trees import Node, Trees

Properties: TypeAlias = dict[str, str]
FLAGS = ("wall", "blocked", "solid", "collides")
_MEANINGFUL = ("kind", "cost", *FLAGS)
_ID_BITS = 0x0FFFFFFF
"""The four bits above say how a tile is flipped or turned."""
_MOST_DIFFERENT_TILES = 100_000


class Layer(NamedTuple):
    names: tuple[str, ...]
    """Its own, and then those of the groups round it."""
    properties: Properties
    """With those of its groups."""
    node: Node


class Piece(NamedTuple):
    """A whole layer, or a chunk of an infinite map's."""

    x: int
    y: int
    width: int
    height: int
    data: str | list[int]


def properties_of(node: Node) -> Properties:
    """Those that mean something here. A class named like a flag sets it, and a class's members count as properties."""
    # A tile's class is stored as "class" by Tiled 1.9, and as "type" before and since.
    its_class = str(node.get("class") or node.get("type")).lower()
    found: dict[str, Any] = {its_class: True} if its_class in FLAGS else {}
    for each in node.get("properties", []):
        value = each.get("value", "")
        found |= value if isinstance(value, dict) else {each["name"]: value}
    tidied = ((name.strip().lower(), str(value).strip()) for name, value in found.items())
    return {name: value for name, value in tidied if value and name in _MEANINGFUL}


class Tilesets:
    """A tileset's own file is read only if the map uses one of its tiles."""

    def __init__(self, tree: Node, folder: Path, trees: Trees) -> None:
        self._entries = sorted(tree.get("tilesets", []), key=lambda entry: int(entry["firstgid"]))
        self._first_ids = [int(entry["firstgid"]) for entry in self._entries]
        self._folder = folder
        self._trees = trees
        self._tiles: dict[str | int, dict[int, Properties]] = {}
        self._seen: dict[int, Properties] = {}

    def properties(self, global_id: int) -> Properties:
        if global_id not in self._seen:
            if len(self._seen) == _MOST_DIFFERENT_TILES:
                raise ScenarioError(f"it uses more different tiles than the limit of {_MOST_DIFFERENT_TILES:,}")
            place = bisect.bisect_right(self._first_ids, global_id) - 1
            found = self._tiles_of(place).get(global_id - self._first_ids[place]) if place >= 0 else None
            self._seen[global_id] = found or {}
        return self._seen[global_id]

    def _tiles_of(self, place: int) -> dict[int, Properties]:
        tileset = self._entries[place]
        source = tileset.get("source")
        if (key := source or place) not in self._tiles:
            if source:
                with naming(f"its tileset {show(source)}"):
                    tileset = self._trees.read(self._folder / source)
            self._tiles[key] = {int(tile["id"]): properties_of(tile) for tile in tileset.get("tiles", [])}
        return self._tiles[key]


def tile_layers(tree: Node, group: Layer | None = None) -> Iterator[Layer]:
    """From the bottom up, those in groups included."""
    names, properties = group[:2] if group else ((), {})
    for node in tree.get("layers", []):
        layer = Layer((str(node.get("name", "")), *names), properties | properties_of(node), node)
        yield from [layer] if node.get("type") == "tilelayer" else tile_layers(node, layer)


def pieces_of(layer: Layer, infinite: bool) -> list[Piece]:
    """An infinite map's layer is stored in chunks, and an empty one has none."""
    parts = layer.node.get("chunks", [] if infinite and not str(layer.node.get("data", "")).strip() else [layer.node])
    return [
        Piece(int(part.get("x", 0)), int(part.get("y", 0)), int(part["width"]), int(part["height"]), part["data"])
        for part in parts
    ]


def tiles_in(layer: Layer, piece: Piece) -> IntTable:
    """Global ids [y, x], with 0 for no tile."""
    check_size(piece.width, piece.height)
    count = piece.width * piece.height
    tiles = (
        _unpacked(layer, piece.data, count) if layer.node.get("encoding") == "base64" else _listed(piece.data, count)
    )
    if tiles is None or tiles.shape != (count,):
        raise ScenarioError(f"layer {show(layer.names[0])} does not hold its {piece.width} by {piece.height} tiles")
    if tiles.min() < 0 or tiles.max() >= 2**32:
        raise ScenarioError(f"layer {show(layer.names[0])} holds a number that is no tile's id")
    return (tiles & _ID_BITS).astype(np.int32).reshape(piece.height, piece.width)


def _listed(data: str | list[int], count: int) -> NDArray[Any] | None:
    if isinstance(data, str):
        return np.fromiter(map(int, data.split(",")), np.int64) if data.count(",") == count - 1 else None
    return np.fromiter(data, np.int64) if len(data) == count else None


def _unpacked(layer: Layer, data: Any, count: int) -> NDArray[Any] | None:
    packed = base64.b64decode(data)
    compression = layer.node.get("compression")
    if compression in ("zlib", "gzip"):
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        packed = unpacker.decompress(packed, 4 * count + 1)
        if not unpacker.eof:  # too long, or cut off before its checksum
            return None
    elif compression:
        raise ScenarioError(f"{show(compression)} compression is not read; save the map with CSV, zlib or gzip layers")
    return np.frombuffer(packed, "<u4") if len(packed) == 4 * count else None
