"""The table of waves, and when and from which camps their enemies come. These are the same on every level."""

import random

from msgspec.structs import replace

from engine.scenario import Scenario, limits
from engine.scenario.model import Deployment, Spawn
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.map_queries import cells_around_base
from engine.sim.danger import danger_map
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid

WAVES = (
    {"fast": 3, "balanced": 5},
    {"fast": 6, "balanced": 8},
    {"fast": 6, "balanced": 11, "heavy": 2},
    {"fast": 12, "balanced": 14, "heavy": 3},
    {"fast": 12, "balanced": 19, "heavy": 5},
    {"fast": 18, "balanced": 24, "heavy": 7},
    {"fast": 22, "balanced": 30, "heavy": 11},
)
"""How many enemies of each type are in each wave."""

_NEVER_SECONDS = limits.SECONDS
"""Hordes are scheduled for this time, so that they have rows in the unit table but do not land until called."""
_TYPICAL_GROUP_SIZE = 4
"""The way from a camp is priced for this many balanced enemies, who break walls together."""
_STEP_COST_PER_DPS = 0.03
"""The extra cost of a cell, in cells of plain ground, for each point of damage a second that cannons deal there."""
_CAMP_COST_JITTER = (0.985, 1.015)
"""Each camp's cost is multiplied by a random number in this range, so that nearly equal camps all get used."""
_SPEED_JITTER_CELLS_PER_S = 0.9
"""Up to this much is added to each speed before the enemies are sorted by it, so that the types mix a little."""
_FIRST_SPLIT_WAVE = 3
_SECOND_CAMP_ONE_IN = 3
"""From the wave with the first index on, one enemy in this many comes from the second cheapest camp."""
_ENEMIES_PER_LANDING = 3
_SECONDS_BETWEEN_LANDINGS = 0.45


def _camps_cheapest_first(campaign: Campaign, rng: random.Random) -> list[Spawn]:
    """The camps, sorted by the cost of reaching the base. It counts the walk, the walls and the cannon fire."""
    site = new_site(campaign.map)
    typical = rules.ENEMY_TYPES["balanced"]
    grid = copy_as_nav_grid(site, extra_cost=_STEP_COST_PER_DPS * danger_map(site))
    goals = cells_around_base(campaign.map)
    costs = grid.flow_field(goals, speed=typical.speed, dps=_TYPICAL_GROUP_SIZE * typical.dps).costs
    cost_by_camp = {camp: costs[camp.y, camp.x] * rng.uniform(*_CAMP_COST_JITTER) for camp in campaign.map.spawns}
    return sorted(cost_by_camp, key=lambda camp: cost_by_camp[camp])


def _deployments_from(camp: Spawn, enemies: list[str]) -> list[Deployment]:
    return [
        Deployment(name, camp.x, camp.y, time=index // _ENEMIES_PER_LANDING * _SECONDS_BETWEEN_LANDINGS)
        for index, name in enumerate(enemies)
    ]


def wave_scenario(campaign: Campaign, hordes: int = 0) -> Scenario:
    """The campaign's map with the next wave's deployments, and with room for this many hordes."""
    rng = random.Random(f"wave {campaign.seed} {campaign.wave}")
    camps = _camps_cheapest_first(campaign, rng)
    enemies = [name for name, count in WAVES[campaign.wave].items() for _ in range(count)]
    # The slowest set out first, so that all arrive at about the same time.
    enemies.sort(key=lambda name: rules.ENEMY_TYPES[name].speed + rng.uniform(0, _SPEED_JITTER_CELLS_PER_S))
    if campaign.wave >= _FIRST_SPLIT_WAVE and len(camps) > 1:
        main_group = [name for index, name in enumerate(enemies) if index % _SECOND_CAMP_ONE_IN != 0]
        second_group = enemies[::_SECOND_CAMP_ONE_IN]
        deployments = _deployments_from(camps[0], main_group) + _deployments_from(camps[1], second_group)
    else:
        deployments = _deployments_from(camps[0], enemies)
    if hordes:
        count = hordes * rules.HORDE_SIZE
        deployments.append(Deployment(rules.HORDE_TYPE, camps[0].x, camps[0].y, count, _NEVER_SECONDS))
    return replace(campaign.map, deployments=tuple(deployments))
