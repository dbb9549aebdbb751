"""Building and selling between waves. Each action returns a new campaign, or raises `Refused`."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from engine.grid.kinds import BREAKABLE, DEFAULT, CellKind
from engine.scenario import Scenario, editing
from engine.scenario.generators.landscape import PLANKS, PUDDLES
from engine.scenario.model import Building
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.map_import import MAX_BUILDINGS
from engine.siege.map_queries import Cell, can_stand, is_on_map, is_wall, kind_at
from engine.siege.state import BASE

_GATE_MATERIAL = 1
"""An index into `rules.walls_on_sale()`: stone."""


class Refused(ValueError):
    """The player may not do this. The message tells them why."""


def is_near_camp(scenario: Scenario, cell: Cell) -> bool:
    return any(math.dist(cell, (camp.x, camp.y)) < rules.CAMP_CLEARANCE_CELLS for camp in scenario.spawns)


def is_near_bridge(scenario: Scenario, cell: Cell) -> bool:
    x, y = cell
    cells = rules.BRIDGE_CLEARANCE_CELLS
    rows = scenario.rows[max(y - cells, 0) : y + cells + 1]
    return any(PLANKS in row[max(x - cells, 0) : x + cells + 1] for row in rows)


def _is_tar(campaign: Campaign, cell: Cell) -> bool:
    """Between waves, and in a save, tar is mud on a cell where the original map has none."""
    x, y = cell
    return campaign.map.rows[y][x] == PUDDLES and campaign.original_map.rows[y][x] != PUDDLES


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
        return f"You cannot build on {'tar' if _is_tar(campaign, cell) else kind.name}."
    if is_near_camp(campaign.map, cell):
        return "That is too near an enemy camp."
    if is_near_bridge(campaign.map, cell):
        return "That is too near a bridge."
    if cell == campaign.commander_cell:
        return "The Commander stands there."
    return ""


def pay_for(campaign: Campaign, price: int, new_map: Scenario, changed_cells: Iterable[Cell]) -> Campaign:
    """Pay for a change to the map, and forget what had fallen on the changed cells. A negative price is a refund."""
    if price > campaign.gold:
        raise Refused(f"That costs {price} gold, and you have {campaign.gold}.")
    cleared = set(changed_cells)
    ruins = tuple(ruin for ruin in campaign.ruins if (ruin.x, ruin.y) not in cleared)
    wrecks = tuple(wreck for wreck in campaign.wrecks if cleared.isdisjoint(editing.footprint(new_map, wreck)))
    gates = tuple(gate for gate in campaign.gates if gate not in cleared or is_wall(new_map, gate))
    return replace(campaign, gold=campaign.gold - price, map=new_map, ruins=ruins, wrecks=wrecks, gates=gates)


def _paint_while_gold_lasts(campaign: Campaign, cells: list[Cell], letter: str, price: int) -> Campaign:
    # Try at least one, so that a player who cannot afford any is told the price.
    painted = cells[: max(campaign.gold // price, 1)]
    return pay_for(campaign, price * len(painted), editing.paint(campaign.map, painted, letter), painted)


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
    return _paint_while_gold_lasts(campaign, buildable, letter, rules.wall_price(kind))


def why_cannot_build_gate(campaign: Campaign, cell: Cell) -> str:
    """The reason that a cell cannot become a gate, or "" if it can. The price is not checked."""
    if cell in campaign.gates and is_wall(campaign.map, cell):
        return "A gate stands there."
    return why_cannot_build(campaign, cell, over_walls=True)


def build_gate(campaign: Campaign, cell: Cell) -> Campaign:
    """Make a wall a gate, which is as strong as the wall was. On open ground, a wall is built and paid for too."""
    if reason := why_cannot_build_gate(campaign, cell):
        raise Refused(reason)
    new_map = campaign.map if is_wall(campaign.map, cell) else editing.paint(campaign.map, [cell], gate_wall().letter)
    paid = pay_for(campaign, gate_price(campaign, cell), new_map, [cell])
    return replace(paid, gates=tuple(dict.fromkeys((*paid.gates, cell))))


def gate_wall() -> CellKind:
    """The wall that comes with a gate on open ground."""
    return rules.walls_on_sale()[_GATE_MATERIAL]


def gate_price(campaign: Campaign, cell: Cell) -> int:
    return campaign.rulebook.gate_price + (0 if is_wall(campaign.map, cell) else rules.wall_price(gate_wall()))


def tar_cells(campaign: Campaign) -> list[Cell]:
    """The cells on which the player has poured tar."""
    muddy_rows = [y for y, row in enumerate(campaign.map.rows) if PUDDLES in row]
    return [(x, y) for y in muddy_rows for x in range(campaign.map.width) if _is_tar(campaign, (x, y))]


def buildable_tar_cells(campaign: Campaign, cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(cells) if not why_cannot_build(campaign, cell)]


def pour_tar(campaign: Campaign, cells: Iterable[Cell]) -> Campaign:
    """Pour tar on each of the cells that allows it, in order, until the gold runs out."""
    cells = list(cells)
    buildable = buildable_tar_cells(campaign, cells)
    if not buildable:
        raise Refused(why_cannot_build(campaign, cells[0]) if cells else "Choose some open ground.")
    return _paint_while_gold_lasts(campaign, buildable, PUDDLES, campaign.rulebook.tar_price)


def why_cannot_place(campaign: Campaign, building: Building) -> str:
    """The reason that a building cannot stand where it says, or "" if it can. The price is not checked."""
    if len(campaign.map.buildings) >= MAX_BUILDINGS:
        return f"A map holds at most {MAX_BUILDINGS} buildings."
    for cell in editing.footprint(campaign.map, building):
        if reason := why_cannot_build(campaign, cell):
            return reason
    return ""


def build_gun(campaign: Campaign, type_name: str, corner: Cell) -> Campaign:
    """Build one of the rulebook's buildings, with this top-left cell."""
    prices = campaign.rulebook.on_sale()
    if type_name not in prices:
        raise Refused("No such building is on sale.")
    building = Building(type_name, *corner)
    if reason := why_cannot_place(campaign, building):
        raise Refused(reason)
    new_map = editing.place_building(campaign.map, type_name, *corner)
    return pay_for(campaign, prices[type_name], new_map, editing.footprint(campaign.map, building))


