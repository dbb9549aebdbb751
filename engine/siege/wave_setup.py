"""Builds the `SiegeState` with which a wave begins."""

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
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.siege import rules
from engine.siege.battlefield import standing_gates
from engine.siege.campaign import Campaign
from engine.siege.map_queries import base_centre, can_stand, cells_around_base, find_bridges
from engine.siege.rulebook import Rulebook
from engine.siege.state import (
    COMMANDER,
    FIRST_ALLY,
    CombatState,
    MarchState,
    PathRequests,
    SiegeState,
    Traits,
    WaveSettings,
)
from engine.siege.tick import set_up
from engine.siege.transitions import ALLY_TRANSITIONS, ENEMY_TRANSITIONS
from engine.sim.movement.steered import bodies_for
from engine.sim.unit_table import DEFENDERS, PENDING, add_unit
from engine.sim.world import new_world

_MAX_CHOKEPOINTS = 20
"""Bridges and breaches together. Units walk through any later breach without reserving a slot."""
_MAX_RAW_PATH_CELLS = 160
"""The overlay shows no more of a path than this."""
_LONG_AGO_TICK = -TICKS_PER_SECOND

_Component = TypeVar("_Component", bound=Bundle)


def _new_component(component_type: type[_Component], rows: int, **given: Any) -> _Component:
    """A bundle in which each array that is not given has this many rows, of NONE for integers and 0 otherwise."""
    component = component_type.zeros(rows, **given)
    for name, column in component.fields():
        if name not in given and getattr(column, "dtype", None) == np.int32:
            column[:] = NONE
    return component


def _settings_for(level: rules.Level) -> WaveSettings:
    return WaveSettings(
        melee_range_cells=rules.MELEE_RANGE_CELLS,
        backstab_multiplier=rules.BACKSTAB_MULTIPLIER,
        retreat_below_health=rules.RETREAT_BELOW_HEALTH,
        commander_priority=rules.COMMANDER_PRIORITY,
        commander_return_ticks=rules.COMMANDER_RETURN_SECONDS * TICKS_PER_SECOND,
        sight_cells=level.sight_cells,
        shares_targets=level.shares_targets,
        uses_pincers=level.uses_pincers,
        avoids_fire=level.planner == "army",
    )


def _traits_in(book: Rulebook) -> Traits:
    """The scenario of a wave lists its unit types in the order of the rulebook's enemies."""
    enemies = book.enemies.values()
    return Traits(
        radius=np.array([enemy.radius for enemy in enemies]),
        mass=np.array([enemy.mass for enemy in enemies]),
        fights=np.array([enemy.fights for enemy in enemies]),
        retreats=np.array([enemy.retreats for enemy in enemies]),
        raids=np.array([enemy.raids for enemy in enemies]),
    )


