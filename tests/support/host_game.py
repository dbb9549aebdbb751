"""A game of the tests' own, which moves units and deals damage, and takes its orders from a `Raid`."""

import math
import random
from dataclasses import dataclass

import numpy as np

from engine import NavGrid
from engine.grid.kinds import BLOCKED
from engine.planners.plain import PlainPlanner
from engine.raid import Action, Raid
from tests.support.referee import hurt_by
from tests.support.scenes import scene


class Weakest(PlainPlanner):
    """A plug-in: every unit goes for the weakest building that it can reach."""

    def decide(self, unit):
        orders = (self.quickest(unit, each.cell) for each in sorted(self.buildings(), key=lambda each: each.hp))
        return next(filter(None, orders), None)


@dataclass
class Raider:
    x: float
    y: float
    speed: float
    dps: float
    hp: float
    pace: float = 1.0
    """Its true speed over the one that the raid was told."""
    range: float = 0.0
    wall_dps: float | None = None

    @property
    def cell(self):
        return int(self.x), int(self.y)


@dataclass
class Building:
    x: int
    y: int
    size: int
    hp: float
    range: float = 0.0
    dps: float = 0.0
    min_range: float = 0.0
    splash: float = 0.0
    required: bool = True

    def distance_in_cells(self, cell):
        last = self.size - 1
        return max(self.x - cell[0], cell[0] - self.x - last, self.y - cell[1], cell[1] - self.y - last, 0)


def game_on(drawing, *deployments, planner="army", frame_seconds=1 / 30, **options):
    """A game on a map that is drawn as for `scene`."""
    return HostGame(scene(drawing, *deployments, **options), planner, frame_seconds)


