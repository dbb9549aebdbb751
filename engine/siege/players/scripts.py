"""The named strategies. Each is laid out round the base of whatever map it is given."""

import dataclasses
import math
from collections.abc import Callable, Sequence

from engine.scenario import Scenario
from engine.scenario.generators.landscape import PLANKS
from engine.siege import rules
from engine.siege.map_queries import Cell, base_centre, find_bridges, is_on_map
from engine.siege.players.strategy import GATE, TAR, WALLS, Purchase, Strategy

_WOOD, _STONE, _IRON = WALLS
_CANNON = "cannon"
_MORTAR = "mortar"
_FOR_WALLS_AND_GUNS = ("masonry", "heavy shells", "long barrels", "grapeshot", "casemates", "deep shafts")
_FOR_CANNONS = ("grapeshot", "long barrels", "casemates", "deep shafts")

_RING_CELLS = 7
"""How far a ring of walls is from the centre of the base. That keeps enemy archers from the guns next to the base."""
_INNER_GUNS = ((-2.5, -2.5), (-2.5, 2.5), (-2.5, -0.5), (0.5, 2.5), (0.5, -2.5), (2.5, -2.5), (2.5, 2.5), (2.5, -0.5))
_OUTER_GUNS = ((4.5, -2.5), (4.5, 2.5), (-2.5, -4.5), (-2.5, 4.5), (0.5, -4.5), (0.5, 4.5), (-4.5, -2.5), (-4.5, 2.5))
_FAR_GUNS = ((2.5, -4.5), (2.5, 4.5), (4.5, -0.5), (-4.5, -0.5), (-4.5, -4.5), (-4.5, 4.5), (4.5, -4.5), (4.5, 4.5))
"""The centres of guns, as offsets for `_Site.gun`."""


class _Site:
    """Turns offsets from the centre of the base into cells. An offset with a negative x points towards the camps."""

    def __init__(self, scenario: Scenario) -> None:
        self._x, self._y = (math.floor(part) for part in base_centre(scenario))
        mean_camp_x = sum(camp.x for camp in scenario.spawns) / len(scenario.spawns)
        self._sign = 1 if mean_camp_x <= self._x else -1

    def cell(self, dx: int, dy: int) -> Cell:
        return self._x + self._sign * dx, self._y + dy

    def box(self, what: str, corner: Cell, opposite: Cell) -> Purchase:
        return Purchase(what, self.cell(*corner), self.cell(*opposite))

    def ring(self, material: str, cells: int) -> Purchase:
        return self.box(material, (-cells, -cells), (cells, cells))

    def gun(self, name: str, dx: float, dy: float) -> Purchase:
        """A gun two cells wide, by its centre."""
        return Purchase(name, (math.floor(self._x + self._sign * dx), math.floor(self._y + dy)))

    def guns(self, names: Sequence[str]) -> list[Purchase]:
        """Guns close round the base, the nearest first. The names are used in turn."""
        places = (*_INNER_GUNS, *_OUTER_GUNS, *_FAR_GUNS)
        return [self.gun(names[index % len(names)], *place) for index, place in enumerate(places)]


def _idle(_scenario: Scenario) -> Strategy:
    return Strategy()


def _walls(scenario: Scenario) -> Strategy:
    """Ring after ring of walls, and no gun."""
    site = _Site(scenario)
    rings = [site.ring(material, cells) for cells in (4, 5, 6, 7) for material in (_STONE, _IRON)]
    return Strategy(tuple(rings), site.cell(-2, 1), upgrades=("masonry",))


def _cannons(scenario: Scenario) -> Strategy:
    """Cannons round the base, and no wall."""
    return Strategy(tuple(_Site(scenario).guns([_CANNON])), upgrades=_FOR_CANNONS)


def _turtle(scenario: Scenario) -> Strategy:
    """The same, with the Commander parked behind the base and the archers on guard."""
    return dataclasses.replace(_cannons(scenario), post=_Site(scenario).cell(2, 1), tactics="guard")


