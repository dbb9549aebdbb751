"""Pictures of a kind of cell, a type of building and a type of unit, for buttons and cards."""

from PIL import Image

from assets_code import buildings, tiles, units, walls
from engine.grid.kinds import BREAKABLE, DEFAULT, CellKind
from engine.scenario import BuildingType, UnitType
from game.render.looks import building_look, weapon_of


def cell_picture(kind: CellKind, px: int) -> Image.Image:
    if kind.access == BREAKABLE:
        return walls.wall_image(kind.pattern, kind.colour, 0, px)
    return Image.fromarray(tiles.tile((kind.pattern, kind.colour), DEFAULT.colour, tiles.ALL_JOINED, 1, False, px))


def building_picture(name: str, building_type: BuildingType, px: int, teams: bool = False) -> Image.Image:
    """`px` is the side of the whole building. With `teams`, it has the defenders' colours."""
    size = building_type.size
    look = building_look(name, building_type)
    return buildings.building_image(look, size, 0, px // size, building_type.shoots, teams)


def unit_picture(name: str, unit_type: UnitType, px: int, teams: bool = False) -> Image.Image:
    """With `teams`, it wears the attackers' colours."""
    return units.unit_image(name, px, weapon_of(name, unit_type), True, teams)
