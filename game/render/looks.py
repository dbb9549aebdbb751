"""Chooses a type's picture by what it does, so that a map's own types look like the built-in ones of their kind."""

from assets_code import buildings
from assets_code.weapon_layout import Weapon
from engine.scenario.model import BuildingType, UnitType
from engine.sim.combat.reach import is_ranged

_MAX_ENGINE_SPEED_CELLS_PER_S = 1.5


def weapon_of(name: str, unit_type: UnitType) -> Weapon:
    """A shooter has a bow or, if it is slow or made for walls, a catapult. A sapper or wall breaker has a pick."""
    is_made_for_walls = unit_type.dps_to_walls > unit_type.dps
    if not is_ranged(unit_type.range):
        return Weapon.PICK if is_made_for_walls or name == "sapper" else Weapon.BLADE
    if name == "archer":
        return Weapon.BOW
    is_engine = name == "catapult" or is_made_for_walls or unit_type.speed <= _MAX_ENGINE_SPEED_CELLS_PER_S
    return Weapon.CATAPULT if is_engine else Weapon.BOW


def has_gun(name: str, building_type: BuildingType) -> bool:
    """Whether a building is drawn with a barrel that moves. A tower that shoots still looks like a tower."""
    return building_type.shoots and buildings.is_cannon(name)


def building_look(name: str, building_type: BuildingType, without_gun: bool = False) -> str:
    """The name to draw a building by. A gun with a dead zone or splash is a mortar."""
    if not has_gun(name, building_type):
        return name
    if building_type.min_range > 0 or building_type.splash > 0:
        return buildings.PIT if without_gun else buildings.MORTAR
    return buildings.MOUNT if without_gun else name