def new_siege_state(campaign: Campaign, scenario: Scenario, formation: int, with_defenders: bool) -> SiegeState:
    """The state before the first tick of a wave. `scenario` comes from `wave_scenario`."""
    level = rules.LEVELS[campaign.level]
    defender_rows = FIRST_ALLY + rules.MAX_ALLIES
    world = new_world(scenario, extra_units=defender_rows)
    graph = world.site.graph
    rows = len(world.troops.x)
    cell_count = len(graph.access)
    seed = campaign.seed * rules.MAX_WAVES + campaign.wave
    reaction_ticks = math.ceil(level.reaction_seconds * TICKS_PER_SECOND)
    raw_path = ints((rows, _MAX_RAW_PATH_CELLS))
    siege = SiegeState(
        world=world,
        bodies=bodies_for(world, ~seed),  # The crowd's random numbers must differ from those of the decisions.
        chokepoints=new_chokepoints(_MAX_CHOKEPOINTS, rows, cell_count),
        enemy_machine=new_state_machine(ENEMY_TRANSITIONS, rows),
        ally_machine=new_state_machine(ALLY_TRANSITIONS, rows),
        decisions=new_decision_weights(rows, level.decision_weights, reaction_ticks),
        settings=_settings_for(level),
        traits=_traits_in(campaign.rulebook),
        combat=_new_component(CombatState, rows, last_spotted_tick=ints(rows, _LONG_AGO_TICK)),
        march=_new_component(MarchState, rows),
        path_requests=_new_component(PathRequests, rows, raw_path=raw_path, raw_path_length=ints(rows)),
        attacker_graph=dataclasses.replace(graph, cost=graph.cost.copy()),
        defender_graph=dataclasses.replace(graph, access=graph.access.copy(), moves=graph.moves.copy()),
        gates=np.array([cell_at(graph, *gate) for gate in standing_gates(campaign)], np.int32),
        gate_open_until_tick=ints(cell_count),
        danger=np.zeros(cell_count),
        footfall=ints(cell_count),
        was_ordered=np.zeros(cell_count, np.bool_),
        chokepoint_at=ints(cell_count, NONE),
        scratch_units=ints(rows),
        scratch_cells=ints(cell_count),
        random=Random(seed),
        first_attacker=defender_rows,
        formation=formation,
    )
    commander_cell = cell_at(graph, *campaign.commander_cell)
    living_defenders = FIRST_ALLY + campaign.allies if with_defenders else 0
    _add_defenders(siege, campaign, commander_cell, living_defenders)
    _assign_guard_cells(siege, campaign)
    bridges = [(cell_at(graph, *first), cell_at(graph, *last)) for first, last in find_bridges(campaign.original_map)]
    set_up(siege, np.array(bridges, np.int32).reshape(-1, 2), commander_cell, _facing_the_wave(campaign, scenario))
    return siege


def _add_defenders(siege: SiegeState, campaign: Campaign, cell: int, living: int) -> None:
    """Add a row for every defender. The rows after the first `living` stay out of play."""
    troops = siege.world.troops
    commander = campaign.upgraded("commander", campaign.rulebook.commander)
    archer = campaign.upgraded("archers", campaign.rulebook.archers)
    for stats in [commander] + [archer] * rules.MAX_ALLIES:
        unit = add_unit(troops, cell, x=0.0, y=0.0, unit_type=0, stats=(stats.speed, stats.dps, stats.hp))
        troops.team[unit] = DEFENDERS
        troops.range[unit] = stats.range
        siege.bodies.radius[unit] = stats.radius
        siege.bodies.mass[unit] = stats.mass
    troops.state[living : troops.count] = PENDING
    troops.alive = living


def _assign_guard_cells(siege: SiegeState, campaign: Campaign) -> None:
    """Choose the cells that the allies guard, evenly spaced round the base, and where the Commander returns."""
    ring = [cell for cell in cells_around_base(campaign.map) if can_stand(campaign.map, cell)]
    ring = ring or [campaign.commander_cell]
    graph = siege.world.site.graph
    nearest_to_post = min(ring, key=lambda cell: math.dist(cell, campaign.commander_cell))
    siege.combat.home_cell[COMMANDER] = cell_at(graph, *nearest_to_post)
    centre_x, centre_y = base_centre(campaign.map)
    ring.sort(key=lambda cell: math.atan2(cell[1] - centre_y, cell[0] - centre_x))
    for index in range(rules.MAX_ALLIES):
        x, y = ring[index * len(ring) // rules.MAX_ALLIES]
        siege.combat.home_cell[FIRST_ALLY + index] = cell_at(graph, x, y)


def _facing_the_wave(campaign: Campaign, scenario: Scenario) -> tuple[float, float]:
    """A unit vector from the Commander towards the first enemy to land."""
    x, y = campaign.commander_cell
    first_enemy = scenario.deployments[0]
    bearing = math.atan2(first_enemy.y - y, first_enemy.x - x)
    return math.cos(bearing), math.sin(bearing)
