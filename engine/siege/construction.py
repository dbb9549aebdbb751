"""Building and selling between waves. Each action returns a new campaign, or raises `Refused`."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from engine.grid.kinds import BREAKABLE, DEFAULT
from engine.scenario import Scenario, editing
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.map_import import MAX_BUILDINGS
from engine.siege.map_queries import Cell, can_stand, is_on_map, kind_at
from engine.siege.state import BASE


class Refused(ValueError):
    """The player may not do this. The message tells them why."""


def _is_near_camp(scenario: Scenario, cell: Cell) -> bool:
    return any(math.dist(cell, (camp.x, camp.y)) < rules.CAMP_CLEARANCE_CELLS for camp in scenario.spawns)


def why_cannot_build(campaign: Campaign, cell: Cell, over_walls: bool = False) -> str:
    """The reason that nothing can be built on a cell, or "" if something can."""
    if not is_on_map(campaign.map, cell):
        return "That is off the map."
    if editing.building_at(campaign.map, *cell) is not None:
        return "A building stands there."
    kind = kind_at(campaign.map, cell)
    if kind.access == BREAKABLE:
        if not over_walls:
            return "A wall stands there."
    elif kind.letter != DEFAULT.letter:
        return f"You cannot build on {kind.name}."
    if _is_near_camp(campaign.map, cell):
        return "That is too near an enemy camp."
    if cell == campaign.commander_cell:
        return "The Commander stands there."
    return ""


def pay_for(campaign: Campaign, price: int, new_map: Scenario, changed_cells: Iterable[Cell]) -> Campaign:
    """Pay for a change to the map, and forget the ruins on the changed cells. A negative price is a refund."""
    if price > campaign.gold:
        raise Refused(f"That costs {price} gold, and you have {campaign.gold}.")
    cleared = set(changed_cells)
    ruins = tuple(ruin for ruin in campaign.ruins if (ruin.x, ruin.y) not in cleared)
    return replace(campaign, gold=campaign.gold - price, map=new_map, ruins=ruins)


def buildable_wall_cells(campaign: Campaign, cells: Iterable[Cell], letter: str) -> list[Cell]:
    """Those of the cells on which this kind of wall can be built: open ground, and weaker walls."""
    kinds = campaign.map.kinds()
    allowed = [cell for cell in dict.fromkeys(cells) if not why_cannot_build(campaign, cell, over_walls=True)]
    return [(x, y) for x, y in allowed if kinds[campaign.map.rows[y][x]].hp < kinds[letter].hp]


def build_walls(campaign: Campaign, cells: Iterable[Cell], letter: str) -> Campaign:
    """Build a wall on each of the cells that allows it, in order, until the gold runs out."""
    cells = list(cells)
    kind = next((kind for kind in rules.walls_on_sale() if kind.letter == letter), None)
    if kind is None:
        raise Refused("No such wall is on sale.")
    buildable = buildable_wall_cells(campaign, cells, letter)
    if not buildable:
        reason = why_cannot_build(campaign, cells[0], over_walls=True) if cells else ""
        raise Refused(reason or "A wall as strong stands there.")
    price = rules.wall_price(kind)
    # Try at least one, so that a player who cannot afford any is told the price.
    count = max(campaign.gold // price, 1)
    built = buildable[:count]
    return pay_for(campaign, price * len(built), editing.paint(campaign.map, built, letter), built)


def _cannon_footprint(campaign: Campaign, corner: Cell) -> list[Cell]:
    x, y = corner
    offsets = range(campaign.map.building_types[rules.CANNON].size)
    return [(x + dx, y + dy) for dy in offsets for dx in offsets]


def why_cannot_build_cannon(campaign: Campaign, corner: Cell) -> str:
    """The reason that a cannon cannot have this top-left cell, or "" if it can. The price is not checked."""
    if len(campaign.map.buildings) >= MAX_BUILDINGS:
        return f"A map holds at most {MAX_BUILDINGS} buildings."
    for cell in _cannon_footprint(campaign, corner):
        if reason := why_cannot_build(campaign, cell):
            return reason
    return ""


def build_cannon(campaign: Campaign, corner: Cell) -> Campaign:
    """Build a cannon with this top-left cell."""
    if reason := why_cannot_build_cannon(campaign, corner):
        raise Refused(reason)
    new_map = editing.place_building(campaign.map, rules.CANNON, *corner)
    return pay_for(campaign, rules.CANNON_PRICE, new_map, _cannon_footprint(campaign, corner))


def sell(campaign: Campaign, cells: Iterable[Cell]) -> Campaign:
    """Remove the walls, cannons and ruins on these cells. The refund is less for what is damaged."""
    scenario = campaign.map
    cells = [cell for cell in dict.fromkeys(cells) if is_on_map(scenario, cell)]
    values: list[float] = []
    sold: list[Cell] = []

    kinds = scenario.kinds()
    damaged_wall_hp = {(wall.x, wall.y): wall.hp for wall in scenario.wall_hp}
    for x, y in cells:
        kind = kinds[scenario.rows[y][x]]
        if kind.access == BREAKABLE:
            health = min(damaged_wall_hp.get((x, y), kind.hp) / kind.hp, 1)
            values.append(rules.wall_price(kind) * health)
            sold.append((x, y))

    selected = {editing.building_at(scenario, *cell) for cell in cells} - {BASE}
    full_hp = scenario.building_types[rules.CANNON].hp
    for index, building in enumerate(scenario.buildings):
        if index in selected and building.type == rules.CANNON:
            health = min((building.hp or full_hp) / full_hp, 1)
            values.append(rules.CANNON_PRICE * health)
            sold.append((building.x, building.y))

    refund = int(sum(values) * rules.REFUND_SHARE)
    after = pay_for(campaign, -refund, editing.erase(scenario, sold), cells)
    if after == campaign:
        raise Refused("Only walls and cannons can be sold.")
    return after


def place_commander(campaign: Campaign, cell: Cell) -> Campaign:
    """Choose where the Commander begins the next wave. It costs nothing."""
    if not can_stand(campaign.map, cell):
        raise Refused("The Commander cannot stand there.")
    if _is_near_camp(campaign.map, cell):
        raise Refused("That is too near an enemy camp.")
    return replace(campaign, commander_cell=cell)
