"""Tiled's XML and JSON files as one kind of tree, within a bound on memory."""

import json
from pathlib import Path
from typing import Any, TypeAlias
from xml.parsers import expat

from engine.scenario import limits
from engine.scenario.errors import ScenarioError
from engine.scenario.importers.model import read_text

Node: TypeAlias = dict[str, Any]
"""A part of a file, in the shape of Tiled's JSON."""

_MAX_PARTS = 500_000
_MAX_DEPTH = 100
_LISTS = {
    "tileset": "tilesets",
    "tile": "tiles",
    "layer": "layers",
    "group": "layers",
    "chunk": "chunks",
    "property": "properties",
}


class TreeReader:
    """Reads a map and its tilesets. The limit on a file's size holds for all of them together."""

    def __init__(self) -> None:
        self._characters = 0

    def read(self, path: Path) -> Node:
        text = read_text(path)
        self._characters += len(text)
        if self._characters > limits.FILE_BYTES:
            raise ScenarioError(f"the map and its tilesets are over the limit of {limits.FILE_BYTES // 2**20} MiB")
        return _from_xml(text.lstrip()) if path.suffix.lower() in (".tmx", ".tsx", ".xml") else _from_json(text)


def _check_parts(count: int) -> None:
    if count > _MAX_PARTS:
        raise ScenarioError(f"it has more layers, objects and other parts than the limit of {_MAX_PARTS:,}")


def _from_json(text: str) -> Node:
    _check_parts(text.count("{") + text.count("["))
    return json.loads(text)


def _from_xml(text: str) -> Node:
    builder = _XmlTreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.add_text
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    parser.Parse(text, True)
    return builder.root


def _refuse_declaration(*_declaration: object) -> None:
    raise ScenarioError("it declares XML entities or attributes, which can grow past any limit; Tiled writes none")


class _XmlTreeBuilder:
    """Unlike an element tree, it keeps one number for each tile of a layer, and nothing of the objects."""

    def __init__(self) -> None:
        self.root: Node = {}
        self._open: list[tuple[str, Node, list[str]]] = []
        self._parts = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        outer_tag, outer, _ = self._open[-1] if self._open else ("", {}, [])
        node: Node = attributes
        if tag == "tile" and outer_tag in ("data", "chunk"):
            outer.setdefault("data", []).append(int(attributes.get("gid", 0)))
        else:
            self._parts += 1
            _check_parts(self._parts)
            if not self._open:
                self.root = node
            elif tag in ("data", "properties"):  # JSON has no such level
                outer |= attributes
                node = outer
            elif tag in _LISTS:
                outer.setdefault(_LISTS[tag], []).append(node)
        if len(self._open) >= _MAX_DEPTH:
            raise ScenarioError(f"its elements are nested past the limit of {_MAX_DEPTH}")
        self._open.append((tag, node, []))

    def add_text(self, text: str) -> None:
        if self._open[-1][0] in ("data", "chunk", "property"):
            self._open[-1][2].append(text)

    def end(self, _tag: str) -> None:
        tag, node, texts = self._open.pop()
        if tag == "layer":
            node["type"] = "tilelayer"
        elif tag in ("data", "chunk"):
            node.setdefault("data", "".join(texts))
        elif tag == "property":
            node.setdefault("value", "".join(texts))
