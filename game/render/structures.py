"""Sprites for walls and buildings, and for what is left of them."""

import numpy as np

from assets_code import palette
from assets_code.damage import damage_stage
from assets_code.walls import join_masks
from engine.grid.graph import cell_at, unpad, xy_of
from engine.kernels import NONE
from engine.sim.events import Event
from engine.sim.world import World
from game.render.camera import Cells
from game.render.lines import health_bars, segments
from game.render.sprites import Sprites, sprites, tint
from game.render.wardrobe import RUINED, Wardrobe


def wall_sprites(world: World, wardrobe: Wardrobe, cells: Cells) -> list[Sprites]:
    """The walls among these cells, and the debris of fallen ones. They change only with the site's version."""
    graph = world.site.graph
    # The padding gives every cell its neighbours, so walls join across the edge of the view.
    around = world.site.kind.reshape(-1, graph.stride)[cells.top : cells.bottom + 2, cells.left : cells.right + 2]
    standing = wardrobe.is_wall[around]
    y, x = np.nonzero(standing[1:-1, 1:-1])
    frames = wardrobe.walls[around[y + 1, x + 1], join_masks(standing)[y + 1, x + 1]]
    log = world.log.entries[: world.log.count]
    fallen = log[log["event"] == Event.WALL_FELL]
    debris = wardrobe.debris[wardrobe.kind_ids[fallen["y"], fallen["x"]]]
    shown = (unpad(graph, world.site.kind)[fallen["y"], fallen["x"]] == 0) & (debris > 0)
    return [
        sprites(debris[shown], fallen["x"][shown] + 0.5, fallen["y"][shown] + 0.5),
        sprites(frames, x + (cells.left + 0.5), y + (cells.top + 0.5)),
    ]


def wall_damage_sprites(world: World, wardrobe: Wardrobe, cells: Cells) -> list[Sprites]:
    """Cracks and hit-point bars."""
    site = world.site
    y, x = np.nonzero(unpad(site.graph, site.damaged)[cells.index])
    struck = cell_at(site.graph, x + cells.left, y + cells.top)
    struck = struck[site.building_at[struck] == NONE]
    if not len(struck):
        return []
    (x, y), share = xy_of(site.graph, struck), site.graph.hp[struck] / site.full_hp[struck]
    return [
        sprites(wardrobe.cracks[damage_stage(share)], x + 0.5, y + 0.5),
        *health_bars(x + 0.5, y - 0.05, 0.8, share),
    ]


def building_sprites(world: World, wardrobe: Wardrobe) -> list[Sprites]:
    """Buildings or their ruins, with a bar on each damaged one."""
    site, cell, size = world.site, world.site.buildings.cell, world.site.buildings.size
    (x, y), stands = xy_of(site.graph, cell), site.building_at[cell] != NONE
    share = site.graph.hp[cell] / np.where(stands, site.full_hp[cell], 1)
    frames = wardrobe.buildings[np.arange(len(cell)), np.where(stands, damage_stage(share), RUINED)]
    parts, hurt = [sprites(frames, x + size / 2, y + size / 2, size)], stands & (share < 1)
    if hurt.any():
        parts += health_bars((x + size / 2)[hurt], y[hurt] - 0.1, size[hurt] * 0.8, share[hurt])
    return parts


def shot_sprites(world: World, wardrobe: Wardrobe, seconds: float) -> list[Sprites]:
    """A tracer from each defence to the unit that it is shooting."""
    buildings, troops = world.site.buildings, world.troops
    firing = np.flatnonzero(buildings.aim != NONE)
    if world.outcome or not len(firing):
        return []
    muzzles = np.stack(xy_of(world.site.graph, buildings.cell[firing]), axis=1) + buildings.size[firing, None] / 2
    way = np.nan_to_num(np.stack([troops.x[buildings.aim[firing]], troops.y[buildings.aim[firing]]], axis=1) - muzzles)
    along = ((seconds * 3 + firing * 0.37) % 1 * 0.8)[:, None]
    return [
        segments(wardrobe.atlas, muzzles, muzzles + way, 0.06, tint(palette.FLAME, 0.4)),
        segments(wardrobe.atlas, muzzles + way * along, muzzles + way * (along + 0.2), 0.16, tint(palette.SPARK)),
    ]
