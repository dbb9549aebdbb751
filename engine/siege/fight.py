"""Plays one wave, tick by tick, and takes the player's orders."""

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
from engine.kernels import Ints
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import rules, tick
from engine.siege.abilities import Abilities
from engine.siege.attack import PLANNING_PERIOD_TICKS, RaidClient
from engine.siege.battlefield import standing_gates
from engine.siege.campaign import Campaign
from engine.siege.map_queries import Cell
from engine.siege.nav_mirror import NavMirror
from engine.siege.path_service import PathService
from engine.siege.state import BASE, COMMANDER, FIRST_ALLY, health
from engine.siege.wave_setup import new_siege_state
from engine.siege.waves import cells_near, wave_scenario
from engine.sim.events import Event
from engine.sim.world import LOST, WON, state_hash

Outcome: TypeAlias = Literal["held", "base fell"]

_HORDE_SPREAD_CELLS = 6
"""A horde lands within this walking distance of the camps."""
_HORDE_LANDINGS_PER_TICK = 30
_FRENZY_GROWTH_PER_TICK = 2 ** (1 / (rules.FRENZY_DOUBLING_SECONDS * TICKS_PER_SECOND))


@dataclass(frozen=True)
class FightOptions:
    """The switches that the player can change during a wave. They carry over to the next one."""

    formation: int = V
    guarding: bool = False
    """The allies guard the base, and do not follow the Commander."""
    kinematic: bool = False
    """Units have their velocity set directly, and are not steered by forces."""
    predictable: bool = False
    """Enemies decide by fixed rules, and not at random."""

    def __post_init__(self) -> None:
        if not 0 <= self.formation < len(SHAPES):
            raise ValueError(f"formation must be from 0 to {len(SHAPES) - 1}")