def _builder(scenario: Scenario) -> Strategy:
    """A ring of walls with cannons and mortars inside. The squad is left where it stands."""
    site = _Site(scenario)
    guns = site.guns([_CANNON, _MORTAR, _MORTAR, _CANNON])
    purchases = [
        *guns[:2],
        site.ring(_WOOD, _RING_CELLS),
        *guns[2:4],
        site.ring(_STONE, _RING_CELLS),
        Purchase(GATE, site.cell(0, _RING_CELLS)),
        *guns[4:],
    ]
    return Strategy(tuple(purchases), site.cell(-2, 1), upgrades=_FOR_WALLS_AND_GUNS)


def _sensible(scenario: Scenario) -> Strategy:
    """The same build, with the squad commanded."""
    return dataclasses.replace(_builder(scenario), tactics="command")


def _funnel(scenario: Scenario) -> Strategy:
    """A ring with one opening, which leads through tar past the guns. It is always quicker to walk than to break in."""
    site = _Site(scenario)
    edge = _RING_CELLS

    def walls(material: str) -> list[Purchase]:
        sides = [((-edge, -edge), (edge, -edge)), ((-edge, edge), (edge, edge)), ((edge, -edge), (edge, edge))]
        sides += [((-edge, -edge), (-edge, -1)), ((-edge, 1), (-edge, edge))]
        sides += [((-edge - 4, -1), (-edge, -1)), ((-edge - 4, 1), (-edge, 1))]
        return [site.box(material, *side) for side in sides]

    guns = site.guns([_CANNON, _MORTAR, _MORTAR, _CANNON])
    purchases = [
        *guns[:2],
        *walls(_WOOD),
        site.box(TAR, (-edge - 1, 0), (-edge + 1, 0)),
        guns[2],
        *walls(_STONE),
        *guns[3:],
    ]
    return Strategy(tuple(purchases), site.cell(-2, 1), "command", _FOR_WALLS_AND_GUNS)


def _bridgehead(scenario: Scenario, top: Cell, bottom: Cell) -> list[list[Purchase]]:
    """The stages of a pen round the end of a bridge, with guns behind it. `top` and `bottom` span the bridge."""
    x, top_y = top
    step = 1 if x < base_centre(scenario)[0] else -1
    while is_on_map(scenario, (x + step, top_y)) and scenario.rows[top_y][x + step] == PLANKS:
        x += step
    middle_y = (top_y + bottom[1]) // 2

    def pen(material: str) -> list[Purchase]:
        margin = rules.BRIDGE_CLEARANCE_CELLS + 1
        return [Purchase(material, (x - step * margin, top_y - margin), (x + step * margin, bottom[1] + margin))]

    def gun(name: str, depth: int, dy: int) -> list[Purchase]:
        return [Purchase(name, (x + step * depth - (step < 0), middle_y + dy))]

    towards_base = 1 if middle_y < base_centre(scenario)[1] else -1
    return [
        gun(_CANNON, 7, 0),
        pen(_STONE),
        gun(_MORTAR, 7, 2 * towards_base),
        pen(_IRON),
        gun(_MORTAR, 9, 2 * towards_base),
        gun(_CANNON, 7, -2 * towards_base),
        gun(_MORTAR, 9, 0),
    ]


def _bridgeheads(scenario: Scenario) -> Strategy:
    """A small fort at the end of each bridge, and nothing round the base. It needs a river."""
    stages = zip(*(_bridgehead(scenario, *bridge) for bridge in find_bridges(scenario)), strict=True)
    purchases = [purchase for stage in stages for of_one_bridge in stage for purchase in of_one_bridge]
    return Strategy(tuple(purchases), None, "command", _FOR_WALLS_AND_GUNS)


SCRIPTS: dict[str, Callable[[Scenario], Strategy]] = {
    "idle": _idle,
    "walls": _walls,
    "cannons": _cannons,
    "turtle": _turtle,
    "builder": _builder,
    "sensible": _sensible,
    "funnel": _funnel,
    "bridgeheads": _bridgeheads,
}
