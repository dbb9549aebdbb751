"""The search: simulated annealing over plans, a tick's budget at a time, while the units follow the best so far."""

import math

from engine.kernels import NONE, Bundle, Ints, helper, inlined
from engine.kernels.random import below, uniform
from engine.planners.army.small_battles.breach_hints import VARIANTS, draw_guide, site_guide
from engine.planners.army.small_battles.distance_cache import forget_rows
from engine.planners.army.small_battles.fire_forecast import peril
from engine.planners.army.small_battles.forecast import (
    DONE,
    IMPOSSIBLE,
    play_out,
    take_positions,
)
from engine.planners.army.small_battles.forecast_state import Forecast, new_forecast
from engine.planners.army.small_battles.greedy_plans import Crews, draft_opening, new_crews
from engine.planners.army.small_battles.moves import make_move, reroute
from engine.planners.army.small_battles.plan import MAX_UNITS, Plan, copy_plan, find_visit, new_plan
from engine.planners.army.small_battles.plan_editing import Draft, is_unchanged, new_draft, settle
from engine.planners.army.small_battles.random_choices import pick_building
from engine.planners.army.small_battles.shortcuts import take_shortcut
from engine.planners.army.threat_map import ARMY_SECONDS, ThreatMap
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.site import stands
from engine.sim.unit_table import planned_count
from engine.sim.world import World

_FINISH_SHARE = 0.8
_BUSY_SHARE = 0.01
_VISIT_TICKS = 5.0
"""The cost's weights: the finish against the soft maximum, the mean unit's time at work, and each of its visits."""
_LEFT_STANDING_TICKS = 1e10
_HOT = 0.012
_COLD = 0.002
"""The temperature at a cycle's start and end, as shares of the cost. In a larger army one move changes it less."""
_BARREN_CYCLES = 8
_WORTHWHILE_GAIN = 0.003
"""The search has converged after this many cycles in a row that each gained less than this share."""
_SHORTCUT_SHARE = 0.1
_GUIDE_INTERVAL = 30
"""Work between new guides, for each cell of the map. A guide costs about 3."""
_WOUND_SHARE = 0.05
_PERIL_SHARE = 0.6
"""What any wound costs, and what a narrow escape does, as shares of the price of a loss. Forecasts are not exact."""
_OPENINGS = (
    (MAX_UNITS, False, True),
    (6, False, True),
    (MAX_UNITS, False, False),
    (6, False, False),
    (MAX_UNITS, True, False),
    (3, False, False),
    (1, False, False),
)


class Annealer(Bundle):
    best: Plan
    """The plan that the units follow."""
    draft: Draft
    forecast: Forecast
    crews: Crews
    best_cost: float = math.inf
    draft_cost: float = math.inf
    last_building: int = NONE
    openings_left: int = 0
    step: int = 0
    cycle: int = 0
    """The moves tried in this cycle of cooling, and how many it has."""
    cycle_gain: float = 0.0
    barren_cycles: int = 0
    next_guide: int = 0

    transient = ("crews",)


def new_annealer(world: World, threat_map: ThreatMap, members: Ints) -> Annealer:
    forecast = new_forecast(world, threat_map, members)
    return Annealer(new_plan(), new_draft(world, threat_map), forecast, new_crews(len(world.site.buildings.cell)))


@helper
def start_thinking(annealer: Annealer, from_scratch: bool) -> None:
    """Wake the search. `from_scratch` also tries the greedy openings."""
    annealer.step = annealer.cycle = annealer.barren_cycles = 0
    annealer.openings_left = max(annealer.openings_left, len(_OPENINGS) * from_scratch)


@inlined
def has_converged(annealer: Annealer) -> bool:
    return annealer.barren_cycles >= _BARREN_CYCLES


@inlined
def _cost_of_fire(world: World, forecast: Forecast, left_standing: int) -> float:
    """A winning plan pays for its losses. One that does not win is judged by how near it comes, whoever dies."""
    gunfire = forecast.gunfire
    threat_map = forecast.distances.threat_map
    if threat_map.guns == 0:
        return 0.0
    if left_standing > 0:
        return ARMY_SECONDS * TICKS_PER_SECOND * (1 - forecast.dents / left_standing)
    wounds = _WOUND_SHARE * gunfire.damage * threat_map.seconds_per_hp
    losses = gunfire.losses + _PERIL_SHARE * peril(world, gunfire)
    return (ARMY_SECONDS * losses / gunfire.army + wounds) * TICKS_PER_SECOND


@helper
def _cost(world: World, context: PlanningContext, annealer: Annealer, plan: Plan, limit: float) -> float:
    """What the search minimises, in ticks; inf if impossible or over the limit, and NaN if the forecast is unfinished.

    The finish is blind to help at any but the last building, so a soft maximum of all the falls is mixed in.
    """
    forecast = annealer.forecast
    standing = world.site.buildings.standing
    status = play_out(world, context, forecast, plan, limit / _FINISH_SHARE)
    if status != DONE:
        return math.inf if status == IMPOSSIBLE else math.nan
    visits = 0
    for unit in range(world.troops.count):
        visits += plan.length[unit]
    soft = math.sqrt(math.sqrt(forecast.fall_powers / standing))
    effort = (_BUSY_SHARE * forecast.busy_ticks + _VISIT_TICKS * visits) / planned_count(world.troops)
    return (
        _FINISH_SHARE * forecast.finish
        + (1 - _FINISH_SHARE) * soft
        + effort
        + _cost_of_fire(world, forecast, standing - forecast.buildings_down)
        + _LEFT_STANDING_TICKS * (standing - forecast.buildings_down)
    )


