"""Lays out the field for a wave."""

import dataclasses
import math
from typing import Any, TypeVar

import numpy as np

from engine.crowd.chokepoints import new_chokepoints
from engine.crowd.decisions.state_machine import new_state_machine
from engine.crowd.decisions.weighted_choice import new_decision_weights
from engine.grid.graph import cell_at
from engine.kernels import NONE, Bundle, ints
from engine.kernels.random import Random
from engine.scenario.model import TICKS_PER_SECOND, Scenario
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.construction import can_stand
from engine.siege.maps import base_ring, bridges_of
from engine.siege.state import COMMANDER, Fighters, Marches, PathRequests, SiegeState, Terms
from engine.siege.tick import set_up
from engine.siege.transitions import ALLY_TRANSITIONS, ENEMY_TRANSITIONS
from engine.sim.movement.steered import bodies_for
from engine.sim.unit_table import DEFENDERS, PENDING, add_unit
from engine.sim.world import new_world

_MOST_GATES = 20
_RAW_CELLS = 160
_Columns = TypeVar("_Columns", bound=Bundle)


def _columns(shape: type[_Columns], rows: int, **given: Any) -> _Columns:
    """A bundle of arrays this long. Those of ints begin as NONE, and the others as 0."""
    columns = shape.zeros(rows, **given)
    for name, column in columns.fields():
        if name not in given and getattr(column, "dtype", None) == np.int32:
            column[:] = NONE
    return columns


def _terms(level: rules.Level) -> Terms:
    return Terms(
        bow_cells=rules.BOW_CELLS,
        sword_cells=rules.SWORD_CELLS,
        backstab=rules.BACKSTAB,
        retreat_below=rules.RETREAT_BELOW,
        commander_worth=rules.COMMANDER_WORTH,
        sight_cells=level.sight_cells,
        shares_targets=level.shares_targets,
        pincers=level.pincers,
        wary=level.planner == "army",
    )


def new_siege_state(game: Campaign, scenario: Scenario, formation: int, defended: bool) -> SiegeState:
    level = rules.LEVELS[game.level]
    defenders = 1 + rules.ALLIES
    world = new_world(scenario, extra_units=defenders)
    graph = world.site.graph
    bodies = len(world.troops.x)
    cells = len(graph.access)
    seed = game.seed * len(rules.WAVES) + game.wave
    siege = SiegeState(
        world=world,
        bodies=bodies_for(world, ~seed),
        gates=new_chokepoints(_MOST_GATES, bodies, cells),
        enemies=new_state_machine(ENEMY_TRANSITIONS, bodies),
        allies=new_state_machine(ALLY_TRANSITIONS, bodies),
        decisions=new_decision_weights(bodies, level.weights, math.ceil(level.reaction_seconds * TICKS_PER_SECOND)),
        terms=_terms(level),
        fighters=_columns(Fighters, bodies),
        marches=_columns(Marches, bodies),
        path_requests=_columns(PathRequests, bodies, raw=ints((bodies, _RAW_CELLS)), raw_count=ints(bodies)),
        wary_graph=dataclasses.replace(graph, cost=graph.cost.copy()),
        danger=np.zeros(cells),
        gate_at=ints(cells, NONE),
        spotted=ints(bodies, -TICKS_PER_SECOND),
        found=ints(bodies),
        cells=ints(cells),
        random=Random(seed),
        first_attacker=defenders,
        formation=formation,
    )
    _add_defenders(siege, game, 1 + game.allies if defended else 0)
    first = scenario.deployments[0]
    bearing = math.atan2(first.y - game.post[1], first.x - game.post[0])
    bridges = np.array([[cell_at(graph, *end) for end in ends] for ends in bridges_of(game.land)], np.int32)
    facing = math.cos(bearing), math.sin(bearing)
    set_up(siege, bridges.reshape(-1, 2), cell_at(graph, *game.post), facing)
    return siege


def _add_defenders(siege: SiegeState, game: Campaign, present: int) -> None:
    """Give the defenders their rows, and the allies their posts round the base. Only the first are `present`."""
    troops = siege.world.troops
    post = cell_at(siege.world.site.graph, *game.post)
    for stats in (rules.COMMANDER, *[rules.ALLY] * rules.ALLIES):
        unit = add_unit(troops, post, 0.0, 0.0, 0, (stats.speed, stats.dps, stats.hp))
        troops.team[unit] = DEFENDERS
    troops.state[present : troops.count] = PENDING
    troops.alive = present
    base = game.fort.buildings[0]
    middle = (game.fort.building_types[base.type].size - 1) / 2
    ring = [cell for cell in base_ring(game.fort) if can_stand(game.fort, cell)] or [game.post]
    ring.sort(key=lambda cell: math.atan2(cell[1] - base.y - middle, cell[0] - base.x - middle))
    posts = [ring[place * len(ring) // rules.ALLIES] for place in range(rules.ALLIES)]
    siege.fighters.home[COMMANDER + 1 : siege.first_attacker] = [
        cell_at(siege.world.site.graph, *post) for post in posts
    ]
