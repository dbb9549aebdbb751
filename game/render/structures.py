"""Builds the sprites of walls, of the ruins of walls and buildings, and of a defence's range."""

import math

import numpy as np

from assets_code import palette
from assets_code.walls import join_masks
from engine.grid.graph import unpad, xy_of
from engine.kernels import NONE
from engine.scenario.model import BuildingType
from engine.sim.events import Event
from engine.sim.world import World
from game.render.art import art_of
from game.render.atlas import Atlas
from game.render.camera import CellRect
from game.render.kernels.projectiles import MAX_DRAWN_RADIUS_CELLS
from game.render.kernels.ranges import put_range
from game.render.kernels.sprite_buffer import View, new_sprite_buffer
from game.render.sprite_set import RUINED, SpriteSet
from game.render.sprites import Sprites, sprites, tint


def wall_sprites(world: World, sprite_set: SpriteSet, cells: CellRect) -> list[Sprites]:
    """Return the walls among these cells, and the debris of fallen walls. They change only with `site.version`."""
    graph = world.site.graph
    # The padding gives every cell its neighbours, so walls join across the edge of the view.
    padded_kinds = world.site.kind.reshape(-1, graph.stride)[cells.top : cells.bottom + 2, cells.left : cells.right + 2]
    standing = sprite_set.is_wall[padded_kinds]
    y, x = np.nonzero(standing[1:-1, 1:-1])
    frames = sprite_set.walls[padded_kinds[y + 1, x + 1], join_masks(standing)[y + 1, x + 1]]
    log = world.log.entries[: world.log.count]
    fallen = log[log["event"] == Event.WALL_FELL.value]
    debris = sprite_set.debris[sprite_set.kind_ids[fallen["y"], fallen["x"]]]
    shown = (unpad(graph, world.site.kind)[fallen["y"], fallen["x"]] == 0) & (debris > 0)
    return [
        sprites(debris[shown], fallen["x"][shown] + 0.5, fallen["y"][shown] + 0.5),
        sprites(frames, x + (cells.left + 0.5), y + (cells.top + 0.5)),
    ]


def ruin_sprites(world: World, sprite_set: SpriteSet) -> Sprites:
    """Return the ruins of the buildings that have fallen."""
    site = world.site
    fallen = np.flatnonzero(site.building_at[site.buildings.cell] == NONE)
    x, y = xy_of(site.graph, site.buildings.cell[fallen])
    size = site.buildings.size[fallen]
    return sprites(sprite_set.buildings[fallen, RUINED], x + size / 2, y + size / 2, size)


def range_sprites(atlas: Atlas, x: float, y: float, building_type: BuildingType, zoom: float) -> list[Sprites]:
    """Return discs and rings that show what a defence centred on (x, y) would cover."""
    art = art_of(atlas)
    range_cells = float(min(building_type.range, MAX_DRAWN_RADIUS_CELLS))
    min_range_cells = float(min(building_type.min_range, range_cells))
    covered = sprites(art.disc, x, y, 2 * range_cells, colour=tint(palette.BAD, 0.25))
    dead_zone = sprites(art.disc, x, y, 2 * min_range_cells, colour=tint(palette.ROUTE_WALK, 0.4))
    view = View(0, 0, math.ceil(x + range_cells), math.ceil(y + range_cells), zoom)
    rings = new_sprite_buffer().collect(put_range, art, view, float(x), float(y), range_cells, min_range_cells)
    return [covered, dead_zone, rings]
