"""Small pictures of maps, and the pictures of ghosts."""

import numpy as np
from PIL import Image, ImageOps

from assets_code import palette, units, walls
from assets_code.terrain import terrain_image
from engine.challenges.catalogue import built_in
from engine.grid.kinds import BREAKABLE
from engine.scenario import Scenario, UnitType
from game.render.type_pictures import building_picture, unit_picture

_THUMBNAIL_PX_PER_CELL = 12
_FIGURE_CELLS = 2
_GHOST_WHITE_POINT = 190
"""Whatever is lighter than this, out of 255, is white in a ghost."""


def ghost_picture(name: str, unit_type: UnitType) -> Image.Image:
    """A unit in pale blue, whatever its own colours."""
    figure = unit_picture(name, unit_type, units.UNIT_PX)
    ghost = ImageOps.colorize(figure.convert("L"), palette.ROOF_BLUE, palette.WHITE, whitepoint=_GHOST_WHITE_POINT)
    ghost.putalpha(figure.getchannel("A"))
    return ghost


def map_picture(scenario: Scenario, px: int) -> Image.Image:
    """A map with its walls, its buildings and a figure for each deployment, at `px` pixels a cell."""
    kinds = list(scenario.kinds().values())
    ids = scenario.kind_ids()
    picture = terrain_image(ids, [(kind.pattern, kind.colour) for kind in kinds], px).convert("RGBA")
    is_wall = np.array([kind.access == BREAKABLE for kind in kinds])[ids]
    masks = walls.join_masks(is_wall)
    for y, x in zip(*is_wall.nonzero(), strict=True):
        kind = kinds[ids[y, x]]
        wall = walls.wall_image(kind.pattern, kind.colour, int(masks[y, x]), px)
        picture.alpha_composite(wall, (int(x) * px, int(y) * px))
    for building in scenario.buildings:
        building_type = scenario.building_types[building.type]
        image = building_picture(building.type, building_type, building_type.size * px)
        picture.alpha_composite(image, (building.x * px, building.y * px))
    for wave in scenario.deployments:
        figure = unit_picture(wave.type, scenario.unit_types[wave.type], _FIGURE_CELLS * px)
        picture.alpha_composite(figure, (max(wave.x * px - px // 2, 0), max(wave.y * px - px, 0)))
    return picture


def thumbnail(level_id: str) -> Image.Image:
    return map_picture(built_in(level_id).scenario, _THUMBNAIL_PX_PER_CELL)