class Fight:
    """A campaign's next wave. The same campaign, with the same orders at the same ticks, gives the same fight.

    Without `with_defenders` there is no Commander and there are no allies, as in the preview.
    """

    def __init__(self, campaign: Campaign, options: FightOptions, with_defenders: bool = True) -> None:
        self.campaign = campaign
        self.hordes_left = rules.MAX_HORDES_PER_WAVE if with_defenders else 0
        self.scenario, self.enemies_by_camp = wave_scenario(campaign, self.hordes_left)
        self.siege = new_siege_state(campaign, self.scenario, options.formation, with_defenders)
        self.world = self.siege.world
        self.abilities = Abilities(self.siege, campaign)
        self.outcome: Outcome | None = None
        self.used_test_switch = False
        """Whether the enemies were made predictable, or a horde was added, at any time."""
        self.planning_seconds = 0.0
        """The wall-clock time that planning took in the last tick."""
        self.set_options(options)

    # The next three are made on first use, because the window makes a new fight to show each purchase.

    @functools.cached_property
    def mirror(self) -> NavMirror:
        """The world's map, for the raid and the path service to search."""
        return NavMirror(self.world.site, standing_gates(self.campaign))

    @functools.cached_property
    def _raid_client(self) -> RaidClient:
        buildings = self.scenario.buildings
        camp = next(iter(self.enemies_by_camp))
        mines = self.campaign.mines()
        mines.sort(key=lambda mine: math.dist((buildings[mine].x, buildings[mine].y), (camp.x, camp.y)))
        return RaidClient(self.siege, self.mirror, rules.LEVELS[self.campaign.level].planner, mines)

    @functools.cached_property
    def path_service(self) -> PathService:
        return PathService(self.siege, self.mirror)

    @property
    def seconds_left(self) -> float:
        """The game time until the enemies that are left withdraw, or go into a frenzy if they are too many for that."""
        return max(self.campaign.rulebook.wave_seconds - self.seconds, 0.0)

    @property
    def kills_to_end_frenzy(self) -> int:
        """How many more enemies must die before the rest withdraw. It is 0 unless they are in a frenzy."""
        book = self.campaign.rulebook
        if not 0 <= self.seconds - book.wave_seconds < rules.MAX_FRENZY_SECONDS:
            return 0
        return max(self.enemies_left - int(book.withdraws_below * self._scheduled_enemies), 0)

    @property
    def seconds(self) -> float:
        """The game time since the wave began."""
        return self.world.tick / TICKS_PER_SECOND

    @property
    def _scheduled_enemies(self) -> int:
        """The number of enemies in this wave. The schedule's rows after theirs are hordes that nobody has called."""
        return len(self.world.schedule.unit_tick) - self.hordes_left * rules.HORDE_SIZE

    @property
    def enemies_alive(self) -> int:
        return int(np.count_nonzero(self.siege.bodies.active[self.siege.first_attacker :]))

    @property
    def enemies_left(self) -> int:
        """The number of enemies that are alive or have yet to land."""
        return self.enemies_alive + self._scheduled_enemies - self.world.landed

    def types_left(self) -> Ints:
        """The type of each enemy that is alive or has yet to land."""
        enemies = slice(self.siege.first_attacker, None)
        alive = self.world.troops.type[enemies][self.siege.bodies.active[enemies]]
        return np.concatenate([alive, self.world.schedule.unit_type[self.world.landed : self._scheduled_enemies]])

    @property
    def has_anything_been_hurt(self) -> bool:
        troops = self.world.troops
        return bool(self.world.site.damaged.any() or (troops.hp < troops.full_hp).any())

    @property
    def allies_left(self) -> int:
        return int(self.siege.bodies.active[FIRST_ALLY : self.siege.first_attacker].sum())

    @property
    def base_health(self) -> float:
        """The share of its hit points that the base has left."""
        site = self.world.site
        hp = float(site.graph.hp[site.buildings.cell[BASE]])
        full_hp = self.scenario.building_types[self.scenario.buildings[BASE].type].hp
        return min(hp / full_hp, 1.0)

    @property
    def commander_health(self) -> float:
        """The share of his hit points that the Commander has left."""
        return float(health(self.siege, COMMANDER))

    @property
    def seconds_until_commander_returns(self) -> float:
        """It is 0 while he is on his feet."""
        return max(self.siege.commander_returns_tick - self.world.tick, 0) / TICKS_PER_SECOND

    def set_options(self, options: FightOptions) -> None:
        siege = self.siege
        siege.formation = options.formation
        siege.guarding = options.guarding
        siege.bodies.kinematic = options.kinematic
        siege.decisions.predictable = options.predictable
        self.used_test_switch |= options.predictable

    def send_commander(self, x: float, y: float) -> None:
        """Send the Commander to a point, or as near to it as he can get. His search skips the queue."""
        if self.outcome or not self.siege.bodies.active[COMMANDER]:
            return
        graph = self.world.site.graph
        column = int(min(max(x, 0), graph.width - 1))
        row = int(min(max(y, 0), graph.height - 1))
        self.siege.path_requests.goal[COMMANDER] = cell_at(graph, column, row)
        self.siege.path_requests.is_new[COMMANDER] = True
        self.path_service.give_next_leg(COMMANDER)

    def call_horde(self) -> bool:
        """Land a horde of weak enemies round the camps. Returns False if the wave is over or has no hordes left."""
        if self.outcome or not self.hordes_left:
            return False
        schedule = self.world.schedule
        horde = slice(self._scheduled_enemies, self._scheduled_enemies + rules.HORDE_SIZE)
        delay_ticks = np.arange(rules.HORDE_SIZE) // _HORDE_LANDINGS_PER_TICK
        schedule.unit_tick[horde] = self.world.tick + 1 + delay_ticks
        rng = random.Random(f"horde {self.campaign.seed} {self.campaign.wave} {self.hordes_left}")
        schedule.unit_cell[horde] = rng.choices(self._cells_near_camps(), k=rules.HORDE_SIZE)
        # The schedule must stay in order of time, and some of the wave may land after the horde.
        pending = slice(self.world.landed, None)
        order = np.argsort(schedule.unit_tick[pending], kind="stable")
        for column in (schedule.unit_tick, schedule.unit_cell, schedule.unit_type):
            column[pending] = column[pending][order]
        self.hordes_left -= 1
        self.used_test_switch = True
        return True

    def _cells_near_camps(self) -> list[int]:
        cells = cells_near(self.mirror.grid, list(self.scenario.spawns), _HORDE_SPREAD_CELLS)
        return [cell_at(self.world.site.graph, x, y) for x, y in cells]

    def falls(self, event: Event) -> list[tuple[float, Cell]]:
        """The second and the cell at which each wall (WALL_FELL) or building (BUILDING_FELL) fell, in order."""
        log = self.world.log
        entries = log.entries[: log.count]
        falls = entries[entries["event"] == event][["tick", "x", "y"]].tolist()
        return [(fall_tick / TICKS_PER_SECOND, (x, y)) for fall_tick, x, y in falls]

    def step(self) -> None:
        """Play one tick, unless the wave is over."""
        self.planning_seconds = 0.0
        if self.outcome:
            return
        tick.begin_tick(self.siege)
        if self.world.tick % PLANNING_PERIOD_TICKS == 1:
            started = time.perf_counter()
            self._raid_client.plan()
            self.planning_seconds = time.perf_counter() - started
        self.abilities.step()
        if self.kills_to_end_frenzy:
            self.world.troops.wall_dps[self.siege.first_attacker :] *= _FRENZY_GROWTH_PER_TICK
        tick.update_units(self.siege)
        self.path_service.serve_queue()
        tick.finish_tick(self.siege)
        self._check_outcome()

    def _check_outcome(self) -> None:
        site = self.world.site
        if site.graph.hp[site.buildings.cell[BASE]] <= 0:
            self.outcome = "base fell"
        elif self.enemies_left == 0 or (self.seconds_left == 0 and not self.kills_to_end_frenzy):
            self.outcome = "held"
        if self.outcome:
            # The world states its outcome from the attackers' side.
            self.world.outcome = LOST if self.outcome == "held" else WON
            self.world.ended = self.world.tick

    def state_hash(self) -> str:
        """A hash of the world and of every unit's state in its state machine."""
        digest = hashlib.blake2b(state_hash(self.world).encode(), digest_size=16)
        digest.update(self.siege.enemy_machine.state.tobytes())
        digest.update(self.siege.ally_machine.state.tobytes())
        return digest.hexdigest()
