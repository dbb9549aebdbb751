"""The game's units in the unit table: their ids, their types, and room for more."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.grid.graph import cell_at
from engine.kernels import NONE, Floats, FloatTable, Ints, Longs, kernel
from engine.raid.arguments import checked_ids
from engine.scenario import limits
from engine.sim.combat.reach import MELEE, is_ranged, squared_reach
from engine.sim.systems.damage import kill
from engine.sim.unit_table import DEAD, UnitTable, add_unit, is_alive, repack, set_weapon
from engine.sim.world import World

FIRST_CAPACITY = 128
_MOST_IDS = 2**31 - 1
_DEAD_ROWS_KEPT = 16
"""Dropping the rows of the dead makes the planner start again, so it waits until they are many."""
_EXACT_TYPES = 16
_TYPE_STEP = 1.1
"""Units of one type share searches. Past `_EXACT_TYPES` types, speed and damage are rounded to powers of this."""
_LEAST_HP = 1e-3
"""A unit at 0 hit points is planned for as nearly dead, until the game removes it."""


def _rounded(value: float) -> float:
    return _TYPE_STEP ** round(math.log(value, _TYPE_STEP)) if value > 0 else 0.0


class GameUnits:
    def __init__(self, world: World) -> None:
        self._world = world
        self._types: dict[tuple[float, ...], int] = {}

    def rows_of(self, units: ArrayLike) -> Ints:
        """The rows of some ids, which must all be of units in the raid."""
        ids = checked_ids(units)
        rows = np.empty(len(ids), np.int32)
        wrong = _find_rows(self._world.troops, ids, rows)
        if wrong == NONE:
            return rows
        if 0 <= ids[wrong] < self._world.troops.next_id:
            raise ValueError(f"unit {ids[wrong]} has been removed")
        raise ValueError(f"{ids[wrong]} is not a unit: give ids that add_units returned")

    def distinct_rows_of(self, units: ArrayLike) -> Ints:
        """The same, for a call in which a unit that is listed twice is a mistake."""
        rows = self.rows_of(units)
        in_order = np.sort(rows)
        repeated = in_order[1:][in_order[1:] == in_order[:-1]]
        if len(repeated):
            raise ValueError(f"unit {self._world.troops.id[repeated[0]]} is listed twice")
        return rows

    def living_rows(self) -> Ints:
        troops = self._world.troops
        return np.flatnonzero(troops.state[: troops.count] > DEAD).astype(np.int32)

    def make_room(self, count: int) -> bool:
        """See that this many units can be added. Returns whether rows were renumbered for that."""
        troops = self._world.troops
        if troops.alive + count > limits.UNITS:
            raise ValueError(f"a raid holds at most {limits.UNITS:,} units at once")
        if troops.next_id + count > _MOST_IDS:
            raise ValueError(f"a raid can give out at most {_MOST_IDS:,} ids")
        drops_the_dead = troops.count - troops.alive > max(_DEAD_ROWS_KEPT, troops.alive)
        if not drops_the_dead and troops.count + count <= len(troops.x):
            return False
        rows = self.living_rows() if drops_the_dead else np.arange(troops.count, dtype=np.int32)
        repack(troops, rows, max(FIRST_CAPACITY, 2 * (len(rows) + count)))
        if not self._world.stacking:
            holders = np.flatnonzero(troops.post[: troops.count] != NONE)
            self._world.holder[troops.post[holders]] = holders
        return drops_the_dead

    def add(self, positions: FloatTable, stats: FloatTable, hp: Floats) -> Ints:
        """Add units, for which there must be room, and return their ids. `stats` has speed, dps, wall dps and range."""
        troops = self._world.troops
        first = troops.count
        types = np.empty(len(positions), np.int32)
        for index, own in enumerate(map(tuple, stats.tolist())):
            if own not in self._types and len(self._types) >= _EXACT_TYPES:
                *rates, range_cells = own
                own = (
                    *map(_rounded, rates),
                    math.sqrt(squared_reach(range_cells)) if is_ranged(range_cells) else MELEE,
                )
                stats[index] = own
            types[index] = self._types.setdefault(own, len(self._types))
        _add_units(self._world, positions, types, stats, np.maximum(hp, _LEAST_HP))
        return troops.id[first : troops.count].copy()

    def move(self, rows: Ints, positions: FloatTable) -> None:
        troops = self._world.troops
        troops.x[rows] = positions[:, 0]
        troops.y[rows] = positions[:, 1]

    def set_hp(self, rows: Ints, hp: Floats) -> None:
        self._world.troops.hp[rows] = np.maximum(hp, _LEAST_HP)

    def remove(self, rows: Ints) -> None:
        _remove_units(self._world, rows)


@kernel
def _find_rows(troops: UnitTable, ids: Longs, rows: Ints) -> int:
    """Find each id by binary search. Returns the place of the first that is not a living unit's, or NONE."""
    row = 0
    for index in range(len(ids)):
        if row >= troops.count or troops.id[row] != ids[index]:  # Games mostly list their units in order.
            row = 0
            end = troops.count
            while row < end:
                middle = (row + end) // 2
                if troops.id[middle] < ids[index]:
                    row = middle + 1
                else:
                    end = middle
        if row >= troops.count or troops.id[row] != ids[index] or not is_alive(troops, row):
            return index
        rows[index] = row
        row += 1
    return NONE


@kernel
def _add_units(world: World, positions: FloatTable, types: Ints, stats: FloatTable, hp: Floats) -> None:
    troops = world.troops
    for index in range(len(types)):
        x, y = positions[index, 0], positions[index, 1]
        cell = cell_at(world.site.graph, int(x), int(y))
        unit = add_unit(troops, cell, x, y, types[index], (stats[index, 0], stats[index, 1], hp[index]))
        set_weapon(troops, unit, stats[index, 3], stats[index, 2])
        troops.last_x[unit], troops.last_y[unit] = x, y


@kernel
def _remove_units(world: World, rows: Ints) -> None:
    for unit in rows:
        kill(world, unit)
