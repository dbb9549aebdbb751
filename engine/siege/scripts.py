"""Scripted players, for measuring the game's balance. They do only what a person at the window could do."""

import contextlib
import functools
import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.scenario import Scenario, shapes
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import construction, rules
from engine.siege.campaign import Campaign, Ending, new_campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.map_queries import Cell
from engine.siege.repairs import repair
from engine.siege.state import BASE, COMMANDER, MIN_DISTANCE_CELLS
from engine.siege.wave_result import campaign_after
from engine.sim.unit_table import ATTACKERS

_STONE = 1
_IRON = 2
"""Indexes into `rules.walls_on_sale()`."""
_WALL_RING_CELLS = 5
_CANNON_RING_CELLS = 3
"""How far from the base the walls and the cannons are built."""
_STAND_OFF_CELLS = 4.5
"""The Commander keeps this far from the enemy, which is within his archers' range."""
_MIN_ADVANCE_CELLS = 2.2
"""He stands at least this far from the centre of the base, so as to be outside it."""
_HIDE_BELOW_HEALTH = 0.6
_MIN_MOVE_CELLS = 3
"""A shorter move is not worth making, because archers do not shoot while they walk."""


class Script(NamedTuple):
    build: Callable[[Campaign], Campaign]
    """Spends gold before each wave."""
    command: Callable[[Fight], None]
    """Gives orders once a second during a wave."""


@dataclass(frozen=True)
class Record:
    """The result of one game."""

    seed: int
    level: str
    ending: Ending
    waves_held: int
    score: int
    base_health: float
    seconds: float
    """The total length of the waves."""
    state_hash: str


def _box_around_base(campaign: Campaign, margin_cells: int) -> tuple[Cell, Cell]:
    """The top-left and bottom-right cells of the base with a margin on every side."""
    base = campaign.map.buildings[BASE]
    far_offset = campaign.map.building_types[base.type].size - 1 + margin_cells
    return (base.x - margin_cells, base.y - margin_cells), (base.x + far_offset, base.y + far_offset)


def _nearest_to_camps_first(campaign: Campaign, cells: Iterable[Cell]) -> list[Cell]:
    camps = [(camp.x, camp.y) for camp in campaign.map.spawns]
    return sorted(cells, key=lambda cell: min(math.dist(cell, camp) for camp in camps))


def _ring_around_base(campaign: Campaign, margin_cells: int) -> list[Cell]:
    return _nearest_to_camps_first(campaign, shapes.rectangle(*_box_around_base(campaign, margin_cells)))


def _try_each(campaign: Campaign, *actions: Callable[[Campaign], Campaign]) -> Campaign:
    """Apply the actions in order, and skip those that are refused."""
    for action in actions:
        with contextlib.suppress(construction.Refused):
            campaign = action(campaign)
    return campaign


def _build_wall_ring(campaign: Campaign, material: int) -> Campaign:
    letter = rules.walls_on_sale()[material].letter
    return construction.build_walls(campaign, _ring_around_base(campaign, _WALL_RING_CELLS), letter)


_build_stone_ring = functools.partial(_build_wall_ring, material=_STONE)
_build_iron_ring = functools.partial(_build_wall_ring, material=_IRON)


def _build_cannons(campaign: Campaign) -> Campaign:
    """Build cannons round the base with a gap of one cell, first at the corners and then along the sides."""
    (left, top), (right, bottom) = _box_around_base(campaign, _CANNON_RING_CELLS)
    # A cannon is two cells wide, and is placed by its top-left cell.
    right -= 1
    bottom -= 1
    middle_x = (left + right) // 2
    middle_y = (top + bottom) // 2
    corners = [(x, y) for x in (left, right) for y in (top, bottom)]
    sides = [(left, middle_y), (middle_x, top), (middle_x, bottom), (right, middle_y)]
    for cell in _nearest_to_camps_first(campaign, corners) + _nearest_to_camps_first(campaign, sides):
        if campaign.gold >= rules.CANNON_PRICE and not construction.why_cannot_build_cannon(campaign, cell):
            campaign = construction.build_cannon(campaign, cell)
    return campaign


def _place_commander_by_base(campaign: Campaign) -> Campaign:
    return construction.place_commander(campaign, _ring_around_base(campaign, 1)[0])


def _buy_nothing(campaign: Campaign) -> Campaign:
    return campaign


def _buy_walls(campaign: Campaign) -> Campaign:
    return _try_each(campaign, repair, _build_stone_ring, _build_iron_ring)


def _buy_cannons(campaign: Campaign) -> Campaign:
    return _try_each(campaign, repair, _build_cannons)


def _buy_walls_and_cannons(campaign: Campaign) -> Campaign:
    return _try_each(campaign, _place_commander_by_base, repair, _build_stone_ring, _build_cannons)


def _give_no_orders(_fight: Fight) -> None:
    pass


def _meet_nearest_enemy(fight: Fight) -> None:
    """Move the Commander, inside the walls, towards the enemy nearest the base. When he is hurt, hide him behind it."""
    bodies = fight.siege.bodies
    enemies = np.flatnonzero(bodies.active & (bodies.team == ATTACKERS))
    if len(enemies) == 0:
        return
    (left, top), (right, bottom) = _box_around_base(fight.campaign, _WALL_RING_CELLS - 1)
    centre = np.array([left + right + 1, top + bottom + 1]) / 2
    offsets = np.stack([bodies.x[enemies], bodies.y[enemies]], axis=1) - centre
    to_enemy = offsets[np.argmin(np.hypot(*offsets.T))]
    enemy_distance = max(float(np.hypot(*to_enemy)), MIN_DISTANCE_CELLS)
    if fight.commander_health > _HIDE_BELOW_HEALTH:
        advance_cells = min(max(enemy_distance - _STAND_OFF_CELLS, _MIN_ADVANCE_CELLS), _WALL_RING_CELLS)
    else:
        advance_cells = -_WALL_RING_CELLS
    destination = centre + to_enemy / enemy_distance * advance_cells
    x, y = destination.clip((left, top), (right, bottom))
    if math.dist((x, y), (bodies.x[COMMANDER], bodies.y[COMMANDER])) > _MIN_MOVE_CELLS:
        fight.send_commander(x, y)


SCRIPTS = {
    "idle": Script(_buy_nothing, _give_no_orders),
    "walls": Script(_buy_walls, _give_no_orders),
    "cannons": Script(_buy_cannons, _give_no_orders),
    "builder": Script(_buy_walls_and_cannons, _give_no_orders),
    "sensible": Script(_buy_walls_and_cannons, _meet_nearest_enemy),
}


def play(script: Script, scenario: Scenario, level: str, seed: int) -> Record:
    """Let a script play a whole game."""
    campaign = new_campaign(scenario, level, seed)
    digest = hashlib.blake2b(digest_size=16)
    while campaign.ending is None:
        fight = Fight(script.build(campaign), FightOptions())
        while fight.outcome is None:
            if fight.world.tick % TICKS_PER_SECOND == 0:
                script.command(fight)
            fight.step()
        campaign = campaign_after(fight)
        digest.update(fight.state_hash().encode())
    return Record(
        seed=seed,
        level=campaign.level,
        ending=campaign.ending,
        waves_held=campaign.wave,
        score=campaign.score,
        base_health=fight.base_health,
        seconds=campaign.ticks / TICKS_PER_SECOND,
        state_hash=digest.hexdigest(),
    )