def sell(campaign: Campaign, cells: Iterable[Cell]) -> Campaign:
    """Remove the walls, gates, tar, guns and ruins on these cells. The refund is less for what is damaged."""
    scenario = campaign.map
    book = campaign.rulebook
    cells = [cell for cell in dict.fromkeys(cells) if is_on_map(scenario, cell)]
    value_by_cell = dict.fromkeys(set(tar_cells(campaign)).intersection(cells), float(book.tar_price))

    kinds = scenario.kinds()
    damaged_wall_hp = {(wall.x, wall.y): wall.hp for wall in scenario.wall_hp}
    for x, y in cells:
        kind = kinds[scenario.rows[y][x]]
        if kind.access == BREAKABLE:
            health = min(damaged_wall_hp.get((x, y), kind.hp) / kind.hp, 1)
            price = rules.wall_price(kind) + (book.gate_price if (x, y) in campaign.gates else 0)
            value_by_cell[x, y] = price * health

    selected = {editing.building_at(scenario, *cell) for cell in cells} - {BASE}
    prices = book.on_sale()
    for index, building in enumerate(scenario.buildings):
        if index in selected and building.type in prices:
            full_hp = scenario.building_types[building.type].hp
            health = min((building.hp or full_hp) / full_hp, 1)
            value_by_cell[building.x, building.y] = prices[building.type] * health

    refund = int(math.fsum(value_by_cell.values()) * rules.REFUND_SHARE)
    after = pay_for(campaign, -refund, editing.erase(scenario, list(value_by_cell)), cells)
    if after == campaign:
        raise Refused("Only walls, gates, tar and guns can be sold.")
    return after


def why_cannot_post_commander(campaign: Campaign, cell: Cell) -> str:
    """The reason that the Commander cannot begin a wave on a cell, or "" if he can."""
    if not can_stand(campaign.map, cell):
        return "The Commander cannot stand there."
    if is_near_camp(campaign.map, cell):
        return "That is too near an enemy camp."
    return ""


def place_commander(campaign: Campaign, cell: Cell) -> Campaign:
    """Choose where the Commander begins the next wave. It costs nothing."""
    if reason := why_cannot_post_commander(campaign, cell):
        raise Refused(reason)
    return replace(campaign, commander_cell=cell)
