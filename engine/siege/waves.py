"""Who comes in a wave, and from where. The level has no say in it."""

import random

from msgspec.structs import replace

from engine.scenario import Scenario, limits
from engine.scenario.model import Deployment, Spawn
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.maps import base_ring
from engine.sim.danger import danger_map
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid

NEVER_SECONDS = limits.SECONDS
"""When the hordes would land if nobody called them."""
_CREW = 4
"""A weak point is judged for this many ordinary attackers."""
_CELLS_A_DPS = 0.03
"""How much longer a step seems for each point of damage a second that falls on it."""
_FEINT_FROM_WAVE = 3
_FEINT_EVERY = 3
_RANK = 3
_RANK_SECONDS = 0.45


def camps_by_weakness(game: Campaign, dice: random.Random) -> list[Spawn]:
    """First the camp with the cheapest way to the base, counting the walk, the walls and the fire on the way."""
    site = new_site(game.fort)
    ordinary = rules.ENEMIES["balanced"]
    grid = copy_as_nav_grid(site, _CELLS_A_DPS * danger_map(site))
    costs = grid.flow_field(base_ring(game.fort), speed=ordinary.speed, dps=_CREW * ordinary.dps).costs
    guesses = {camp: costs[camp.y, camp.x] * dice.uniform(0.985, 1.015) for camp in game.fort.spawns}
    return sorted(guesses, key=guesses.__getitem__)


def wave_scenario(game: Campaign, hordes: int = 0) -> Scenario:
    """The next wave as a battle. The slow set out first, so that all arrive at about the same time."""
    dice = random.Random(f"wave {game.seed} {game.wave}")
    camps = camps_by_weakness(game, dice)
    roll = [name for name, count in zip(rules.ENEMIES, rules.WAVES[game.wave], strict=False) for _ in range(count)]
    roll.sort(key=lambda name: rules.ENEMIES[name].speed + dice.uniform(0, 0.9))
    columns = [roll]
    if game.wave >= _FEINT_FROM_WAVE and len(camps) > 1:
        columns = [[name for place, name in enumerate(roll) if place % _FEINT_EVERY], roll[::_FEINT_EVERY]]
    landings = [
        Deployment(name, camp.x, camp.y, time=place // _RANK * _RANK_SECONDS)
        for camp, column in zip(camps, columns, strict=False)
        for place, name in enumerate(column)
    ]
    if hordes:
        landings.append(Deployment(rules.RABBLE, camps[0].x, camps[0].y, hordes * rules.HORDE, NEVER_SECONDS))
    return replace(game.fort, deployments=tuple(landings))
