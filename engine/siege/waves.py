"""What the next wave is made of, and when and from which camps it comes."""

import itertools
import math
import random
import statistics
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from engine.nav.navgrid import NavGrid
from engine.scenario import Scenario, limits
from engine.scenario.model import Deployment, Spawn, UnitType
from engine.siege import rules
from engine.siege.battlefield import battlefield_of
from engine.siege.campaign import Campaign
from engine.siege.map_queries import Cell, cells_around_base
from engine.siege.rulebook import Wave
from engine.sim.danger import danger_map
from engine.sim.site import new_site
from engine.sim.site_grid import copy_as_nav_grid

_ENDLESS_THEME_WAVES = 3
"""A wave after the last has any theme of the last this many."""
_NEVER_SECONDS = limits.SECONDS
"""Hordes are scheduled for this time, so that they have rows in the unit table but do not land until called."""
_HITTERS_PER_WALL = 4
"""About this many enemies can strike one wall at once."""
_STEP_COST_PER_DPS = 0.03
"""The extra cost of a cell, in cells of plain ground, for each point of damage a second that guns deal there."""
_CAMP_COST_JITTER = (0.96, 1.04)
"""Each camp's cost is multiplied by a random number in this range, so that nearly equal camps all get used."""
_SPEED_JITTER_CELLS_PER_S = 1.2
"""Up to this much is added to each speed before the enemies are sorted by it, so that the types mix."""
_MAIN_CAMP_SHARES = 2
"""The cheapest camp sends this many enemies for each one that another camp sends."""
_CAMP_RADIUS_CELLS = 2.5
_MIN_LANDINGS_PER_SECOND = 12
_MAX_LANDING_SECONDS = 7


class Army(NamedTuple):
    """The make-up of a wave."""

    theme: str
    counts: dict[str, int]
    toughness: float
    """Multiplies the enemies' hit points. It is 1 until an endless wave outgrows `rules.MAX_ENEMIES_PER_WAVE`."""


class FrontLine(NamedTuple):
    """What a wave's routes are priced by."""

    speed: float
    """The mean of its enemies' speeds."""
    wall_dps: float
    building_dps: float
    """The damage a second that it can deal to one wall, and to one building."""


def wave_entry(campaign: Campaign) -> Wave:
    """The rulebook's entry for the next wave. Past the end of its table, the last one grows."""
    book = campaign.rulebook
    waves_past_last = campaign.wave - len(book.waves) + 1
    if waves_past_last <= 0:
        return book.waves[campaign.wave]
    last = book.waves[-1]
    themes = dict.fromkeys(theme for wave in book.waves[-_ENDLESS_THEME_WAVES:] for theme in wave.themes)
    return replace(last, strength=last.strength * book.endless_growth**waves_past_last, themes=tuple(themes))


def next_army(campaign: Campaign) -> Army:
    """Who comes in the next wave. It depends on the seed and the level, and on nothing that the player does."""
    book = campaign.rulebook
    wave = wave_entry(campaign)
    rng = random.Random(f"army {campaign.seed} {campaign.wave}")
    theme = rng.choice(wave.themes)
    shares = {name: share * (1 + book.variation * rng.uniform(-1, 1)) for name, share in book.themes[theme].items()}
    strength = wave.strength * book.level_strengths.get(campaign.level, 1.0)
    strength_per_share = strength / sum(shares.values())
    numbers = {name: share * strength_per_share / book.enemies[name].threat for name, share in shares.items()}
    toughness = max(sum(numbers.values()) / rules.MAX_ENEMIES_PER_WAVE, 1.0)
    counts = {name: max(round(numbers[name] / toughness), 1) for name in book.enemies if name in numbers}
    return Army(theme, counts, toughness)


