"""`Raid`: the front door to the planners for another game."""

import math
import pickle
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE, Ints
from engine.nav.arguments import checked_count
from engine.nav.navgrid import NavGrid, map_state_of
from engine.planners.army import Army
from engine.planners.plain import PlainPlanner
from engine.planners.protocol import Planner
from engine.planners.registry import DEFAULT_PLANNER, checked_planner, new_planner
from engine.raid import reports
from engine.raid.arguments import checked_column, checked_dps, checked_flag, checked_number, checked_positions
from engine.raid.commands import CommandRouter, set_command
from engine.raid.game_map import GameMap, Gun, check_grid, site_of_grid
from engine.raid.game_units import FIRST_CAPACITY, GameUnits
from engine.raid.reports import Decision, Forecast, Task
from engine.raid.routes import Routes, read_routes
from engine.scenario import limits
from engine.scenario.model import Settings
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.events import EVENT, Log
from engine.sim.movement.hosted import follow_orders
from engine.sim.order_arrays import Orders, read_orders
from engine.sim.routes import compact
from engine.sim.schedule import Schedule
from engine.sim.snapshot import compressed, decompressed
from engine.sim.unit_table import BY_PLANNER, MANUAL_ATTACK, MANUAL_MOVE, MANUAL_WAIT
from engine.sim.world import world_on

_SMALLEST_SLICE_TICKS = 0.4
"""Shorter frames are added up, since every round of planning has a fixed cost. A frame of 1/60 s is half a tick."""
_LONGEST_THOUGHT_SECONDS = 2.0
_ROUNDING_TICKS = 1e-6
_LOG_EVENTS = 1024
_QUICKEST_COMPRESSION = 1


