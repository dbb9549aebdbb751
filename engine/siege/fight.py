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
from engine.planners.protocol import Planner
from engine.planners.registry import new_planner
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege import rules, tick
from engine.siege.campaign import Campaign
from engine.siege.path_service import PathService
from engine.siege.wave_setup import new_siege_state
from engine.siege.waves import wave_scenario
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
        self.field = new_siege_state(game, self.scenario, stance.formation, defended)
        self.world = self.field.world
        self.verdict: Verdict | None = None
        self.planning_seconds = 0.0
        """The real time that the planner took in the last tick."""
        self.take_stance(stance)

    @functools.cached_property
    def planner(self) -> Planner:
        return new_planner(rules.LEVELS[self.game.level].planner, self.world, self.scenario.settings)

    @functools.cached_property
    def path_service(self) -> PathService:
        return PathService(self.field)

    @property
    def seconds(self) -> float:
        return self.world.tick / TICKS_PER_SECOND

    @property
    def enemies_left(self) -> int:
        """On the field, and still to land."""
        troops = self.world.troops
        return self.field.commander - self.hordes_left * rules.HORDE - troops.count + troops.alive

    @property
    def allies_left(self) -> int:
        return int(self.field.bodies.active[self.field.commander + 1 :].sum())

    @property
    def base_health(self) -> float:
        base = self.scenario.buildings[0]
        left = self.world.site.graph.hp[self.world.site.buildings.cell[0]]
        return min(float(left) / self.scenario.building_types[base.type].hp, 1.0)

    @property
    def commander_health(self) -> float:
        return float(self.field.fighters.hp[self.field.commander]) / rules.COMMANDER.hp

    def take_stance(self, stance: Stance) -> None:
        field = self.field
        field.formation = stance.formation
        field.guarding = stance.guarding
        field.bodies.kinematic = stance.kinematic
        field.decisions.predictable = stance.predictable

    def send_commander(self, x: float, y: float) -> None:
        """To a point of the map, or as near to it as he can get. His search does not wait in the queue."""
        graph = self.world.site.graph
        path_requests = self.field.path_requests
        body = self.field.commander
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
        first = self.field.commander - self.hordes_left * rules.HORDE
        horde = np.s_[first : first + rules.HORDE]
        pending = np.s_[self.world.troops.count :]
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
        ys, xs = np.nonzero(self.path_service.grid.flow_field(camps, limit=_HORDE_CELLS).costs < math.inf)
        return cell_at(self.world.site.graph, xs, ys).tolist()

    def step(self) -> None:
        """Play one tick, unless the wave is decided."""
        self.planning_seconds = 0.0
        if self.verdict:
            return
        tick.begin_tick(self.field)
        started = time.perf_counter()
        self.planner.plan()
        self.planning_seconds = time.perf_counter() - started
        tick.think(self.field)
        self.path_service.serve()
        tick.move(self.field)
        self._judge()

    def _judge(self) -> None:
        world = self.world
        if self.base_health <= 0:
            self.verdict = "base fell"
        elif self._defended and not self.field.bodies.active[self.field.commander]:
            self.verdict = "commander fell"
        elif self.enemies_left == 0 or self.seconds >= rules.WAVE_SECONDS:
            self.verdict = "held"
        if self.verdict:
            world.outcome = LOST if self.verdict == "held" else WON
            world.ended = world.tick

    def state_hash(self) -> str:
        """The world's hash, with the defenders and the minds."""
        field = self.field
        digest = hashlib.blake2b(state_hash(self.world).encode(), digest_size=16)
        for column in (field.bodies.x, field.bodies.y, field.fighters.hp, field.enemies.state, field.allies.state):
            digest.update(column.tobytes())
        return digest.hexdigest()
