"""Repairing between waves: damaged buildings and walls, fallen walls, and lost allies."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from engine.scenario import editing
from engine.scenario.model import Building, WallHp
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin
from engine.siege.construction import Refused, pay_for


class _Repair(NamedTuple):
    price: float
    subject: Building | Ruin | WallHp | None
    """What is repaired. None stands for a lost ally."""


def _needed_repairs(campaign: Campaign) -> list[_Repair]:
    """The repairs in order of urgency: buildings, fallen walls, allies, and then damaged walls."""
    scenario = campaign.map
    kinds = scenario.kinds()
    repairs = []
    for building in scenario.buildings:
        full_hp = scenario.building_types[building.type].hp
        if building.hp is not None and building.hp < full_hp:
            repairs.append(_Repair((full_hp - building.hp) / rules.BUILDING_HP_REPAIRED_PER_GOLD, building))
    for ruin in campaign.ruins:
        if (ruin.x, ruin.y) != campaign.commander_cell:
            repairs.append(_Repair(rules.wall_price(kinds[ruin.letter]), ruin))
    lost_allies = rules.MAX_ALLIES - campaign.allies
    repairs += [_Repair(rules.ALLY_PRICE, None)] * lost_allies
    for wall in scenario.wall_hp:
        kind = kinds[scenario.rows[wall.y][wall.x]]
        if wall.hp < kind.hp:
            lost_share = 1 - wall.hp / kind.hp
            repairs.append(_Repair(rules.wall_price(kind) * lost_share * rules.WALL_REPAIR_PRICE_SHARE, wall))
    return repairs


def repair_price(campaign: Campaign) -> int:
    """The price of repairing everything."""
    return math.ceil(sum(needed.price for needed in _needed_repairs(campaign)))


def repair(campaign: Campaign) -> Campaign:
    """Make every repair that the gold allows, the most urgent first. Raises `Refused` if that is none."""
    needed = _needed_repairs(campaign)
    if not needed:
        raise Refused("Nothing needs repair.")
    spent = 0.0
    subjects = []
    for price, subject in needed:
        if spent + price <= campaign.gold:
            spent += price
            subjects.append(subject)
    if not subjects:
        raise Refused("You cannot afford any of the repairs.")

    repaired = set(subjects)
    buildings = [
        replace(building, hp=None) if building in repaired else building for building in campaign.map.buildings
    ]
    still_damaged_walls = [wall for wall in campaign.map.wall_hp if wall not in repaired]
    new_map = replace(campaign.map, buildings=tuple(buildings), wall_hp=tuple(still_damaged_walls))
    rebuilt = [subject for subject in subjects if isinstance(subject, Ruin)]
    for letter in dict.fromkeys(ruin.letter for ruin in rebuilt):
        cells = [(ruin.x, ruin.y) for ruin in rebuilt if ruin.letter == letter]
        new_map = editing.paint(new_map, cells, letter)
    paid = pay_for(campaign, math.ceil(spent), new_map, [(ruin.x, ruin.y) for ruin in rebuilt])
    return replace(paid, allies=campaign.allies + subjects.count(None))