class Raid:
    """Attackers that a planner commands, in a game that owns their movement and damage.

    Each frame the game calls `update_units`, `think` and `orders`. It need not do as it is told. Positions are in
    cells, and cell (0, 0) has its centre at (0.5, 0.5). The same calls always give the same orders. A wrong argument
    raises `ValueError` and changes nothing.

    Args:
        grid: The game's map, with the layout square-8, no step factors and at most 2,048 cells a side. The raid
            follows its edits, and never edits it.
        planner: A planner's name, or a subclass of `PlainPlanner`.
        stacking: Whether any number of units may hit from one cell. Without it, each gets a cell of its own.
        thinking: Multiplies the work that `army` does in a second of game time, from 0.1 to 100.

    >>> from engine.raid import Action
    >>> raid = Raid(NavGrid(np.ones((3, 9))))
    >>> keep = raid.add_target((8, 1), hp=100)
    >>> units = raid.add_units([(0.5, 1.5)], speed=2, dps=50)
    >>> raid.think(1 / 60)
    >>> orders = raid.orders(units)
    >>> Action(orders.action[0]).name, orders.waypoint.tolist()
    ('MOVE', [[1.5, 1.5]])
    """

    def __init__(
        self,
        grid: NavGrid,
        planner: str | type[PlainPlanner] = DEFAULT_PLANNER,
        *,
        stacking: bool = True,
        thinking: float = 1.0,
    ) -> None:
        if not isinstance(grid, NavGrid):
            raise ValueError(f"grid must be a NavGrid, not {type(grid).__name__}")
        stacking = checked_flag("stacking", stacking)
        self._grid_state = map_state_of(grid)
        check_grid(self._grid_state)
        self._planner_choice = checked_planner(planner)
        self._settings = Settings(army_thinking=checked_number("thinking", thinking, *limits.ARMY_THINKING))
        log = Log(np.zeros(_LOG_EVENTS, EVENT))
        self._world = world_on(site_of_grid(self._grid_state), Schedule.zeros(0), log, FIRST_CAPACITY, stacking)
        self._world.is_hosted = True
        self._map = GameMap(self._grid_state, self._world)
        self._units = GameUnits(self._world)
        self._planner: Planner | None = None
        self._router: CommandRouter | None = None
        """Both are made when first needed, so that a plug-in's `prepare` sees the first targets and units."""
        self._has_outgrown_planner = False
        self._known_rows = 0
        """How many rows of the unit table the planner has seen."""
        self._clock_ticks = 0.0
        self._owed_ticks = 0.0

    def add_target(
        self,
        cell: Sequence[int],
        *,
        size: int = 1,
        hp: float,
        required: bool = True,
        range: float = 0.0,
        dps: float = 0.0,
        min_range: float = 0.0,
        splash: float = 0.0,
    ) -> int:
        """Add a building. While it stands its cells are solid to the raid, whatever the grid says.

        Args:
            cell: (x, y) of its top-left cell. It must lie wholly on the map, and overlap no other target.
            size: The side of its square, from 1 to 16 cells.
            hp: Its hit points, from 0.001 to 1e9.
            required: Whether it must fall. `army` takes one that need not only if that pays.
            range: For a defence, how far it shoots from its centre, in cells.
            dps: For a defence, the damage a second that it deals to the nearest unit in range. The game does the
                shooting; `army` plans round it.
            min_range: For a defence, how near to its centre it can shoot, from 0 to `range`.
            splash: For a defence, how far from its victim other units take the same damage, in cells.

        Returns:
            Its id, which is never used again.
        """
        corner = self._grid_state.cell(cell, "cell")
        size = checked_count("size", size, 1, limits.BUILDING_SIZE)
        hp = checked_number("hp", hp, limits.MIN_RATE, limits.HP)
        range_cells = checked_number("range", range, 0, limits.CELLS)
        gun = Gun(
            range=range_cells,
            dps=checked_number("dps", dps, 0, limits.DPS),
            min_range=checked_number("min_range", min_range, 0, range_cells),
            splash=checked_number("splash", splash, 0, limits.CELLS),
        )
        target = self._map.add_target(corner, size, hp, checked_flag("required", required), gun)
        self._has_outgrown_planner = True
        return target

    def set_target_hp(self, target: int, hp: float) -> None:
        """Report what is left of a target.

        Args:
            target: Its id.
            hp: Its hit points, at most 1e9. At 0 or less it has fallen for good, and its cells are what the grid says.
        """
        self._map.set_target_hp(self._grid_state, target, checked_number("hp", hp, -math.inf, limits.HP))

    def add_units(
        self,
        positions: ArrayLike,
        *,
        speed: ArrayLike,
        dps: ArrayLike,
        hp: ArrayLike = 100.0,
        range: ArrayLike = 0.0,
        wall_dps: ArrayLike | None = None,
    ) -> Ints:
        """Add attackers, up to 250,000 at once. Each statistic is one number, or one for each unit.

        Args:
            positions: Rows of (x, y) on the map.
            speed: In cells a second on ground of cost 1, from 0.001 to 1,000.
            dps: The damage a second to walls and targets, from 0.001 to 1e9, or 0 for a unit that does none.
            hp: Hit points, from 0 to 1e9. They matter only where targets shoot.
            range: How far a unit shoots, from the centre of its cell to that of one of the target's. From 0 to 32.
                Shots pass over everything.
            wall_dps: The damage a second to walls, if that differs from `dps`. With 0 a unit cannot break walls.

        Returns:
            Their ids, which are never used again.
        """
        points = checked_positions(self._world.site.graph, positions)
        count = len(points)
        speeds = checked_column("speed", speed, count, limits.MIN_RATE, limits.MAX_RATE)
        damages = checked_dps("dps", dps, count)
        wall_damages = checked_dps("wall_dps", dps if wall_dps is None else wall_dps, count)
        ranges = checked_column("range", range, count, 0, limits.UNIT_RANGE)
        hit_points = checked_column("hp", hp, count, 0, limits.HP)
        if count:
            self._make_room(count)
        return self._units.add(points, np.column_stack([speeds, damages, wall_damages, ranges]), hit_points)

    def update_units(
        self, units: ArrayLike, positions: ArrayLike | None = None, *, hp: ArrayLike | None = None
    ) -> None:
        """Report where units are, and how they fare. Those that are left out are taken to be as they were.

        Args:
            units: Their ids, each at most once.
            positions: A row of (x, y) on the map for each.
            hp: Their hit points, at most 1e9. A unit stays in the raid until it is removed, even at 0 or less.
        """
        rows = self._units.distinct_rows_of(units)
        points = None if positions is None else checked_positions(self._world.site.graph, positions)
        if points is not None and len(points) != len(rows):
            raise ValueError(f"there are {len(rows)} units, but {len(points)} positions")
        if hp is not None:
            self._units.set_hp(rows, checked_column("hp", hp, len(rows), -math.inf, limits.HP))
        if points is not None:
            self._units.move(rows, points)

    def remove_units(self, units: ArrayLike) -> None:
        """Take units out of the raid, because they have died or left.

        Args:
            units: Their ids, each at most once. They are not valid afterwards.
        """
        self._units.remove(self._units.distinct_rows_of(units))

    @property
    def units(self) -> Ints:
        """The ids of all units in the raid, in rising order."""
        return self._world.troops.id[self._units.living_rows()]

    def think(self, seconds: float) -> None:
        """Catch up with the game, and plan. The work is counted, not timed, and is in proportion to `seconds`.

        Args:
            seconds: The game time since the last call, from 0 to 1e6. More than 2 counts as 2. Times under 1/75 s are
                added up until they are worth a round of planning.

        Raises:
            PlannerError: A planner of your own failed, or gave an order that breaks a rule.
        """
        seconds = min(checked_number("seconds", seconds, 0, limits.SECONDS), _LONGEST_THOUGHT_SECONDS)
        world = self._world
        self._map.follow_grid(self._grid_state)
        follow_orders(world, False)
        self._owed_ticks += seconds * TICKS_PER_SECOND
        while self._owed_ticks >= _SMALLEST_SLICE_TICKS:
            share = min(self._owed_ticks, 1.0)
            self._owed_ticks -= share
            self._clock_ticks += share
            world.tick = math.ceil(self._clock_ticks - _ROUNDING_TICKS)
            world.planning_share = share
            self._current_planner().plan()
            self._known_rows = world.troops.count
            if world.troops.manual:
                self._router = self._router or CommandRouter(world, self._settings)
                self._router.plan()
            follow_orders(world, True)

    def orders(self, units: ArrayLike) -> Orders:
        """What units should do now, as the last `think` worked it out.

        Args:
            units: Their ids. The arrays have a row for each, in this order.
        """
        return read_orders(self._world, self._units.rows_of(units), self._map.target_ids)

    def routes(self, units: ArrayLike) -> Routes:
        """What is left of units' routes, for a game that draws them or steers its units along them.

        Args:
            units: Their ids.
        """
        return read_routes(self._world, self._units.rows_of(units))

    def command_move(self, units: ArrayLike, cell: Sequence[int]) -> None:
        """Take units from the planner, and send them to a cell. They break walls where that is quicker, and then stay.

        Args:
            units: Their ids.
            cell: (x, y) on the map. Units that cannot get there wait until they can.
        """
        set_command(self._world, self._units.rows_of(units), MANUAL_MOVE, self._grid_state.cell(cell, "cell"))

    def command_attack(self, units: ArrayLike, cell: Sequence[int]) -> None:
        """Take units from the planner, and send them against a wall or a target. When it has fallen they wait.

        Args:
            units: Their ids.
            cell: (x, y) of a wall, or of any cell of a target that stands.
        """
        rows = self._units.rows_of(units)
        index = self._grid_state.cell(cell, "cell")
        if self._map.target_at(index) is None and self._grid_state.graph.access[index] != BREAKABLE:
            raise ValueError(f"no wall or target stands at ({cell[0]}, {cell[1]})")
        set_command(self._world, rows, MANUAL_ATTACK, index)

    def command_wait(self, units: ArrayLike) -> None:
        """Take units from the planner, and give them nothing to do. The game may move them as it likes.

        Args:
            units: Their ids.
        """
        set_command(self._world, self._units.rows_of(units), MANUAL_WAIT, NONE)

    def hand_back(self, units: ArrayLike) -> None:
        """Give units back to the planner.

        Args:
            units: Their ids. Those that have no command of the game's are left as they are.
        """
        set_command(self._world, self._units.rows_of(units), BY_PLANNER, NONE)

    def plan(self) -> list[Task]:
        """Who will hit what. `army` lists its whole plan in order of falling, and the others each unit's target."""
        planner = self._planner_to_ask()
        if isinstance(planner, Army) and (agenda := planner.agenda()).tasks:
            return reports.tasks_of_agenda(self._world, self._map, agenda, self._known_rows)
        return reports.tasks_of_orders(self._world, self._map)

    def forecast(self) -> Forecast | None:
        """How the raid should end. None unless the planner is `army`, which alone forecasts that."""
        if self._planner_choice != "army":
            return None
        planner = self._planner_to_ask()
        return reports.forecast_of(self._world, planner.agenda() if isinstance(planner, Army) else None)

    def explain(self, unit: int) -> Decision:
        """Why a unit does what it does. Asking changes nothing, but it costs several searches of the whole map.

        Args:
            unit: Its id.
        """
        if np.ndim(unit) != 0:
            raise ValueError(f"unit must be one id, not {unit!r:.60}")
        row = int(self._units.rows_of(unit)[0])
        if self._world.troops.command[row] != BY_PLANNER:
            return reports.commanded_decision(self._world, row)
        planner = self._planner_to_ask()
        if planner is None or row >= self._known_rows:
            return reports.plain_decision(self._world, row, "The planner has not thought about it yet.")
        return reports.decision_of(self._world, self._map, planner.explain(row))

    def _make_room(self, count: int) -> None:
        capacity = len(self._world.troops.x)
        if self._units.make_room(count):
            self._known_rows = 0
            self._has_outgrown_planner = True
        elif len(self._world.troops.x) != capacity:
            self._has_outgrown_planner = True

    def _current_planner(self) -> Planner:
        """The planner, with buffers that fit the targets and the unit table as they are now."""
        if self._planner is None:
            self._planner = new_planner(self._planner_choice, self._world, self._settings)
        elif self._has_outgrown_planner:
            self._planner.fit_to_world(keep_memory=self._known_rows > 0)
            if self._router:
                self._router.fit_to_world(keep_memory=self._known_rows > 0)
        self._has_outgrown_planner = False
        return self._planner

    def _planner_to_ask(self) -> Planner | None:
        """The planner, if it has planned for any of the units."""
        return self._current_planner() if self._known_rows else None

    def __getstate__(self) -> dict[str, Any]:
        """The planners' buffers are large, so only their memory is saved. The world is mostly zeros."""
        planner = self._current_planner() if self._planner else None
        troops = self._world.troops
        compact(self._world.routes, troops.node[: troops.count])
        state = dict(vars(self))
        world_and_its_users = (state.pop("_world"), state.pop("_map"), state.pop("_units"))
        state["_packed"] = zlib.compress(pickle.dumps(world_and_its_users), _QUICKEST_COMPRESSION)
        state["_planner"] = compressed(planner.snapshot()) if planner else None
        state["_router"] = compressed(self._router.snapshot()) if self._router else None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._world, self._map, self._units = pickle.loads(zlib.decompress(state.pop("_packed")))
        vars(self).update(state, _planner=None, _router=None)
        if state["_planner"]:
            self._current_planner().restore(decompressed(state["_planner"]))
        if state["_router"]:
            self._router = CommandRouter(self._world, self._settings)
            self._router.restore(decompressed(state["_router"]))
