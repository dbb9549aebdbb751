"""Tiled's XML and JSON files, read as far as their tile layers and tile properties.

pytiled-parser is not used: it fails on tilesets without a tile count, and unpacks layers without a bound.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np

from engine.kernels import IntTable
from engine.scenario.errors import ScenarioError, naming, show
from engine.scenario.importers.model import check_size, read_text

Node: TypeAlias = dict[str, Any]
"""A part of a file, in the shape of Tiled's JSON."""
Piece: TypeAlias = tuple[int, int, int, int, Node]
"""A layer or a chunk: its x, y, width and height, and the node with its data."""
_LISTS = {"tileset": "tilesets", "tile": "tiles", "layer": "layers", "group": "layers", "chunk": "chunks"}
_ID_BITS = 0x0FFFFFFF
"""The bits above say how a tile is flipped."""


def read_tree(path: Path) -> Node:
    text = read_text(path).lstrip()
    is_xml = path.suffix.lower() in (".tmx", ".tsx", ".xml")
    return _from_xml(ElementTree.fromstring(text)) if is_xml else json.loads(text)


def _from_xml(element: ElementTree.Element) -> Node:
    node: Node = {"layer": {"type": "tilelayer"}}.get(element.tag, {}) | element.attrib
    if element.tag in ("data", "chunk"):
        node["data"] = [tile.get("gid", 0) for tile in element.findall("tile")] or element.text or ""
    for child in element:
        if child.tag == "data":
            node |= _from_xml(child)
        elif child.tag == "properties":
            node["properties"] = [each.attrib for each in child]
        elif (child.tag in _LISTS and "data" not in (element.tag, *node)) or child.tag == "chunk":
            node.setdefault(_LISTS[child.tag], []).append(_from_xml(child))
    return node


def properties_of(node: Node) -> dict[str, str]:
    return {each["name"].strip().lower(): str(each.get("value", "")).strip() for each in node.get("properties", [])}


def tile_properties(tree: Node, folder: Path) -> dict[int, dict[str, str]]:
    """Each tile's properties, by its global id."""
    found, files = {}, {}
    for entry in tree.get("tilesets", []):
        if (source := entry.get("source")) and source not in files:
            with naming(f"its tileset {show(source)}"):
                files[source] = read_tree(folder / source)
        for tile in files.get(source, entry).get("tiles", []):
            found[int(entry["firstgid"]) + int(tile["id"])] = properties_of(tile)
    return found


def tile_layers(tree: Node) -> Iterator[Node]:
    """From the bottom up, those in groups included."""
    for layer in tree.get("layers", []):
        yield from [layer] if layer.get("type") == "tilelayer" else tile_layers(layer)


def pieces_of(layer: Node) -> list[Piece]:
    """An infinite map's layer is stored in chunks."""
    return [
        (int(part.get("x", 0)), int(part.get("y", 0)), int(part["width"]), int(part["height"]), part)
        for part in layer.get("chunks", [layer])
        if "chunks" in layer or not isinstance(part["data"], str) or part["data"].strip()
    ]


def tiles_in(layer: Node, piece: Piece) -> IntTable:
    _, _, width, height, part = piece
    check_size(width, height)
    data, compression = part["data"], layer.get("compression") or ""
    if layer.get("encoding") != "base64":
        tiles = np.array(data.split(",") if isinstance(data, str) else data, np.int64)
    elif compression in ("zlib", "gzip"):
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        tiles = np.frombuffer(unpacker.decompress(base64.b64decode(data), 4 * (width * height + 1)), "<u4")
    elif not compression:
        tiles = np.frombuffer(base64.b64decode(data), "<u4")
    else:
        raise ScenarioError(f"{show(compression)} compression is not read; save the map with CSV, zlib or gzip layers")
    if tiles.size != width * height:
        raise ScenarioError(f"layer {show(layer.get('name', ''))} does not hold its {width} by {height} tiles")
    return (tiles & _ID_BITS).astype(np.int32).reshape(height, width)
