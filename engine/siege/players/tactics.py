"""How a scripted player commands the squad. Each of `TACTICS` is called twice a second during a wave."""

import functools
import math
from collections.abc import Callable

import numpy as np

from engine.kernels import NONE, FloatTable
from engine.siege.fight import Fight, FightOptions
from engine.siege.map_queries import base_centre
from engine.siege.state import COMMANDER, MIN_DISTANCE_CELLS
from engine.sim.site import centre_of, stands

_STAND_OFF_CELLS = 2.0
"""The Commander keeps this far from the enemy, which is near enough to slam it from behind a wall."""
_LEASH_CELLS = 3.5
"""While the enemy is strong, he goes no farther than this from the building that it threatens."""
_SALLY_BELOW_ENEMIES = 14
_HIDE_BELOW_HEALTH = 0.3
_MIN_MOVE_CELLS = 2
"""A shorter move is not worth making, because archers do not shoot while they walk."""
_MIN_VICTIMS = 6
"""An ability is saved for this many enemies, or for half of those that are left."""
_MAX_AIMS = 24
_MIN_FIRING_GUNS = 2


def _give_no_orders(_fight: Fight) -> None:
    pass


def _guard_the_base(fight: Fight) -> None:
    fight.set_options(FightOptions(guarding=True))


def _enemy_positions(fight: Fight) -> FloatTable:
    bodies = fight.siege.bodies
    enemies = fight.siege.first_attacker + np.flatnonzero(bodies.active[fight.siege.first_attacker :])
    return np.column_stack([bodies.x[enemies], bodies.y[enemies]])


def _distances(points: FloatTable, others: FloatTable) -> FloatTable:
    """[point, other]"""
    return np.hypot(points[:, None, 0] - others[:, 0], points[:, None, 1] - others[:, 1])


def _use_abilities(fight: Fight, enemies: FloatTable, commander: FloatTable) -> None:
    """Use each ability that is ready where it does the most, if that is enough."""
    abilities = fight.abilities
    for name, ability in abilities.by_name.items():
        if abilities.seconds_until_ready(name):
            continue
        if ability.gun_boost:
            site = fight.world.site
            firing = site.buildings.cell[site.buildings.aim != NONE].tolist()
            near = sum(math.dist(centre_of(site, cell), commander) <= ability.radius for cell in firing)
            if near >= _MIN_FIRING_GUNS:
                abilities.use(name)
            continue
        in_reach = enemies[np.hypot(*(enemies - commander).T) <= ability.reach]
        aims = np.vstack([commander, in_reach[:: len(in_reach) // _MAX_AIMS + 1]])
        victims = (_distances(aims, enemies) <= ability.radius).sum(axis=1)
        if victims.max() >= min(_MIN_VICTIMS, fight.enemies_left / 2):
            x, y = aims[victims.argmax()].tolist()
            abilities.use(name, (x, y))


def _destination(fight: Fight, enemies: FloatTable, leash_cells: float) -> FloatTable:
    """Between the building that is most in danger and its nearest enemy. A Commander who is badly hurt goes home."""
    if fight.commander_health < _HIDE_BELOW_HEALTH:
        return np.array(base_centre(fight.scenario)) + 0.5
    site = fight.world.site
    cells = np.delete(site.buildings.cell, fight.campaign.mines()).tolist()
    buildings = np.array([centre_of(site, cell) for cell in cells if stands(site, cell)])
    distances = _distances(buildings, enemies)
    building, enemy = np.unravel_index(distances.argmin(), distances.shape)
    distance = max(distances[building, enemy], MIN_DISTANCE_CELLS)
    is_sallying = fight.enemies_left < _SALLY_BELOW_ENEMIES
    advance_cells = distance if is_sallying else min(max(distance - _STAND_OFF_CELLS, 0), leash_cells)
    destination: FloatTable = buildings[building] + (enemies[enemy] - buildings[building]) * advance_cells / distance
    return destination


def _command(fight: Fight, leash_cells: float) -> None:
    """Meet the enemy, use the abilities on its crowds, and go out after the last few."""
    bodies = fight.siege.bodies
    enemies = _enemy_positions(fight)
    if len(enemies) == 0 or not bodies.active[COMMANDER]:
        return
    commander = np.array([bodies.x[COMMANDER], bodies.y[COMMANDER]])
    _use_abilities(fight, enemies, commander)
    x, y = _destination(fight, enemies, leash_cells).tolist()
    if math.dist((x, y), commander) > _MIN_MOVE_CELLS:
        fight.send_commander(x, y)


TACTICS: dict[str, Callable[[Fight], None]] = {
    "idle": _give_no_orders,
    "guard": _guard_the_base,
    "command": functools.partial(_command, leash_cells=_LEASH_CELLS),
    "charge": functools.partial(_command, leash_cells=math.inf),
}
