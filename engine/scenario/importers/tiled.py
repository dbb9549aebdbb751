"""Turns a Tiled map's tiles into cell kinds."""

import contextlib
import dataclasses
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import cast
from xml.parsers.expat import ExpatError

import numpy as np
from numpy.typing import NDArray

from engine.grid.kinds import BLOCKED, DEFAULT, PASSABLE, CellKind
from engine.grid.layouts import LayoutName
from engine.kernels import NONE, IntTable
from engine.scenario import limits
from engine.scenario.errors import ScenarioError, format_value, suggest
from engine.scenario.importers.model import (
    ImportedMap,
    LayerChoiceNeeded,
    Options,
    check_size,
    first_kind,
    kind_named,
    wall_kind,
)
from engine.scenario.importers.tiled_layers import (
    FLAGS,
    Chunk,
    EnumNumber,
    Layer,
    Properties,
    Tilesets,
    chunks_of,
    tile_layers,
    tiles_in,
)
from engine.scenario.importers.tiled_trees import Node, TreeReader

_MAX_TILES = 16 * limits.MAP_SIDE**2
_MAX_CHUNKS = 100_000
_LISTED_LAYERS = 32
_QUOTED_CHARACTERS = 200
_PARSE_ERRORS = (ValueError, TypeError, AttributeError, OverflowError, RecursionError, ExpatError, zlib.error)
_ROCK_FLAGS = tuple(flag for flag in FLAGS if flag != "wall")
_NOT_SOLID = dataclasses.replace(DEFAULT, name="not solid")
"""What a tile paints if it only says that it is not solid. It opens what is solid below it, and keeps other ground."""


def read_tiled(path: Path, options: Options, squares_only: bool) -> ImportedMap:
    try:
        reader = TreeReader()
        tree = reader.read(path)
        layout = _layout(tree)
        if squares_only and layout != "square-8":
            raise ScenarioError("is a hex map, and battles are on squares; engine.read_map reads it for the library")
        return _merge_layers(tree, Tilesets(tree, path.parent, reader), options, layout)
    except ScenarioError:
        raise
    except KeyError as error:
        raise ScenarioError(f"is not a whole Tiled map: {error} is missing") from None
    except _PARSE_ERRORS as error:
        raise ScenarioError(f"is damaged, or not a Tiled map: {str(error)[:_QUOTED_CHARACTERS]}") from None


def _layout(tree: Node) -> LayoutName:
    if tree["orientation"] in ("orthogonal", "isometric"):
        return "square-8"
    if tree["orientation"] != "hexagonal":
        raise ScenarioError(
            f"{format_value(tree['orientation'])} maps are not read; orthogonal, isometric and hexagonal are"
        )
    top = "flat" if tree.get("staggeraxis") == "x" else "pointy"
    return cast(LayoutName, f"{top}-{'even' if tree.get('staggerindex') == 'even' else 'odd'}")


def _kind_from(properties: Properties, wall: CellKind) -> CellKind | None:
    for name, value in properties.items():
        if isinstance(value, EnumNumber):
            raise ScenarioError(
                f"the property {name!r} is saved as an enum's number, {format_value(str(value))}, which does not say "
                'what it means; in Tiled\'s Custom Types Editor, set the enum to "Save as: String" and save again'
            )
    if "kind" in properties:
        return kind_named(properties["kind"])
    if flag := next((name for name in FLAGS if properties.get(name, "").lower() in ("true", "1")), None):
        return wall if flag == "wall" else first_kind(BLOCKED)
    return _ground_with_cost(properties["cost"]) if "cost" in properties else None


def _ground_with_cost(text: str) -> CellKind:
    with contextlib.suppress(ValueError):
        if limits.MIN_RATE <= (cost := float(text)) <= limits.MAX_RATE:
            return DEFAULT if cost == DEFAULT.cost else dataclasses.replace(DEFAULT, name=f"cost {cost:g}", cost=cost)
    raise ScenarioError(
        f"a cost is {format_value(text)}; give a number within the limits {limits.MIN_RATE} and {limits.MAX_RATE}"
    )


class _KindResolver:
    """Decides which kind a tile becomes. Options overrule the tile's properties, and those overrule the layer's."""

    def __init__(self, layers: list[Layer], tilesets: Tilesets, options: Options) -> None:
        self._tilesets = tilesets
        self._wall = wall_kind(options)
        rock = first_kind(BLOCKED)
        names = list(dict.fromkeys(name for layer in layers for name in layer.names))
        walls = _resolve_layer_names(options.wall_layers, names)
        rocks = _resolve_layer_names(options.rock_layers, names)
        if walls & rocks or set(options.wall_tiles) & set(options.rock_tiles):
            raise ScenarioError("a layer or tile is given as both wall and rock; choose one")
        self._by_layer = dict.fromkeys(walls, self._wall) | dict.fromkeys(rocks, rock)
        self._by_tile = dict.fromkeys(options.wall_tiles, self._wall) | dict.fromkeys(options.rock_tiles, rock)

    def kinds(self, layer: Layer, tiles: list[int]) -> list[CellKind | None]:
        chosen = next((self._by_layer[name] for name in layer.names if name in self._by_layer), None)
        return [(self._by_tile.get(tile) or chosen or self._own(layer, tile)) if tile else None for tile in tiles]

    def _own(self, layer: Layer, tile: int) -> CellKind | None:
        own = self._tilesets.properties(tile)
        if kind := _kind_from(own, self._wall):
            return kind
        inherited = layer.properties | own
        kind = _kind_from(inherited, self._wall)
        if kind is None:
            return _NOT_SOLID if _denies(inherited, FLAGS) else None
        # A tile that only says that it is no wall may still be its layer's rock.
        return _NOT_SOLID if kind.access != PASSABLE and _denies(own, _ROCK_FLAGS) else kind