class HostGame:
    """It asserts that every order is one that can be carried out."""

    def __init__(self, scenario, planner="army", frame_seconds=1 / 60, thinking=1.0):
        kinds = list(scenario.kinds().values())
        ids = scenario.kind_ids()
        self.cost = np.array([math.inf if kind.access == BLOCKED else kind.cost for kind in kinds])[ids]
        wall_hp = np.array([kind.hp for kind in kinds], float)[ids]
        for wall in scenario.wall_hp:
            wall_hp[wall.y, wall.x] = wall.hp
        self.grid = NavGrid(self.cost, wall_hp * scenario.settings.wall_hp_multiplier)
        self.raid = Raid(self.grid, planner, stacking=scenario.stacking, thinking=thinking)
        self.frame_seconds = frame_seconds
        self.seconds = 0.0
        self.raiders = {}
        self.buildings = {}
        self.deaths = 0
        self.fell_at = {}
        """By the cell of a wall, or the top-left one of a building: when the raiders brought it down."""
        self.random = random.Random(0)
        for building in scenario.buildings:
            kind = scenario.building_types[building.type]
            gun = (kind.range, kind.dps, kind.min_range, kind.splash)
            self.build(Building(building.x, building.y, kind.size, building.hp or kind.hp, *gun, building.required))
        for deployment in scenario.deployments:
            kind = scenario.unit_types[deployment.type]
            arms = {"range": kind.range, "wall_dps": kind.wall_dps}
            for _ in range(deployment.count):
                self.spawn(Raider(deployment.x + 0.5, deployment.y + 0.5, kind.speed, kind.dps, kind.hp, **arms))

    def build(self, building):
        stats = {"size": building.size, "hp": building.hp, "range": building.range, "dps": building.dps}
        stats |= {"min_range": building.min_range, "splash": building.splash, "required": building.required}
        target = self.raid.add_target((building.x, building.y), **stats)
        self.buildings[target] = building
        return target

    def demolish(self, target):
        self.raid.set_target_hp(target, 0)
        del self.buildings[target]

    def set_cell(self, cell, cost=1.0, wall_hp=0.0):
        self.cost[cell[::-1]] = cost
        self.grid.set_cell(cell, cost, wall_hp if cost < math.inf else 0)

    def spawn(self, raider):
        arms = {"dps": raider.dps, "range": raider.range, "wall_dps": raider.wall_dps}
        (unit,) = self.raid.add_units([(raider.x, raider.y)], speed=raider.speed, hp=raider.hp, **arms)
        self.raiders[int(unit)] = raider
        return int(unit)

    def remove(self, units):
        self.raid.remove_units(units)
        for unit in units:
            del self.raiders[unit]

    def target_on(self, cell):
        return next((key for key, building in self.buildings.items() if not building.distance_in_cells(cell)), None)

    def is_ground(self, cell):
        """Whether a cell is open, or would be if its wall fell."""
        on_map = 0 <= cell[0] < self.grid.width and 0 <= cell[1] < self.grid.height
        return on_map and self.cost[cell[::-1]] < math.inf and self.target_on(cell) is None

    def is_wall(self, cell):
        return self.is_ground(cell) and self.grid.wall_hp_at(cell) > 0

    def is_open(self, cell):
        return self.is_ground(cell) and not self.grid.wall_hp_at(cell)

    def targets_in_reach(self):
        """The targets that an armed raider could get to, breaking walls as it goes. A flood fill finds them."""
        reached = {each.cell for each in self.raiders.values() if each.dps and self.is_open(each.cell)}
        frontier = list(reached)
        for x, y in frontier:
            for cell in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if cell not in reached and self.is_ground(cell):
                    reached.add(cell)
                    frontier.append(cell)
        return [key for key, each in self.buildings.items() if 1 in map(each.distance_in_cells, reached)]

    def last_orders(self):
        return [column.tolist() for column in vars(self.orders).values()]

    def push(self, raider, dx, dy):
        """Move a raider a short way, unless something is in it. Returns whether it moved."""
        x, y = raider.x + dx, raider.y + dy
        cell = (math.floor(x), math.floor(y))
        if cell != raider.cell:
            beside = [(cell[0], raider.cell[1]), (raider.cell[0], cell[1])]
            if not (self.is_open(cell) and any(map(self.is_open, beside))):
                return False
        raider.x, raider.y = x, y
        return True

    def shove(self, raider, cells):
        angle = self.random.uniform(0, math.tau)
        for _ in range(math.ceil(cells / 0.1)):
            self.push(raider, min(cells, 0.1) * math.cos(angle), min(cells, 0.1) * math.sin(angle))

    def step(self):
        units = list(self.raiders)
        raiders = list(self.raiders.values())
        self.raid.update_units(units, [(each.x, each.y) for each in raiders], hp=[each.hp for each in raiders])
        self.raid.think(self.frame_seconds)
        self.orders = orders = self.raid.orders(units)
        rows = list(zip(raiders, orders.action.tolist(), orders.waypoint.tolist(), orders.cell.tolist(), strict=True))
        for raider, action, waypoint, cell in rows:
            if action == Action.MOVE:
                self._walk(raider, waypoint)
            elif action == Action.ATTACK:
                assert not self.is_open(tuple(cell)), "there is nothing to hit"
                assert 0 < math.dist(cell, raider.cell) <= max(1.5, raider.range + 1e-9), "it is out of reach"
        for raider, action, _, cell in rows:
            if action == Action.ATTACK:
                has_own_rate = raider.wall_dps is not None and self.target_on(cell) is None
                self._hit(tuple(cell), (raider.wall_dps if has_own_rate else raider.dps) * self.frame_seconds)
        self._shoot()
        self.seconds += self.frame_seconds

    def run(self, max_seconds=200, each_frame=None):
        """Play until no required building stands, and return when that was; inf if not in time."""
        while not self.is_won() and self.seconds < max_seconds:
            if each_frame:
                each_frame(self)
            self.step()
        return self.seconds if self.is_won() else math.inf

    def is_won(self):
        return not any(building.required for building in self.buildings.values())

    def play(self, seconds):
        """Play for a while, whether or not a building stands."""
        for _ in range(round(seconds / self.frame_seconds)):
            self.step()

    def _walk(self, raider, waypoint):
        dx, dy = waypoint[0] - raider.x, waypoint[1] - raider.y
        ground = self.cost[raider.cell[::-1]] if self.is_open(raider.cell) else 1.0
        share = min(1, raider.speed * raider.pace * self.frame_seconds / ground / math.hypot(dx, dy))
        was_stuck_inside = not self.is_open(raider.cell)
        assert self.push(raider, dx * share, dy * share) or was_stuck_inside, "the waypoint is behind something"

    def _hit(self, cell, damage):
        target = self.target_on(cell)
        if target is None:
            if self.is_wall(cell) and self.grid.damage_wall(cell, damage) == 0:
                self.fell_at[cell] = self.seconds
            return
        building = self.buildings[target]
        building.hp -= damage
        self.raid.set_target_hp(target, building.hp)
        if building.hp <= 0:
            self.fell_at[building.x, building.y] = self.seconds
            del self.buildings[target]

    def _shoot(self):
        for gun in self.buildings.values():
            for unit in self._hurt_by(gun) if gun.dps else ():
                self.raiders[unit].hp -= gun.dps * self.frame_seconds
                if self.raiders[unit].hp <= 0:
                    self.remove([unit])
                    self.deaths += 1

    def _hurt_by(self, gun):
        centre = (gun.x + gun.size / 2, gun.y + gun.size / 2)
        places = {unit: (raider.x, raider.y) for unit, raider in self.raiders.items()}
        return hurt_by(gun, centre, places)