@helper
def _judge(world: World, context: PlanningContext, annealer: Annealer, allowance: float) -> None:
    """Keep the move in hand if it costs at most `allowance` more than the draft did."""
    draft = annealer.draft
    units = world.troops.count
    limit = annealer.draft_cost + allowance
    cost = (
        math.inf if draft.failed or is_unchanged(draft, units) else _cost(world, context, annealer, draft.plan, limit)
    )
    spend(context, 8 + draft.work)
    draft.work = 0
    keep = cost <= limit and cost < math.inf
    settle(draft, units, keep)
    if keep:
        annealer.draft_cost = cost
        annealer.last_building = annealer.forecast.last_building
        if cost < annealer.best_cost - 0.01:
            annealer.cycle_gain += annealer.best_cost - cost
            annealer.best_cost = cost
            copy_plan(draft.plan, annealer.best, units)
            spend(context, units)


@helper
def _draw_first_guides(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    guides = annealer.draft.guides
    for building in world.site.buildings.cell:
        if stands(world.site, building) and not guides.drawn[site_guide(world, building, 0)]:
            if not has_budget(context):
                return False
            draw_guide(world, context, guides, annealer.best, building, 0, True)
    return True


@helper
def _try_new_guide(world: World, context: PlanningContext, annealer: Annealer) -> None:
    """Redraw one guide, and send everyone who goes to its building that way."""
    draft = annealer.draft
    building = pick_building(world, annealer.draft.random, 0)
    if building != NONE:
        draft.variant = below(draft.random, VARIANTS)
        draft.crew_size = 0
        draw_guide(world, context, draft.guides, draft.plan, building, draft.variant, False)
        for unit in range(world.troops.count):
            draft.crew[draft.crew_size] = unit
            draft.crew_size += find_visit(draft.plan, unit, building) != NONE
        reroute(world, draft, building)


@helper
def _next_cycle(world: World, annealer: Annealer) -> None:
    """Go back to the best plan and heat up again. Each cycle is longer, so that a fair plan comes early."""
    size = planned_count(world.troops) * (2 + world.site.buildings.standing)
    horizon = annealer.best_cost % _LEFT_STANDING_TICKS
    barren = annealer.cycle > 0 and annealer.cycle_gain <= _WORTHWHILE_GAIN * horizon
    annealer.barren_cycles = annealer.barren_cycles + 1 if barren else 0
    annealer.cycle = int(min(max(annealer.cycle * 1.5, 200 + 5 * size), 2000 + 100 * size))
    annealer.step = 0
    annealer.cycle_gain = 0.0
    annealer.draft_cost = annealer.best_cost
    copy_plan(annealer.best, annealer.draft.plan, world.troops.count)


@helper
def reassess(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    """Cost the best plan from where things stand now. Returns False if the budget ran out first."""
    if annealer.forecast.distances.unused == NONE:
        forget_rows(annealer.forecast.distances)
    if not take_positions(world, context, annealer.forecast):
        return False
    annealer.best_cost = _cost(world, context, annealer, annealer.best, math.inf)
    return not math.isnan(annealer.best_cost)


@helper
def _try_openings(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    draft = annealer.draft
    while annealer.openings_left > 0:
        opening = _OPENINGS[len(_OPENINGS) - annealer.openings_left]
        if draft.guides.threat_map.guns > 0 or not opening[2]:
            annealer.draft_cost = annealer.best_cost
            draft_opening(world, draft, annealer.crews, opening)
            _judge(world, context, annealer, 0.0)
            if not has_budget(context):
                return False
        annealer.openings_left -= 1
    return True


@helper
def think(world: World, context: PlanningContext, annealer: Annealer) -> None:
    """Search until the tick's budget is spent or the search has converged. Call `reassess` first."""
    if not (_draw_first_guides(world, context, annealer) and _try_openings(world, context, annealer)):
        return
    annealer.draft_cost = _cost(world, context, annealer, annealer.draft.plan, math.inf)
    if not annealer.draft_cost < math.inf:
        annealer.draft_cost = annealer.best_cost
        copy_plan(annealer.best, annealer.draft.plan, world.troops.count)
    guide_work = _GUIDE_INTERVAL * len(world.holder)
    while has_budget(context) and not has_converged(annealer) and annealer.forecast.distances.unused != NONE:
        if annealer.step >= annealer.cycle:
            _next_cycle(world, annealer)
        before = context.search.work
        if annealer.next_guide <= 0:
            _try_new_guide(world, context, annealer)
            annealer.next_guide = guide_work
        elif uniform(annealer.draft.random) < _SHORTCUT_SHARE:
            take_shortcut(world, context, annealer.draft, annealer.forecast)
        else:
            make_move(world, annealer.draft, annealer.last_building)
        heat = _HOT * (_COLD / _HOT) ** (annealer.step / annealer.cycle)
        horizon = annealer.best_cost % _LEFT_STANDING_TICKS if annealer.best_cost < math.inf else 0.0
        _judge(
            world,
            context,
            annealer,
            -heat * horizon / math.sqrt(planned_count(world.troops)) * math.log(1 - uniform(annealer.draft.random)),
        )
        annealer.step += 1
        annealer.next_guide -= context.search.work - before