def _denies(properties: Properties, flags: Sequence[str]) -> bool:
    return any(properties.get(flag, "").lower() in ("false", "0") for flag in flags)


def _resolve_layer_names(typed: Sequence[str], names: list[str]) -> set[str]:
    """The layers and groups that the user's names refer to. Letter case matters only where it tells two apart."""
    meant: set[str] = set()
    for word in [typed] if isinstance(typed, str) else typed:
        if not (alike := [name for name in names if name.strip().casefold() == word.strip().casefold()]):
            raise ScenarioError(f"has no tile layer {format_value(word)}; {suggest(word, names)}")
        meant.update([word] if word in alike else alike)
    return meant


def _bounds(tree: Node, chunks: list[Chunk]) -> tuple[int, int, int, int]:
    """Left, top, width and height. The corner stays even, so that a hex map's odd rows stay odd."""
    chunks = chunks or [Chunk(0, 0, int(tree["width"]), int(tree["height"]), "")]
    left = min(chunk.x for chunk in chunks) & ~1
    top = min(chunk.y for chunk in chunks) & ~1
    width = max(chunk.x + chunk.width for chunk in chunks) - left
    height = max(chunk.y + chunk.height for chunk in chunks) - top
    check_size(width, height)
    if len(chunks) > _MAX_CHUNKS or sum(abs(chunk.width * chunk.height) for chunk in chunks) > _MAX_TILES:
        raise ScenarioError(f"its layers are over the limit of {_MAX_TILES:,} tiles or {_MAX_CHUNKS:,} chunks")
    return left, top, width, height


def _paint(
    cells: IntTable, kinds: list[CellKind | None], tiles: NDArray[np.intp], kind_indices: dict[CellKind, int]
) -> None:
    """Lay tiles, which index `kinds`, over cells. A kind that is new is added to `kind_indices`."""
    if _NOT_SOLID in kinds:
        opens = np.array([kind is _NOT_SOLID for kind in kinds])
        is_solid = np.array([kind.access != PASSABLE for kind in kind_indices])
        cells[opens[tiles] & is_solid[cells]] = kind_indices[DEFAULT]
    paints = [
        kind_indices.setdefault(kind, len(kind_indices)) if kind and kind is not _NOT_SOLID else NONE for kind in kinds
    ]
    paint = np.array(paints, np.int32)[tiles]
    np.copyto(cells, paint, where=paint != NONE)


def _merge_layers(tree: Node, tilesets: Tilesets, options: Options, layout: LayoutName) -> ImportedMap:
    """Higher layers paint over lower ones, except where their tiles say nothing."""
    layers = list(tile_layers(tree))
    infinite = tree.get("infinite") in ("1", True)
    resolver = _KindResolver(layers, tilesets, options)
    chunks = [(layer, chunk) for layer in layers for chunk in chunks_of(layer, infinite)]
    left, top, width, height = _bounds(tree, [chunk for _, chunk in chunks])
    cells = np.zeros((height, width), np.int32)
    kind_indices = {DEFAULT: 0}
    marked = bool(options.wall_layers or options.rock_layers)
    unused = {*options.wall_tiles, *options.rock_tiles}
    for layer, chunk in chunks:
        ids, index = np.unique(tiles_in(layer, chunk), return_inverse=True)
        kinds = resolver.kinds(layer, ids.tolist())
        x, y = chunk.x - left, chunk.y - top
        below = cells[y : y + chunk.height, x : x + chunk.width]
        _paint(below, kinds, index.reshape(below.shape), kind_indices)
        marked = marked or any(kind not in (None, _NOT_SOLID) for kind in kinds)
        unused = unused.difference(ids.tolist())
    if unused:
        raise ScenarioError(f"no layer holds tile {min(unused)}; give a tile's id plus its tileset's firstgid")
    if not (marked or options.open_ground):
        names = list(dict.fromkeys(layer.names[0] for layer in layers))
        listed = ", ".join(map(format_value, names[:_LISTED_LAYERS])) or "(it has none)"
        raise LayerChoiceNeeded(f"no tile property says what is wall or rock; choose from the layers {listed}", names)
    return ImportedMap(tuple(kind_indices), cells, layout)
