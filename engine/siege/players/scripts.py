"""The named strategies. Each is laid out round the base of whatever map it is given."""

import dataclasses
import math
from collections.abc import Callable, Sequence

from engine.scenario import Scenario
from engine.scenario.generators.landscape import PLANKS
from engine.siege import rules
from engine.siege.map_queries import Cell, base_centre
from engine.siege.players.strategy import GATE, TAR, WALLS, Purchase, Strategy

_WOOD, _STONE, _IRON = WALLS
_CANNON = "cannon"
_MORTAR = "mortar"
_FOR_WALLS_AND_GUNS = ("masonry", "heavy shells", "long barrels", "grapeshot", "casemates", "deep shafts")
_FOR_CANNONS = ("grapeshot", "long barrels", "casemates", "deep shafts")

_RING_CELLS = 7
"""How far a ring of walls is from the centre of the base. That keeps enemy archers from the guns next to the base."""
_POST = (-5, 0)
"""Where the Commander begins in a ring: just behind its front wall."""
_RAMPART_CELLS = 16
"""On a map with no bridge, the rampart is built as if one were this far from the base."""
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
    return Strategy(tuple(rings), site.cell(-2, 0), upgrades=("masonry",))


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
    return Strategy(tuple(purchases), site.cell(*_POST), upgrades=_FOR_WALLS_AND_GUNS)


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
    return Strategy(tuple(purchases), site.cell(*_POST), "command", _FOR_WALLS_AND_GUNS)


def _rampart(scenario: Scenario) -> Strategy:
    """One wall across the whole map, as near to the river as it may be, with guns spread out behind it."""
    site = _Site(scenario)
    base_x, base_y = site.cell(0, 0)
    plank_xs = [x for row in scenario.rows for x, letter in enumerate(row) if letter == PLANKS]
    river_cells = min((abs(x - base_x) for x in plank_xs), default=_RAMPART_CELLS)
    front = rules.BRIDGE_CLEARANCE_CELLS + 1 - river_cells

    def wall(material: str) -> Purchase:
        return site.box(material, (front, -base_y), (front, scenario.height - 1 - base_y))

    def row_of(name: str, depth: float, *shares: float) -> list[Purchase]:
        return [site.gun(name, front + depth, share * scenario.height - base_y) for share in shares]

    purchases = [
        wall(_STONE),
        *row_of(_CANNON, 4.5, 0.5, 0.22, 0.78),
        *row_of(_MORTAR, 4.5, 0.36, 0.64),
        wall(_IRON),
        *row_of(_MORTAR, 6.5, 0.22, 0.78, 0.5),
        *row_of(_CANNON, 4.5, 0.29, 0.71, 0.43, 0.57),
        *row_of(_MORTAR, 6.5, 0.29, 0.71, 0.36, 0.64, 0.43, 0.57),
    ]
    return Strategy(tuple(purchases), None, "command", _FOR_WALLS_AND_GUNS)


SCRIPTS: dict[str, Callable[[Scenario], Strategy]] = {
    "idle": _idle,
    "walls": _walls,
    "cannons": _cannons,
    "turtle": _turtle,
    "builder": _builder,
    "sensible": _sensible,
    "funnel": _funnel,
    "rampart": _rampart,
}
