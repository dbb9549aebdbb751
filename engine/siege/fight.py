"""One wave: a field, the planner that commands its attackers, and the player's orders."""

import functools
import hashlib
import math
import random
import time
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from engine.crowd.formations import SHAPES, V
from engine.grid.graph import cell_at
from engine.kernels import NONE
from engine.nav.navgrid import NavGrid
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege import rules, tick
from engine.siege.attack import Attack
from engine.siege.campaign import Campaign
from engine.siege.path_service import PathService
from engine.siege.state import COMMANDER
from engine.siege.wave_setup import new_siege_state
from engine.siege.waves import wave_scenario
from engine.sim.site_grid import note_damage, share_as_nav_grid
from engine.sim.world import LOST, WON, state_hash

Verdict: TypeAlias = Literal["held", "base fell", "commander fell"]
_HORDE_CELLS = 6
_HORDE_A_TICK = 30


@dataclass(frozen=True)
class Stance:
    """The player's standing orders and switches. They carry over from wave to wave."""

    formation: int = V
    guarding: bool = False
    kinematic: bool = False
    predictable: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.formation < len(SHAPES):
            raise ValueError(f"formation must be from 0 to {len(SHAPES) - 1}")


class Fight:
    """The campaign's next wave. The same campaign and the same orders at the same ticks give the same fight."""

    def __init__(self, game: Campaign, stance: Stance, defended: bool = True) -> None:
        self.game = game
        self._defended = defended
        self.hordes_left = rules.HORDES_A_WAVE * defended
        self.scenario = wave_scenario(game, self.hordes_left)
        self.siege = new_siege_state(game, self.scenario, stance.formation, defended)
        self.world = self.siege.world
        self.verdict: Verdict | None = None
        self.planning_seconds = 0.0
        """The real time that the planner took in the last tick."""
        self.take_stance(stance)

    @functools.cached_property
    def grid(self) -> NavGrid:
        """The world's map, as the raid and the path service search it."""
        return share_as_nav_grid(self.world.site)

    @functools.cached_property
    def _attack(self) -> Attack:
        return Attack(self.siege, self.grid, rules.LEVELS[self.game.level].planner)

    @functools.cached_property
    def path_service(self) -> PathService:
        return PathService(self.siege, self.grid)

    @property
    def seconds(self) -> float:
        return self.world.tick / TICKS_PER_SECOND

    @property
    def enemies_left(self) -> int:
        """On the field, and still to land."""
        to_land = len(self.world.schedule.unit_tick) - self.hordes_left * rules.HORDE - self.world.landed
        return to_land + int(np.count_nonzero(self.siege.bodies.active[self.siege.first_attacker :]))

    @property
    def allies_left(self) -> int:
        return int(self.siege.bodies.active[COMMANDER + 1 : self.siege.first_attacker].sum())

    @property
    def base_health(self) -> float:
        base = self.scenario.buildings[0]
        left = self.world.site.graph.hp[self.world.site.buildings.cell[0]]
        return min(float(left) / self.scenario.building_types[base.type].hp, 1.0)

    @property
    def commander_health(self) -> float:
        return float(self.world.troops.hp[COMMANDER]) / rules.COMMANDER.hp

    def take_stance(self, stance: Stance) -> None:
        siege = self.siege
        siege.formation = stance.formation
        siege.guarding = stance.guarding
        siege.bodies.kinematic = stance.kinematic
        siege.decisions.predictable = stance.predictable

    def send_commander(self, x: float, y: float) -> None:
        """To a point of the map, or as near to it as he can get. His search does not wait in the queue."""
        graph = self.world.site.graph
        path_requests = self.siege.path_requests
        body = COMMANDER
        if self.verdict is None and self._defended:
            cell = cell_at(graph, int(min(max(x, 0), graph.width - 1)), int(min(max(y, 0), graph.height - 1)))
            path_requests.goal[body] = cell
            path_requests.fresh[body] = True
            self.path_service.answer(body)

    def call_horde(self) -> bool:
        """Land the stress test's rabble round the camps. Returns False if the wave has had all that it may."""
        if not self.hordes_left or self.verdict:
            return False
        schedule = self.world.schedule
        first = len(schedule.unit_tick) - self.hordes_left * rules.HORDE
        horde = np.s_[first : first + rules.HORDE]
        pending = np.s_[self.world.landed :]
        schedule.unit_tick[horde] = self.world.tick + 1 + np.arange(rules.HORDE) // _HORDE_A_TICK
        dice = random.Random(f"horde {self.game.seed} {self.game.wave} {self.hordes_left}")
        schedule.unit_cell[horde] = dice.choices(self._camp_ground(), k=rules.HORDE)
        order = np.argsort(schedule.unit_tick[pending], kind="stable")
        for column in (schedule.unit_tick, schedule.unit_cell, schedule.unit_type):
            column[pending] = column[pending][order]
        self.hordes_left -= 1
        return True

    def _camp_ground(self) -> list[int]:
        camps = [(camp.x, camp.y) for camp in self.scenario.spawns]
        ys, xs = np.nonzero(self.grid.flow_field(camps, limit=_HORDE_CELLS).costs < math.inf)
        return cell_at(self.world.site.graph, xs, ys).tolist()

    def step(self) -> None:
        """Play one tick, unless the wave is decided."""
        self.planning_seconds = 0.0
        if self.verdict:
            return
        tick.begin_tick(self.siege)
        started = time.perf_counter()
        self._attack.think()
        self.planning_seconds = time.perf_counter() - started
        tick.think(self.siege)
        self._report_damage()
        self.path_service.serve()
        tick.move(self.siege)
        self._judge()

    def _report_damage(self) -> None:
        hit = self.world.troops.hit
        struck = sorted(set(hit[hit != NONE].tolist()))
        note_damage(self.grid, self.world.site, struck)
        self._attack.report_damage(struck)

    def _judge(self) -> None:
        world = self.world
        if self.base_health <= 0:
            self.verdict = "base fell"
        elif self._defended and not self.siege.bodies.active[COMMANDER]:
            self.verdict = "commander fell"
        elif self.enemies_left == 0 or self.seconds >= rules.WAVE_SECONDS:
            self.verdict = "held"
        if self.verdict:
            world.outcome = LOST if self.verdict == "held" else WON
            world.ended = world.tick

    def state_hash(self) -> str:
        """The world's hash, with the defenders and the minds."""
        siege = self.siege
        digest = hashlib.blake2b(state_hash(self.world).encode(), digest_size=16)
        for column in (siege.enemies.state, siege.allies.state):
            digest.update(column.tobytes())
        return digest.hexdigest()
