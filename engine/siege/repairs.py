"""Repairing between waves: damaged buildings and walls, fallen walls and guns, and lost allies."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from engine.scenario import editing
from engine.scenario.model import Building, WallHp
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin
from engine.siege.construction import Refused, pay_for
from engine.siege.map_import import MAX_BUILDINGS


class _Repair(NamedTuple):
    price: float
    subject: Building | Ruin | WallHp | None
    """What is repaired. None stands for a lost ally."""


def _needed_repairs(campaign: Campaign) -> list[_Repair]:
    """The repairs in order of urgency: fallen walls, fallen guns, damaged buildings, allies, and damaged walls."""
    scenario = campaign.map
    kinds = scenario.kinds()
    repairs = []
    for ruin in campaign.ruins:
        if (ruin.x, ruin.y) != campaign.commander_cell:
            repairs.append(_Repair(rules.wall_price(kinds[ruin.letter]), ruin))
    prices = campaign.rulebook.on_sale()
    for wreck in campaign.wrecks[: MAX_BUILDINGS - len(scenario.buildings)]:
        if campaign.commander_cell not in editing.footprint(scenario, wreck):
            repairs.append(_Repair(prices[wreck.type] * rules.REPAIR_PRICE_SHARE, wreck))
    for building in scenario.buildings:
        full_hp = scenario.building_types[building.type].hp
        if building.hp is not None and building.hp < full_hp:
            repairs.append(_Repair((full_hp - building.hp) / rules.BUILDING_HP_REPAIRED_PER_GOLD, building))
    lost_allies = rules.MAX_ALLIES - campaign.allies
    repairs += [_Repair(rules.ALLY_PRICE, None)] * lost_allies
    for wall in scenario.wall_hp:
        kind = kinds[scenario.rows[wall.y][wall.x]]
        if wall.hp < kind.hp:
            lost_share = 1 - wall.hp / kind.hp
            repairs.append(_Repair(rules.wall_price(kind) * lost_share * rules.REPAIR_PRICE_SHARE, wall))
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
    rebuilt_guns = [wreck for wreck in campaign.wrecks if wreck in repaired]
    still_damaged_walls = [wall for wall in campaign.map.wall_hp if wall not in repaired]
    new_map = replace(campaign.map, buildings=(*buildings, *rebuilt_guns), wall_hp=tuple(still_damaged_walls))
    rebuilt_walls = [ruin for ruin in campaign.ruins if ruin in repaired]
    for letter in dict.fromkeys(ruin.letter for ruin in rebuilt_walls):
        cells = [(ruin.x, ruin.y) for ruin in rebuilt_walls if ruin.letter == letter]
        new_map = editing.paint(new_map, cells, letter)
    rebuilt_cells = [(ruin.x, ruin.y) for ruin in rebuilt_walls] + [(gun.x, gun.y) for gun in rebuilt_guns]
    paid = pay_for(campaign, math.ceil(spent), new_map, rebuilt_cells)
    return replace(paid, allies=campaign.allies + subjects.count(None))
