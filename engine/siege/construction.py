"""Spending the budget. Each function gives a new campaign, or raises `Refused` with words for the player."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from engine.grid.kinds import BREAKABLE, DEFAULT, PASSABLE
from engine.scenario import Scenario, editing
from engine.siege import rules
from engine.siege.campaign import Campaign, Ruin
from engine.siege.maps import MOST_BUILDINGS, Cell


class Refused(ValueError):
    """The player may not do this."""


def _on_map(fort: Scenario, cell: Cell) -> bool:
    return 0 <= cell[0] < fort.width and 0 <= cell[1] < fort.height


def _near_camp(fort: Scenario, cell: Cell) -> bool:
    return any(math.dist(cell, (camp.x, camp.y)) < rules.KEEP_CLEAR_CELLS for camp in fort.spawns)


def why_cannot_build(game: Campaign, cell: Cell, over_walls: bool = False) -> str:
    """Why nothing can be built on a cell; empty if something can."""
    fort = game.fort
    x, y = cell
    if not _on_map(fort, cell):
        return "That is off the map."
    if editing.building_at(fort, x, y) is not None:
        return "A building stands there."
    kind = fort.kinds()[fort.rows[y][x]]
    if kind.letter != DEFAULT.letter and not (over_walls and kind.access == BREAKABLE):
        return "A wall stands there." if kind.access == BREAKABLE else f"You cannot build on {kind.name}."
    if _near_camp(fort, cell):
        return "That is too near an enemy camp."
    return "The Commander stands there." if cell == game.post else ""


def _pay(game: Campaign, price: int, fort: Scenario, cells: Iterable[Cell] = ()) -> Campaign:
    if price > game.gold:
        raise Refused(f"That costs {price} gold, and you have {game.gold}.")
    cleared = set(cells)
    ruins = tuple(ruin for ruin in game.ruins if (ruin.x, ruin.y) not in cleared)
    return replace(game, gold=game.gold - price, fort=fort, ruins=ruins)


def wall_sites(game: Campaign, cells: Iterable[Cell], letter: str) -> list[Cell]:
    """Those of these cells that would take such a wall: open ground, and weaker walls."""
    fort = game.fort
    kinds = game.fort.kinds()
    free = (cell for cell in dict.fromkeys(cells) if not why_cannot_build(game, cell, over_walls=True))
    return [(x, y) for x, y in free if kinds[fort.rows[y][x]].hp < kinds[letter].hp]


def build_walls(game: Campaign, cells: Iterable[Cell], letter: str) -> Campaign:
    """Build on the cells that will take it, in order and as far as the gold goes."""
    cells = list(cells)
    kind = next((kind for kind in rules.walls_on_sale() if kind.letter == letter), None)
    if kind is None:
        raise Refused("No such wall is on sale.")
    sites = wall_sites(game, cells, letter)
    price = rules.wall_price(kind)
    if not sites:
        raise Refused((cells and why_cannot_build(game, cells[0], over_walls=True)) or "A wall as strong stands there.")
    sites = sites[: max(game.gold // price, 1)]
    return _pay(game, price * len(sites), editing.paint(game.fort, sites, letter), sites)


def cannon_cells(game: Campaign, corner: Cell) -> list[Cell]:
    span = range(game.fort.building_types[rules.CANNON].size)
    return [(corner[0] + dx, corner[1] + dy) for dy in span for dx in span]


def why_cannot_build_cannon(game: Campaign, corner: Cell) -> str:
    if len(game.fort.buildings) >= MOST_BUILDINGS:
        return f"A map holds at most {MOST_BUILDINGS} buildings."
    return next(filter(None, (why_cannot_build(game, cell) for cell in cannon_cells(game, corner))), "")


def build_cannon(game: Campaign, corner: Cell) -> Campaign:
    if why := why_cannot_build_cannon(game, corner):
        raise Refused(why)
    fort = editing.place_building(game.fort, rules.CANNON, *corner)
    return _pay(game, rules.CANNON_PRICE, fort, cannon_cells(game, corner))


def sell(game: Campaign, cells: Iterable[Cell]) -> Campaign:
    """Take down walls and cannons for half of what they are still worth, and clear ruins."""
    fort = game.fort
    kinds = game.fort.kinds()
    cells = [cell for cell in dict.fromkeys(cells) if _on_map(fort, cell)]
    walls = [(x, y) for x, y in cells if kinds[fort.rows[y][x]].access == BREAKABLE]
    left = {(wall.x, wall.y): wall.hp for wall in fort.wall_hp}
    of_kind = {(x, y): kinds[fort.rows[y][x]] for x, y in walls}
    worth = sum(rules.wall_price(kind) * min(left.get(at, kind.hp) / kind.hp, 1) for at, kind in of_kind.items())
    under = {editing.building_at(fort, *cell) for cell in cells}
    cannons = [b for index, b in enumerate(fort.buildings) if index and index in under and b.type == rules.CANNON]
    full = fort.building_types[rules.CANNON].hp
    worth += sum(rules.CANNON_PRICE * min((cannon.hp or full) / full, 1) for cannon in cannons)
    gone = [*walls, *((cannon.x, cannon.y) for cannon in cannons)]
    sold = _pay(game, -int(worth / 2), editing.erase(fort, gone), cells)
    if sold == game:
        raise Refused("Only walls and cannons can be sold.")
    return sold


def _jobs(game: Campaign) -> list[tuple[float, object]]:
    """Each repair with its price, the most urgent first: buildings, holes, the squad, and then damaged walls."""
    fort = game.fort
    kinds = game.fort.kinds()
    jobs: list[tuple[float, object]] = []
    for building in fort.buildings:
        if building.hp is not None and (lost := fort.building_types[building.type].hp - building.hp) > 0:
            jobs.append((lost / rules.BUILDING_HP_A_COIN, building))
    jobs += [(rules.wall_price(kinds[ruin.letter]), ruin) for ruin in game.ruins if (ruin.x, ruin.y) != game.post]
    jobs += [(rules.ALLY_PRICE, None)] * (rules.ALLIES - game.allies)
    for wall in fort.wall_hp:
        if wall.hp < (kind := kinds[fort.rows[wall.y][wall.x]]).hp:
            jobs.append((rules.wall_price(kind) * (1 - wall.hp / kind.hp) / 2, wall))
    return jobs


def repair_price(game: Campaign) -> int:
    """What it costs to put everything right."""
    return math.ceil(sum(price for price, _ in _jobs(game)))


def repair(game: Campaign) -> Campaign:
    """Do every repair that the gold allows."""
    jobs = _jobs(game)
    spent = 0.0
    done = []
    for price, job in jobs:
        if spent + price <= game.gold:
            spent += price
            done.append(job)
    if not done:
        raise Refused("You cannot afford any of the repairs." if jobs else "Nothing needs repair.")
    fort = game.fort
    mended = set(done)
    raised = [job for job in done if isinstance(job, Ruin)]
    fort = replace(
        fort,
        buildings=tuple(replace(building, hp=None) if building in mended else building for building in fort.buildings),
        wall_hp=tuple(wall for wall in fort.wall_hp if wall not in mended),
    )
    for letter in dict.fromkeys(ruin.letter for ruin in raised):
        fort = editing.paint(fort, [(ruin.x, ruin.y) for ruin in raised if ruin.letter == letter], letter)
    paid = _pay(game, math.ceil(spent), fort, [(ruin.x, ruin.y) for ruin in raised])
    return replace(paid, allies=game.allies + done.count(None))


def can_stand(fort: Scenario, cell: Cell) -> bool:
    if not _on_map(fort, cell) or editing.building_at(fort, *cell) is not None:
        return False
    return fort.kinds()[fort.rows[cell[1]][cell[0]]].access == PASSABLE


def post_commander(game: Campaign, cell: Cell) -> Campaign:
    """Choose where the Commander begins the wave. It is free."""
    if not can_stand(game.fort, cell):
        raise Refused("The Commander cannot stand there.")
    if _near_camp(game.fort, cell):
        raise Refused("That is too near an enemy camp.")
    return replace(game, post=cell)
