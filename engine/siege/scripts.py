"""Scripted players. They show that Siege is a game, and use only what a person at the window could."""

import contextlib
import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.scenario import Scenario, shapes
from engine.scenario.model import TICKS_PER_SECOND
from engine.siege import construction, rules
from engine.siege.campaign import Campaign, Ending, new_campaign
from engine.siege.fight import Fight, Stance
from engine.siege.maps import Cell
from engine.siege.state import COMMANDER
from engine.siege.wave_result import campaign_after
from engine.sim.unit_table import ATTACKERS

_RING_CELLS = 5
"""From the base to its wall."""
_GLANCE_TICKS = 30
_KEEP_OFF_CELLS = 4.5
_SHY_BELOW = 0.6


class Script(NamedTuple):
    about: str
    build: Callable[[Campaign], Campaign]
    command: Callable[[Fight], None]
    """Called once a second."""


@dataclass(frozen=True)
class Record:
    seed: int
    level: str
    ending: Ending
    waves_held: int
    score: int
    base_health: float
    seconds: float
    """Of fighting."""
    state_hash: str


def _box(game: Campaign, cells: int) -> tuple[Cell, Cell]:
    base = game.fort.buildings[0]
    far = game.fort.building_types[base.type].size - 1 + cells
    return (base.x - cells, base.y - cells), (base.x + far, base.y + far)


def _nearest_camp_first(game: Campaign, cells: Iterable[Cell]) -> list[Cell]:
    return sorted(cells, key=lambda cell: min(math.dist(cell, (camp.x, camp.y)) for camp in game.fort.spawns))


def _try(game: Campaign, *changes: Callable[[Campaign], Campaign]) -> Campaign:
    for change in changes:
        with contextlib.suppress(construction.Refused):
            game = change(game)
    return game


def _ring(strength: int) -> Callable[[Campaign], Campaign]:
    def build(game: Campaign) -> Campaign:
        cells = _nearest_camp_first(game, shapes.rectangle(*_box(game, _RING_CELLS)))
        return construction.build_walls(game, cells, rules.walls_on_sale()[strength].letter)

    return build


def _cannons(game: Campaign) -> Campaign:
    """Round the base, a step away from it: first at the corners, then along the sides."""
    (left, top), (right, bottom) = _box(game, 3)
    right, bottom, middle_x, middle_y = right - 1, bottom - 1, (left + right - 1) // 2, (top + bottom - 1) // 2
    corners = [(x, y) for x in (left, right) for y in (top, bottom)]
    sides = [(left, middle_y), (middle_x, top), (middle_x, bottom), (right, middle_y)]
    for corner in (*_nearest_camp_first(game, corners), *_nearest_camp_first(game, sides)):
        if game.gold >= rules.CANNON_PRICE and not construction.why_cannot_build_cannon(game, corner):
            game = construction.build_cannon(game, corner)
    return game


def _sensible(game: Campaign) -> Campaign:
    """Mend, close a ring of stone, and add cannons."""
    beside = _nearest_camp_first(game, shapes.rectangle(*_box(game, 1)))[0]
    return _try(game, lambda game: construction.post_commander(game, beside), construction.repair, _ring(1), _cannons)


def _walls_only(game: Campaign) -> Campaign:
    return _try(game, construction.repair, _ring(1), _ring(2))


def _stand(_fight: Fight) -> None:
    pass


def _meet_them(fight: Fight) -> None:
    """Keep within the ring, at bow's length from the enemy nearest the base. When hurt, go behind the base."""
    bodies = fight.siege.bodies
    (left, top), (right, bottom) = _box(fight.game, _RING_CELLS - 1)
    enemies = np.flatnonzero(bodies.active & (bodies.team == ATTACKERS))
    if not len(enemies):
        return
    middle = np.array([left + right + 1, top + bottom + 1]) / 2
    ways = np.stack([bodies.x[enemies], bodies.y[enemies]], axis=1) - middle
    way = ways[np.argmin(np.hypot(*ways.T))]
    distance = max(float(np.hypot(*way)), 1e-9)
    out = (
        min(max(distance - _KEEP_OFF_CELLS, 2.2), _RING_CELLS) if fight.commander_health > _SHY_BELOW else -_RING_CELLS
    )
    x, y = (middle + way / distance * out).clip((left, top), (right, bottom))
    if math.dist((x, y), (bodies.x[COMMANDER], bodies.y[COMMANDER])) > 3:
        fight.send_commander(x, y)


SCRIPTS = {
    "idle": Script("Builds nothing and gives no orders", lambda game: game, _stand),
    "walls": Script("A ring of walls, no cannons and no orders", _walls_only, _stand),
    "cannons": Script(
        "Cannons, no walls and no orders", lambda game: _try(game, construction.repair, _cannons), _stand
    ),
    "builder": Script("A ring of stone with cannons inside, and no orders", _sensible, _stand),
    "sensible": Script("The same, and the squad goes to where the enemy is nearest", _sensible, _meet_them),
}


def play(script: Script, land: Scenario, level: str, seed: int) -> Record:
    """A whole game."""
    game = new_campaign(land, level, seed)
    digest = hashlib.blake2b(digest_size=16)
    while game.ending is None:
        fight = Fight(script.build(game), Stance())
        while fight.verdict is None:
            if fight.world.tick % _GLANCE_TICKS == 0:
                script.command(fight)
            fight.step()
        game = campaign_after(fight)
        digest.update(fight.state_hash().encode())
    seconds = game.ticks / TICKS_PER_SECOND
    return Record(seed, game.level, game.ending, game.wave, game.score, fight.base_health, seconds, digest.hexdigest())
