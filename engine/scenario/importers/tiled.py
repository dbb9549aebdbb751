"""What a Tiled map's tiles mean."""

import dataclasses
import zlib
from pathlib import Path
from typing import cast
from xml.etree import ElementTree

import numpy as np

from engine.grid.kinds import BLOCKED, DEFAULT, CellKind
from engine.grid.layouts import LayoutName
from engine.scenario import limits
from engine.scenario.errors import ScenarioError, show, suggest
from engine.scenario.importers.model import (
    ImportedMap,
    LayerChoiceNeeded,
    Options,
    check_size,
    first_kind,
    kind_named,
    wall_kind,
)
from engine.scenario.importers.tiled_files import (
    Node,
    pieces_of,
    properties_of,
    read_tree,
    tile_layers,
    tile_properties,
    tiles_in,
)

_MOST_TILES = 16 * limits.MAP_SIDE**2
_SOLID = ("blocked", "solid", "collides")


def read_tiled(path: Path, options: Options, squares_only: bool) -> ImportedMap:
    try:
        tree = read_tree(path)
        layout = _layout(tree)
        if squares_only and layout != "square-8":
            raise ScenarioError("is a hex map, and battles are on squares; engine.read_map reads it for the library")
        return _paint(tree, tile_properties(tree, path.parent), options, layout)
    except ScenarioError:
        raise
    except KeyError as error:
        raise ScenarioError(f"is not a whole Tiled map: {error} is missing") from None
    except (
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
        ElementTree.ParseError,
        zlib.error,
    ) as error:
        raise ScenarioError(f"is damaged, or not a Tiled map: {str(error)[:200]}") from None


def _layout(tree: Node) -> LayoutName:
    if tree["orientation"] in ("orthogonal", "isometric"):
        return "square-8"
    if tree["orientation"] != "hexagonal":
        raise ScenarioError(f"{show(tree['orientation'])} maps are not read; orthogonal, isometric and hexagonal are")
    top = "flat" if tree.get("staggeraxis") == "x" else "pointy"
    return cast(LayoutName, f"{top}-{'even' if tree.get('staggerindex') == 'even' else 'odd'}")


def _kind_from(properties: dict[str, str], wall: CellKind) -> CellKind | None:
    flags = {name for name, value in properties.items() if value.lower() in ("true", "1")}
    if "kind" in properties:
        return kind_named(properties["kind"])
    if "wall" in flags:
        return wall
    if flags.intersection(_SOLID):
        return first_kind(BLOCKED)
    if "cost" in properties:
        if not limits.SLOWEST <= (cost := float(properties["cost"])) <= limits.FASTEST:
            raise ScenarioError(f"a tile's cost is {cost}, but costs run from {limits.SLOWEST} to {limits.FASTEST}")
        return dataclasses.replace(DEFAULT, name=f"cost {cost:g}", cost=cost)
    return None


def _bounds(tree: Node, layers: list[Node]) -> tuple[int, int, int, int]:
    """Left, top, width and height. The corner stays even, so that a hex map's odd rows stay odd."""
    boxes = [piece[:4] for layer in layers for piece in pieces_of(layer)] or [
        (0, 0, int(tree["width"]), int(tree["height"]))
    ]
    left, top = min(x for x, *_ in boxes) & ~1, min(y for _, y, *_ in boxes) & ~1
    width, height = max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top
    check_size(width, height)
    if sum(abs(w * h) for *_, w, h in boxes) > _MOST_TILES:
        raise ScenarioError(f"its layers hold more than the limit of {_MOST_TILES:,} tiles")
    return left, top, width, height


def _paint(tree: Node, properties: dict[int, dict[str, str]], options: Options, layout: LayoutName) -> ImportedMap:
    """Higher layers paint over lower ones, except where their tiles say nothing."""
    layers, wall, rock = list(tile_layers(tree)), wall_kind(options), first_kind(BLOCKED)
    names = [str(layer.get("name", "")) for layer in layers]
    by_layer = dict.fromkeys(options.wall_layers, wall) | dict.fromkeys(options.rock_layers, rock)
    by_tile = dict.fromkeys(options.wall_tiles, wall) | dict.fromkeys(options.rock_tiles, rock)
    for name in sorted(by_layer.keys() - set(names)):
        raise ScenarioError(f"has no tile layer {show(name)}; {suggest(name, names)}")
    if set(options.wall_layers) & set(options.rock_layers) or set(options.wall_tiles) & set(options.rock_tiles):
        raise ScenarioError("a layer or tile is given as both wall and rock; choose one")
    left, top, width, height = _bounds(tree, layers)
    cells, places, marked, unused = np.zeros((height, width), np.int32), {DEFAULT: 0}, bool(by_layer), set(by_tile)
    for name, layer in zip(names, layers, strict=True):
        usual = _kind_from(properties_of(layer), wall)
        for piece in pieces_of(layer):
            ids, index = np.unique(tiles_in(layer, piece), return_inverse=True)
            kinds = [
                tile
                and (by_tile.get(tile) or by_layer.get(name) or _kind_from(properties.get(tile, {}), wall) or usual)
                for tile in ids.tolist()
            ]
            paint = np.array([places.setdefault(kind, len(places)) if kind else -1 for kind in kinds], np.int32)[index]
            np.copyto(cells[piece[1] - top :, piece[0] - left :][: piece[3], : piece[2]], paint, where=paint >= 0)
            marked, unused = marked or any(kinds), unused.difference(ids.tolist())
    if unused:
        raise ScenarioError(f"no layer holds tile {min(unused)}; give a tile's id plus its tileset's firstgid")
    if not (marked or options.open_ground):
        listed = ", ".join(map(show, names[:32])) or "(it has none)"
        raise LayerChoiceNeeded(f"no tile property says what is wall or rock; choose from the layers {listed}", names)
    return ImportedMap(tuple(places), cells, layout)
