"""A Storm level being played: the landings and orders, their battle, and the ghost's beside it."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from engine.battle import Battle
from engine.challenges import limits
from engine.challenges.commanded_battle import CommandedBattle
from engine.challenges.forecast import Forecast, play_ahead
from engine.challenges.model import Attempt, Level, Order
from engine.challenges.scoring import ARMY, Goals
from engine.challenges.storm import landed
from engine.challenges.zones import landing_cells
from engine.grid.graph import cell_at, xy_of
from engine.grid.kinds import BLOCKED
from engine.kernels import NONE
from engine.scenario import Scenario
from engine.scenario.shapes import Cell
from engine.sim.site import target_at
from engine.sim.world import World, new_world
from game.challenges.play import Play
from game.challenges.sliced_job import SlicedJob


class _Plan(NamedTuple):
    """The player's input so far, as the undo history keeps it."""

    landings: tuple[Cell | None, ...]
    orders: tuple[Order, ...]
    tick: int | None
    """The battle's tick, or None while planning."""


class StormPlay(Play):
    """Groups are counted from 0 here, and from 1 in an `Order` and on the screen."""

    def __init__(self, level: Level, notify: Callable[[str], None], goals: Goals | None = None) -> None:
        super().__init__(level, goals)
        self._notify = notify
        self.zone = landing_cells(level)
        self.groups = range(len(level.scenario.deployments))
        self.landings: tuple[Cell | None, ...] = (None,) * len(self.groups)
        self._orders: tuple[Order, ...] = ()
        self.selected = [0]
        self.undo_stack: list[_Plan] = []
        self.forecast: Forecast | None = None
        self.ghost = Battle(level.scenario, ARMY)
        self._waiting: set[int] = set()
        self._restart_battle()

    @property
    def attempt(self) -> Attempt:
        landings = tuple(cell for cell in self.landings if cell)
        return Attempt(landings=landings, orders=self._orders) if all(self.landings) else Attempt()

    @property
    def world(self) -> World:
        return self.battle.world

    @property
    def scenario(self) -> Scenario:
        return self.battle.scenario

    @property
    def shown(self) -> tuple[World, Scenario]:
        return super().shown if self.has_started else self._camp

    @property
    def takes_orders(self) -> bool:
        return self.result is None and not self.is_replay

    @property
    def next_to_land(self) -> int:
        """The first group that has not landed, the selected ones first. If all have, it is the selected one."""
        return next((each for each in (*self.selected, *self.groups) if not self.landings[each]), self.selected[0])

    def targets_of(self, group: int) -> list[Cell]:
        """What is left of a group's list."""
        return [stop.place for stop in self.battle.groups[group].stops]

    def waiting_groups(self) -> list[int]:
        """The groups on the field that will do nothing without a new order."""
        battle = self.battle
        return [index for index, group in enumerate(battle.groups) if battle.is_idle(group) or battle.is_blocked(group)]

    def select(self, group: int, add: bool = False) -> None:
        """Select a group. With `add`, it joins the selection, or leaves it."""
        if not add:
            self.selected = [group]
        elif self.selected != [group]:
            self.selected = sorted(set(self.selected) ^ {group})

    def land(self, cell: Cell) -> int:
        """Land or move the group that is `next_to_land`, and return it."""
        group = self.next_to_land
        self._remember()
        self.select(group)
        self.move_landing(group, cell)
        return group

    def pick_up(self, group: int) -> None:
        """Select a group that has landed, and begin to drag it."""
        self._remember()
        self.select(group)

    def move_landing(self, group: int, cell: Cell) -> None:
        if not self.has_started and cell in self.zone and cell != self.landings[group]:
            self.landings = (*self.landings[:group], cell, *self.landings[group + 1 :])
            self._restart_battle()

    def stop_at(self, cell: Cell) -> Cell | None:
        """What a click on a cell means: a building's top-left cell, a wall or ground. Nobody can go to a solid cell."""
        site = self.world.site
        index = cell_at(site.graph, *cell)
        target = int(target_at(site, index))
        if target != NONE:
            return xy_of(site.graph, target)
        return None if site.graph.access[index] == BLOCKED else cell

    def toggle_target(self, cell: Cell, first: bool = False) -> None:
        """Add a stop to the end of the selected groups' lists, or put it `first`. If all have it, take it off."""
        stop = self.stop_at(cell)
        if stop is None:
            self._notify("Nobody can go there.")
            return
        lists = {group: self.targets_of(group) for group in self.selected}
        is_removal = not first and all(stop in targets for targets in lists.values())
        for targets in lists.values():
            if stop in targets and (first or is_removal):
                targets.remove(stop)
            if not is_removal and stop not in targets:
                targets.insert(0 if first else len(targets), stop)
        self._give(lists)

    def clear_targets(self) -> None:
        self._give({group: [] for group in self.selected if self.targets_of(group)})

    def _give(self, lists: dict[int, list[Cell]]) -> None:
        if not lists or not self.takes_orders:
            return
        tick = self.world.tick
        given = [Order(group + 1, tuple(targets), tick) for group, targets in lists.items()]
        earlier = [order for order in self._orders if order.tick < tick or order.group - 1 not in lists]
        if len(earlier) + len(given) > limits.ORDERS or max(map(len, lists.values())) > limits.TARGETS:
            self._notify("That is more orders than a battle can hold.")
            return
        self._remember()
        self._orders = (*earlier, *given)
        for order in given:
            self.battle.give(order)
        self._waiting.difference_update(lists)
        self._look_ahead()

    def _remember(self) -> None:
        plan = _Plan(self.landings, self._orders, self.world.tick if self.has_started else None)
        if self.undo_stack[-1:] != [plan]:
            self.undo_stack.append(plan)

    def undo(self) -> None:
        """Take back the last landing or order. If that was in mid-battle, the battle goes back to that moment."""
        while self.undo_stack and self.undo_stack[-1][:2] == (self.landings, self._orders):
            self.undo_stack.pop()
        if not self.undo_stack or self.is_replay:
            return
        self.landings, self._orders, tick = self.undo_stack.pop()
        super().back_to_planning()
        self._restart_battle()
        if tick is not None:
            self.has_started = True
            while self.world.tick < tick:
                self._step()
            self.is_paused = True
            self._look_ahead()

    def load(self, attempt: Attempt) -> None:
        super().back_to_planning()
        self.landings = attempt.landings or (None,) * len(self.groups)
        self._orders = attempt.orders
        self.undo_stack = []
        self._restart_battle()

    def load_opening(self, attempt: Attempt) -> None:
        """Load only the landings and the first orders, so that the player can give the rest anew."""
        self.load(Attempt(landings=attempt.landings, orders=tuple(order for order in attempt.orders if not order.tick)))

    def back_to_planning(self) -> None:
        """Go back to before the landing. Each group's list is what it has done, and what it had still to do."""
        if not self.has_started:
            return
        orders = []
        for number, group in enumerate(self.battle.groups, 1):
            places = dict.fromkeys([*group.done, *(stop.place for stop in group.stops)])
            orders.append(Order(number, tuple(places)[: limits.TARGETS]))
        if not any(order.tick for order in self._orders):
            orders = list(self._orders)
        self.load(Attempt(landings=self.attempt.landings, orders=tuple(orders)))

    def start(self) -> None:
        if all(self.landings) or self.is_replay:
            super().start()
        else:
            group = self.landings.index(None)
            self.select(group)
            self._notify(f"Land group {group + 1} first: click in the landing zone.")

    def _new_battle(self) -> CommandedBattle:
        """Before the battle, a group that has not landed waits where the planners land it, and gets no routes."""
        waves = self.level.scenario.deployments
        cells = tuple(cell or (wave.x, wave.y) for cell, wave in zip(self.landings, waves, strict=True))
        return CommandedBattle(landed(self.level, cells), self._orders)

    def _restart_battle(self) -> None:
        self.battle = self._new_battle()
        waves = zip(self.battle.scenario.deployments, self.landings, strict=True)
        camp = replace(self.battle.scenario, deployments=tuple(wave for wave, cell in waves if cell))
        self._camp = (new_world(camp), camp)
        if self.ghost.tick:
            self.ghost = Battle(self.level.scenario, ARMY)
        self._waiting = {group for group in self.groups if not self.targets_of(group)}
        self.jumps += 1
        self._look_ahead()

    def _look_ahead(self) -> None:
        self._job = SlicedJob(play_ahead(self.level, self.goals, self._new_battle(), self.world.tick), self._show)

    def _show(self, forecast: Forecast) -> None:
        self.forecast = forecast

    def _step(self) -> None:
        """Play a tick, and pause if a group has just run out of things to do."""
        self.battle.step()
        if self.ghost.goes_on():
            self.ghost.step()
        waiting = set(self.waiting_groups())
        newly_waiting = waiting - self._waiting
        self._waiting |= waiting
        self._waiting -= {group for group in self.groups if self.targets_of(group) and group not in waiting}
        if newly_waiting and not self.is_replay:
            self.is_paused = True
            self.selected = sorted(newly_waiting)
            self._look_ahead()
