"""The step of a round that decides which of the defences that need not fall are worth a place on a tour.

One is worth it if the fire that it would pour on the teams at required buildings costs more than taking it does.
"""

from engine.grid.graph import cell_at
from engine.kernels import Bundle, helper, kernel
from engine.planners.army.price_of_fire import seconds_per_hp
from engine.planners.army.tours.assignments import Assignments
from engine.planners.budget import PlanningContext, has_budget, is_planned_attacker, spend
from engine.sim.combat.defence_rules import covers, defence_dps, has_splash, is_shooting
from engine.sim.site import Site, centre_of, is_required, stands
from engine.sim.world import World

_MAX_SCANNED_RADIUS_CELLS = 32
_CELLS_PER_WORK = 8
_PREVENTED_SHARE = 0.5
"""Teams attack at the same time, so a gun that is taken still does about half of its harm."""


class GunChoice(Bundle):
    next_building: int = 0
    army_dps: float = 0.0
    speed: float = 0.0
    team_size: float = 0.0
    team_dps: float = 0.0
    """Of a typical team."""
    seconds_per_hp: float = 0.0


@helper
def _size_up_army(world: World, context: PlanningContext, choice: GunChoice) -> None:
    troops = world.troops
    units = 0
    choice.army_dps = choice.speed = 0.0
    for unit in range(troops.count):
        if is_planned_attacker(troops, unit):
            units += 1
            choice.army_dps += troops.dps[unit]
            choice.speed += (troops.speed[unit] - choice.speed) / units
    teams = min(units, world.site.buildings.required_standing)
    choice.team_size = units / teams
    choice.team_dps = choice.army_dps / teams
    choice.seconds_per_hp = seconds_per_hp(troops)
    spend(context, troops.count // _CELLS_PER_WORK)


@helper
def _seconds_in_range(site: Site, context: PlanningContext, choice: GunChoice, gun: int) -> float:
    """How long teams would spend in a gun's range, walking to the required buildings there and hitting them."""
    graph = site.graph
    centre_x, centre_y = centre_of(site, site.buildings.cell[gun])
    radius = min(site.buildings.range[gun], _MAX_SCANNED_RADIUS_CELLS)
    seconds = 0.0
    for y in range(max(int(centre_y - radius), 0), min(int(centre_y + radius) + 1, graph.height)):
        for x in range(max(int(centre_x - radius), 0), min(int(centre_x + radius) + 1, graph.width)):
            cell = cell_at(graph, x, y)
            if stands(site, cell) and is_required(site, cell) and covers(site, gun, cell):
                seconds += graph.hp[cell] / choice.team_dps + radius / choice.speed
        spend(context, 1 + int(2 * radius) // _CELLS_PER_WORK)
    return seconds


@helper
def _is_worth_taking(site: Site, context: PlanningContext, choice: GunChoice, gun: int) -> bool:
    hp = site.graph.hp[site.buildings.cell[gun]]
    victims = choice.team_size if has_splash(site, gun) else 1.0
    price_per_second = defence_dps(site, gun) * victims * choice.seconds_per_hp
    saving = _PREVENTED_SHARE * _seconds_in_range(site, context, choice, gun) * price_per_second
    return saving > hp / choice.army_dps + hp / choice.team_dps * price_per_second


@kernel
def choose_optional_guns(
    world: World, context: PlanningContext, assignments: Assignments, choice: GunChoice, is_new: bool
) -> bool:
    """Returns whether the step is finished. A gun that is once wanted stays so."""
    site = world.site
    if is_new:
        choice.next_building = 0
        _size_up_army(world, context, choice)
    while choice.next_building < len(site.buildings.cell) and has_budget(context):
        gun = choice.next_building
        choice.next_building += 1
        if is_shooting(site, gun) and not site.buildings.required[gun] and not assignments.is_wanted[gun]:
            assignments.is_wanted[gun] = _is_worth_taking(site, context, choice, gun)
    return choice.next_building == len(site.buildings.cell)
