"""A referee that replays a trace under the rules. It shares no code with the simulation."""

import math
from dataclasses import dataclass

import numpy as np

from engine.battle import Battle, Result
from engine.grid.kinds import BLOCKED, BREAKABLE, PASSABLE

EPS = 1e-6


class Foul(AssertionError):
    pass


@dataclass
class Record:
    """Arrays of ticks by units, as in a trace file."""

    x: np.ndarray
    y: np.ndarray
    hit: np.ndarray
    result: Result
    hp: np.ndarray | None = None
    """Each unit's hit points after each tick. A trace file has none, and then only the deaths are checked."""


def record(battle: Battle, max_seconds=600):
    troops, width, rows = battle.world.troops, battle.scenario.width, []
    while battle.goes_on(max_seconds):
        battle.step()
        rows.append((troops.x.copy(), troops.y.copy(), troops.hit.copy(), troops.hp.copy()))
    x, y, padded, hp = map(np.array, zip(*rows, strict=True))
    hit = np.where(padded < 0, -1, (padded // (width + 2) - 1) * width + padded % (width + 2) - 1)
    return Record(x, y, hit, battle.result(), hp)


def judge(scenario, trace):
    """Raise `Foul` at the first broken rule. Units must move at most half a cell a tick."""
    _Referee(scenario).follow(trace)


def _due(item):
    return max(1, math.ceil(item.time * 30 - 1e-6))


def _wall_dps(unit_type):
    return unit_type.dps if unit_type.wall_dps is None else unit_type.wall_dps


def _reaches(unit_type, stand, cell):
    """A unit hits what it touches, corners included, and whatever is within its range."""
    distance = math.dist(stand, cell)
    return distance < 1.5 or distance <= unit_type.range + 1e-9


def _nearest_cell(place):
    return round(place[0]), round(place[1])


def _heading(start, end):
    """The direction of a move that keeps to a line of centres, else None."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    sx, sy = (0 if abs(d) < 1e-9 else int(math.copysign(1, d)) for d in (dx, dy))
    across = start[0] * sy - start[1] * sx
    straight = not (sx and sy) or abs(abs(dx) - abs(dy)) < 1e-9
    return (sx, sy) if straight and abs(across - round(across)) < EPS else None


def hurt_by(gun, centre, places):
    """The units that one shot hurts. `places` has the position of each living unit."""
    distances = ((round(math.dist(centre, place), 9), unit) for unit, place in places.items())
    in_range = [(distance, unit) for distance, unit in distances if gun.min_range <= distance <= gun.range]
    if not in_range:
        return []
    _, victim = min(in_range)
    if gun.splash == 0:
        return [victim]
    burst = places[victim]
    return [unit for unit, place in places.items() if round(math.dist(burst, place), 9) <= gun.splash]


class _Referee:
    """Places are measured from the centre of cell (0, 0), so centres are whole numbers."""

    def __init__(self, scenario):
        self.scenario, self.kinds, self.tick = scenario, scenario.kinds(), 0
        self.kind, self.hp, self.buildings, self.damaged = {}, {}, {}, set()
        for y, row in enumerate(scenario.rows):
            for x, letter in enumerate(row):
                self.paint((x, y), letter)
        for wall in scenario.wall_hp:
            self.hp[wall.x, wall.y] = wall.hp * scenario.settings.wall_hp_multiplier
        self.covered = {}
        self.required = {(building.x, building.y) for building in scenario.buildings if building.required}
        for building in scenario.buildings:
            its, corner = scenario.building_types[building.type], (building.x, building.y)
            self.buildings[corner], self.hp[corner] = its, building.hp or its.hp
            self.covered |= {(corner[0] + i, corner[1] + j): corner for i in range(its.size) for j in range(its.size)}
        self.waves = [wave for wave in sorted(scenario.deployments, key=lambda w: w.time) for _ in range(wave.count)]
        self.types = [scenario.unit_types[wave.type] for wave in self.waves]
        self.health, self.places, self.arrivals = [its.hp for its in self.types], {}, {}
        for item in [*enumerate(self.waves), *((None, e) for e in sorted(scenario.edits, key=lambda e: e.time))]:
            self.arrivals.setdefault(_due(item[1]), []).append(item)
        self.walls_destroyed = self.walls_damaged = self.last_action = 0

    def demand(self, holds, rule, unit=None):
        if not holds:
            raise Foul(f"{rule} (tick {self.tick}, unit {unit})")

    def paint(self, cell, letter):
        self.kind[cell] = self.kinds[letter]
        self.hp[cell] = self.kinds[letter].hp * self.scenario.settings.wall_hp_multiplier
        self.damaged.discard(cell)

    def access(self, cell):
        return BLOCKED if cell in self.covered or cell not in self.kind else self.kind[cell].access

    def follow(self, trace):
        for xs, ys, hits in zip((trace.x - 0.5).tolist(), (trace.y - 0.5).tolist(), trace.hit.tolist(), strict=True):
            self.demand(self.required, "played on after the win")
            self.tick, self.hit_from = self.tick + 1, set()
            for unit, item in self.arrivals.pop(self.tick, ()):
                self.last_action = self.tick
                if unit is None:
                    self.paint((item.x, item.y), item.cell)
                else:
                    self.places[unit] = (item.x, item.y)
            for unit, (x, y, hit) in enumerate(zip(xs, ys, hits, strict=True)):
                self.act(unit, (x, y), hit)
            self.shoot()
            if trace.hp is not None:
                self.check_wounds(trace.hp[self.tick - 1].tolist())
        self.check_result(trace.result)

    def act(self, unit, place, hit):
        if unit not in self.places:
            return self.demand(math.isnan(place[0]) and hit < 0, "on the field before landing or after death", unit)
        self.demand(not math.isnan(place[0]), "missing from the field", unit)
        moved = math.dist(place, self.places[unit]) > 1e-9
        if hit >= 0:
            self.demand(not moved, "walked and hit in one tick", unit)
            self.strike(unit, divmod(hit, self.scenario.width)[::-1])
        elif moved:
            self.walk(unit, self.places[unit], place)
        if (moved or hit >= 0) and (self.types[unit].dps > 0 or _wall_dps(self.types[unit]) > 0):
            self.last_action = self.tick
        self.places[unit] = place

    def walk(self, unit, start, end):
        centre = _nearest_cell(start)
        passes = math.dist(start, centre) + math.dist(centre, end) < math.dist(start, end) + 1e-9
        legs = [(start, centre), (centre, end)] if passes or not _heading(start, end) else [(start, end)]
        spent = sum(self.leg_cost(unit, *leg) for leg in legs if math.dist(*leg) > 1e-8)
        self.demand(spent <= self.types[unit].speed / 30 + EPS, "too fast", unit)

    def leg_cost(self, unit, start, end):
        heading = _heading(start, end)
        self.demand(heading, "off the lines between centres", unit)
        ahead = tuple(
            math.floor(p + 1e-8) + 1 if d > 0 else math.ceil(p - 1e-8) - 1 if d < 0 else round(p)
            for p, d in zip(start, heading, strict=True)
        )
        if self.access(ahead) != PASSABLE:
            inside = max(abs(start[0] - ahead[0]), abs(start[1] - ahead[1])) <= 0.501
            self.demand(inside, "entered a solid cell", unit)
            return math.dist(start, end) * min(kind.cost for kind in self.kinds.values())
        x, y = here = _nearest_cell(start)
        if all(heading) and math.dist(start, here) < 1e-8:
            self.demand(self.access((ahead[0], y)) == self.access((x, ahead[1])) == PASSABLE, "cut a corner", unit)
        return math.dist(start, end) * self.kind[ahead].cost

    def footprint(self, target):
        return [cell for cell, corner in self.covered.items() if corner == target] or [target]

    def strike(self, unit, cell):
        stand, target = _nearest_cell(self.places[unit]), self.covered.get(cell, cell)
        is_wall, footprint = cell not in self.covered, self.footprint(target)
        its = self.types[unit]
        dps = _wall_dps(its) if is_wall else its.dps
        self.demand(dps > 0, "hit though harmless", unit)
        self.demand(not is_wall or self.access(cell) == BREAKABLE, "hit what cannot be broken", unit)
        self.demand(math.dist(stand, self.places[unit]) < EPS, "hit in mid-step", unit)
        self.demand(self.access(stand) == PASSABLE, "hit from a solid cell", unit)
        self.demand(any(_reaches(its, stand, part) for part in footprint), "hit from afar", unit)
        self.demand(self.scenario.stacking or stand not in self.hit_from, "shared a cell", unit)
        self.hit_from.add(stand)
        self.walls_damaged += is_wall and target not in self.damaged
        self.damaged.add(target)
        self.hp[target] -= dps / 30
        if self.hp[target] <= EPS:
            self.walls_destroyed += is_wall
            self.buildings.pop(target, None)
            self.required.discard(target)
            for part in footprint:
                self.covered.pop(part, None)
                self.paint(part, ".")

    def shoot(self):
        """Defences fire in the order listed, and a unit that dies is no victim for the next."""
        for (x, y), its in self.buildings.items():
            if its.range > 0 and its.dps > 0:
                centre = x + (its.size - 1) / 2, y + (its.size - 1) / 2
                for unit in hurt_by(its, centre, self.places):
                    self.health[unit] -= its.dps / 30
                    if self.health[unit] <= EPS:
                        del self.places[unit]

    def check_wounds(self, reported):
        for unit in self.places:
            self.demand(math.isclose(reported[unit], self.health[unit], abs_tol=EPS), "wrong hit points", unit)

    def can_progress(self):
        """Whether some unit could, with no help, come to hit a required building."""
        goals = [cell for cell, corner in self.covered.items() if corner in self.required]
        for its, place in {(self.types[unit], _nearest_cell(place)) for unit, place in self.places.items()}:
            if its.dps > 0 and any(_reaches(its, cell, goal) for cell in self.open_to(its, place) for goal in goals):
                return True
        return False

    def open_to(self, its, start):
        """The cells to which a unit could walk or break its way. A diagonal joins nothing that its sides do not."""
        sides = ((1, 0), (-1, 0), (0, 1), (0, -1))
        x, y = start
        reached = [cell for cell in [start, *((x + i, y + j) for i, j in sides)] if self.access(cell) == PASSABLE]
        for x, y in reached:
            for cell in ((x + i, y + j) for i, j in sides):
                can_break = self.access(cell) == BREAKABLE and _wall_dps(its) > 0
                if cell not in reached and (self.access(cell) == PASSABLE or can_break or cell in self.covered):
                    reached.append(cell)
        return reached

    def check_result(self, result):
        to_land = any(unit is not None for items in self.arrivals.values() for unit, _ in items)
        self.demand((result.outcome == "won") == (not self.required), "wrong about the win")
        if self.required:
            self.demand((result.outcome == "lost") == (not self.places and not to_land), "wrong about the loss")
        if result.outcome == "stuck":
            self.demand(not self.arrivals and not self.can_progress(), "falsely stuck")
            self.demand(self.tick - self.last_action <= 30, "slow to see that it is stuck")
        counted = (self.tick, self.walls_destroyed, self.walls_damaged, sum(hp <= EPS for hp in self.health))
        reported = (result.ticks, result.walls_destroyed, result.walls_damaged, result.units_lost)
        self.demand(counted == reported, f"wrong totals: {reported} for {counted}")
