"""The Commander's abilities in one wave: when each is ready, and what it does."""

import math
from typing import NamedTuple

import numpy as np

from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege.campaign import Campaign
from engine.siege.rulebook import Ability
from engine.siege.state import COMMANDER, SiegeState
from engine.siege.systems.attacks import hit_circle
from engine.sim.site import centre_of

FLIGHT_SECONDS = 0.4
"""An ability that is aimed takes effect after this long."""


class Cast(NamedTuple):
    """One use of an ability."""

    name: str
    x: float
    y: float
    lands_tick: int


class Abilities:
    def __init__(self, siege: SiegeState, campaign: Campaign) -> None:
        self._siege = siege
        self.by_name = {name: campaign.upgraded(name, entry) for name, entry in campaign.rulebook.abilities.items()}
        self.casts: list[Cast] = []
        self._ready_tick = dict.fromkeys(self.by_name, 0)
        self._casts_by_tick: dict[int, list[Cast]] = {}
        self._usual_gun_dps = siege.world.site.buildings.dps.copy()
        self._boost_ends_tick = 0

    def seconds_until_ready(self, name: str) -> float:
        return max(self._ready_tick[name] - self._siege.world.tick, 0) / TICKS_PER_SECOND

    def is_ready(self, name: str) -> bool:
        """Whether its cooldown is over, in a wave that is under way, with the Commander on his feet."""
        is_able = not self._siege.world.outcome and self._siege.bodies.active[COMMANDER]
        return bool(is_able) and not self.seconds_until_ready(name)

    def centre_for(self, name: str, aim: tuple[float, float] | None) -> tuple[float, float]:
        """Where an ability would fall: as near to the aim as its reach allows."""
        bodies = self._siege.bodies
        x, y = float(bodies.x[COMMANDER]), float(bodies.y[COMMANDER])
        if aim is None or aim == (x, y):
            return x, y
        share = min(self.by_name[name].reach / math.dist(aim, (x, y)), 1.0)
        return x + share * (aim[0] - x), y + share * (aim[1] - y)

    def use(self, name: str, aim: tuple[float, float] | None = None) -> bool:
        """Use an ability, if it is ready. Returns whether it was used."""
        world = self._siege.world
        if not self.is_ready(name):
            return False
        ability = self.by_name[name]
        self._ready_tick[name] = world.tick + round(ability.cooldown * TICKS_PER_SECOND)
        delay_ticks = round(FLIGHT_SECONDS * TICKS_PER_SECOND) if ability.reach else 1
        cast = Cast(name, *self.centre_for(name, aim), world.tick + delay_ticks)
        self.casts.append(cast)
        self._casts_by_tick.setdefault(cast.lands_tick, []).append(cast)
        return True

    def step(self) -> None:
        """Apply the casts that land in this tick, and end a boost that has run out."""
        world = self._siege.world
        if world.tick == self._boost_ends_tick:
            world.site.buildings.dps[:] = self._usual_gun_dps
        for cast in self._casts_by_tick.pop(world.tick, ()):
            ability = self.by_name[cast.name]
            if ability.damage or ability.knock_back:
                hit_circle(self._siege, cast.x, cast.y, ability.radius, ability.damage, ability.knock_back)
            if ability.healing:
                self._heal(cast, ability)
            if ability.gun_boost:
                self._boost_guns(cast, ability)

    def _heal(self, cast: Cast, ability: Ability) -> None:
        bodies = self._siege.bodies
        troops = self._siege.world.troops
        rows = np.flatnonzero(bodies.active[: self._siege.first_attacker])
        rows = rows[np.hypot(bodies.x[rows] - cast.x, bodies.y[rows] - cast.y) <= ability.radius]
        full_hp = troops.full_hp[rows]
        troops.hp[rows] = np.minimum(troops.hp[rows] + ability.healing * full_hp, full_hp)

    def _boost_guns(self, cast: Cast, ability: Ability) -> None:
        world = self._siege.world
        buildings = world.site.buildings
        for building, cell in enumerate(buildings.cell.tolist()):
            if math.dist(centre_of(world.site, cell), (cast.x, cast.y)) <= ability.radius:
                buildings.dps[building] = self._usual_gun_dps[building] * (1 + ability.gun_boost)
        self._boost_ends_tick = world.tick + max(round(ability.seconds * TICKS_PER_SECOND), 1)

    def boosted_guns(self) -> np.ndarray:
        """The indexes of the buildings whose fire is boosted now."""
        return np.flatnonzero(self._siege.world.site.buildings.dps > self._usual_gun_dps)