def front_line(campaign: Campaign) -> FrontLine:
    """The figures of the next wave."""
    counts = next_army(campaign).counts
    types = [campaign.rulebook.enemies[name].unit_type() for name in counts]
    weights = list(counts.values())
    speed = statistics.fmean([unit_type.speed for unit_type in types], weights)
    wall_dps = statistics.fmean([unit_type.dps_to_walls for unit_type in types], weights)
    building_dps = statistics.fmean([unit_type.dps for unit_type in types], weights)
    return FrontLine(speed, _HITTERS_PER_WALL * wall_dps, _HITTERS_PER_WALL * building_dps)


def _camps_cheapest_first(campaign: Campaign, grid: NavGrid, rng: random.Random) -> list[Spawn]:
    front = front_line(campaign)
    costs = grid.flow_field(cells_around_base(campaign.map), speed=front.speed, dps=front.wall_dps).costs
    cost_by_camp = {camp: costs[camp.y, camp.x] * rng.uniform(*_CAMP_COST_JITTER) for camp in campaign.map.spawns}
    return sorted(cost_by_camp, key=lambda camp: cost_by_camp[camp])


def cells_near(grid: NavGrid, camps: list[Spawn], walk_cells: float) -> list[Cell]:
    """The open cells within a short walk of these camps."""
    costs = grid.flow_field([(camp.x, camp.y) for camp in camps], limit=walk_cells).costs
    ys, xs = np.nonzero(costs < math.inf)
    return list(zip(xs.tolist(), ys.tolist(), strict=True))


def _deployments_on(cells: list[Cell], enemies: list[str], rng: random.Random) -> list[Deployment]:
    """Land enemies one after another, on each of a camp's cells in turn."""
    per_second = max(_MIN_LANDINGS_PER_SECOND, len(enemies) / _MAX_LANDING_SECONDS)
    places = itertools.cycle(rng.sample(cells, len(cells)))
    return [Deployment(name, *next(places), time=index / per_second) for index, name in enumerate(enemies)]


def _unit_types(campaign: Campaign, toughness: float) -> dict[str, UnitType]:
    """The rulebook's enemies, in its order."""
    enemies = campaign.rulebook.enemies
    return {
        name: replace(entry.unit_type(), hp=min(entry.hp * toughness, limits.HP)) for name, entry in enemies.items()
    }


def wave_scenario(campaign: Campaign, hordes: int = 0) -> tuple[Scenario, dict[Spawn, int]]:
    """The campaign's map with the next wave's deployments, and how many enemies come from each camp.

    The wave comes from the camps with the cheapest ways to the base, which count the walk, the walls and the fire. The
    scenario also has room for this many hordes.
    """
    rng = random.Random(f"wave {campaign.seed} {campaign.wave}")
    battlefield = battlefield_of(campaign)
    site = new_site(battlefield)
    grid = copy_as_nav_grid(site)
    grid_under_fire = copy_as_nav_grid(site, extra_cost=_STEP_COST_PER_DPS * danger_map(site))
    camps = _camps_cheapest_first(campaign, grid_under_fire, rng)[: wave_entry(campaign).camps]
    army = next_army(campaign)
    unit_types = _unit_types(campaign, army.toughness)
    enemies = [name for name, count in army.counts.items() for _ in range(count)]
    # The slowest set out first, so that all arrive at about the same time.
    enemies.sort(key=lambda name: unit_types[name].speed + rng.uniform(0, _SPEED_JITTER_CELLS_PER_S))
    groups: dict[Spawn, list[str]] = {camp: [] for camp in camps}
    turns = itertools.cycle([camps[0]] * _MAIN_CAMP_SHARES + camps[1:])
    for name in enemies:
        groups[next(turns)].append(name)
    deployments = []
    for camp, group in groups.items():
        deployments += _deployments_on(cells_near(grid, [camp], _CAMP_RADIUS_CELLS), group, rng)
    if hordes:
        count = hordes * rules.HORDE_SIZE
        deployments.append(Deployment(campaign.rulebook.test_horde, camps[0].x, camps[0].y, count, _NEVER_SECONDS))
    scenario = replace(battlefield, unit_types=unit_types, deployments=tuple(deployments))
    return scenario, {camp: len(group) for camp, group in groups.items()}
