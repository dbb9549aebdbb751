"""Simulated annealing over plans. It runs for one tick's budget at a time, while the units follow the best plan so far.

The search first tries a few greedy plans. Then it runs in cycles: each starts hot from the best plan, and cools. It has
converged when several cycles in a row gain next to nothing.
"""

import math

from engine.kernels import NONE, Bundle, Floats, Ints, helper, inlined
from engine.kernels.random import below, uniform
from engine.planners.army.plan_search.breach_hints import VARIANTS, build_hint, hint_index, reach_class_of
from engine.planners.army.plan_search.distance_cache import clear_cache, is_cache_full
from engine.planners.army.plan_search.fire_forecast import near_deaths, near_deaths_error
from engine.planners.army.plan_search.forecast import DONE, IMPOSSIBLE, run_forecast, set_start_positions
from engine.planners.army.plan_search.forecast_state import Forecast, new_forecast
from engine.planners.army.plan_search.formation_moves import make_formation_move, needs_formation
from engine.planners.army.plan_search.greedy_plans import GreedySquads, draft_greedy_plan, new_greedy_squads
from engine.planners.army.plan_search.moves import make_move, reroute
from engine.planners.army.plan_search.plan import MAX_UNITS, Plan, copy_plan, find_visit, new_plan
from engine.planners.army.plan_search.plan_editing import Draft, end_move, is_unchanged, new_draft
from engine.planners.army.plan_search.random_choices import chance, pick_building, pick_unit
from engine.planners.army.plan_search.shortcuts import make_shortcut_move
from engine.planners.army.plan_search.threat_map import ThreatMap
from engine.planners.army.price_of_fire import ARMY_SECONDS
from engine.planners.budget import PlanningContext, has_budget, spend
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.site import stands
from engine.sim.unit_table import follows_planner, planned_count
from engine.sim.world import World

# The cost of a plan, in ticks.
_FINISH_WEIGHT = 0.8
"""The rest goes to a soft maximum of all the fall times. The finish alone would ignore help at earlier buildings."""
_BUSY_WEIGHT = 0.01
_VISIT_TICKS = 5.0
"""Small charges for the mean unit's time at work and for each of its visits, so that needless visits are dropped."""
_BUILDING_LEFT_TICKS = 1e10
"""The charge for a building left standing. It outweighs all else, so `cost % _BUILDING_LEFT_TICKS` is the rest."""
_WOUND_WEIGHT = 0.05
_NEAR_DEATH_WEIGHT = 0.6
"""What wounds and narrow escapes cost, compared with a death. They count because the forecast is not exact."""
_CELL_SWITCH_WEIGHT = 0.5
"""What a change of the cell to attack from costs, compared with a change of target."""
_HANDOVER_TICKS = 3.0
"""What it costs to make a unit leave its attack position. A handover takes a little longer than is forecast."""
_MIN_IMPROVEMENT_TICKS = 0.01

# The schedule.
_START_TEMPERATURE = 0.012
_END_TEMPERATURE = 0.002
"""As shares of the cost. They are divided by the square root of the unit count, as one move then changes it less."""
_CYCLE_GROWTH = 1.5
_MAX_STALLED_CYCLES = 8
_STALL_GAIN = 0.003
"""A cycle has stalled if it lowers the cost by no more than this share."""
_SHORTCUT_CHANCE = 0.1
_FORMATION_CHANCE = 0.15
_HINT_INTERVAL_WORK_PER_CELL = 30
"""The work between new hints. A hint costs about 3 a cell, so hints take about a tenth of the budget."""

_GREEDY_PLANS = (
    # The most units in a squad, whether a squad is of one type, and whether the defences come first.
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
    draft: Draft
    forecast: Forecast
    greedy_squads: GreedySquads
    best_cost: float = math.inf
    best_finish_ticks: float = math.inf
    best_losses: int = 0
    draft_cost: float = math.inf
    last_building: int = NONE
    """The building that the draft destroys last."""
    greedy_plans_left: int = 0
    cycle_step: int = 0
    cycle_length: int = 0
    """How many moves this cycle has tried, and how many it will."""
    cycle_gain: float = 0.0
    stalled_cycles: int = 0
    work_until_hint: int = 0
    switching_ticks: float = 0.0
    """What a plan pays for turning every unit from its present order."""

    transient = ("greedy_squads",)


def new_annealer(world: World, threat_map: ThreatMap, member_count: Ints, class_ranges: Floats) -> Annealer:
    return Annealer(
        best=new_plan(),
        draft=new_draft(world, threat_map, class_ranges),
        forecast=new_forecast(world, threat_map, member_count),
        greedy_squads=new_greedy_squads(len(world.site.buildings.cell)),
    )


@helper
def restart_search(annealer: Annealer, try_greedy_plans: bool) -> None:
    """Start the cycles again from the shortest. The best plan is kept."""
    annealer.cycle_step = 0
    annealer.cycle_length = 0
    annealer.stalled_cycles = 0
    if try_greedy_plans:
        annealer.greedy_plans_left = len(_GREEDY_PLANS)


@inlined
def has_converged(annealer: Annealer) -> bool:
    return annealer.stalled_cycles >= _MAX_STALLED_CYCLES


@inlined
def _cost_of_fire(world: World, forecast: Forecast, buildings_left: int) -> float:
    """A plan that wins pays for its losses. One that does not pays for the hit points that it leaves standing."""
    fire = forecast.fire
    threat_map = forecast.distances.threat_map
    if threat_map.active_defences == 0:
        return 0.0
    if buildings_left > 0:
        return ARMY_SECONDS * TICKS_PER_SECOND * (1 - forecast.partial_damage / buildings_left)
    wound_seconds = _WOUND_WEIGHT * fire.damage_taken * threat_map.seconds_per_hp
    losses = fire.losses + _NEAR_DEATH_WEIGHT * near_deaths(world, fire)
    return (ARMY_SECONDS * losses / fire.army_size + wound_seconds) * TICKS_PER_SECOND


@helper
def _cost_of_switching(world: World, plan: Plan, switching_ticks: float) -> float:
    """Where the forecast is noisy, a change of orders must gain more than the noise, or units turn back and forth."""
    troops = world.troops
    switched = 0.0
    posts_left = 0
    for unit in range(troops.count):
        if follows_planner(troops, unit) and stands(world.site, troops.target[unit]):
            cell = plan.cell[unit, 0]
            keeps_target = plan.length[unit] > 0 and plan.target[unit, 0] == troops.target[unit]
            keeps_cell = cell == NONE or troops.goal[unit] == cell or troops.post[unit] == cell
            keeps_time = max(plan.sets_out_tick[unit], world.tick) == max(troops.sets_out_tick[unit], world.tick)
            if not (keeps_target and keeps_cell and keeps_time):
                switched += _CELL_SWITCH_WEIGHT if keeps_target else 1.0
                posts_left += troops.post[unit] != NONE and not world.stacking
    return switching_ticks * switched / planned_count(troops) + _HANDOVER_TICKS * posts_left


@helper
def _plan_cost(world: World, context: PlanningContext, annealer: Annealer, plan: Plan, limit: float) -> float:
    """The cost that the search minimises, in ticks.

    It is inf if the plan is impossible or is sure to cost more than `limit`, and NaN if the budget ran out.
    """
    forecast = annealer.forecast
    status = run_forecast(world, context, forecast, plan, limit / _FINISH_WEIGHT)
    if status != DONE:
        return math.inf if status == IMPOSSIBLE else math.nan
    standing = world.site.buildings.required_standing
    buildings_left = standing - forecast.buildings_destroyed
    visits = 0
    for unit in range(world.troops.count):
        visits += plan.length[unit]
    soft_maximum = math.sqrt(math.sqrt(forecast.fall_powers / standing))
    effort = (_BUSY_WEIGHT * forecast.busy_ticks + _VISIT_TICKS * visits) / planned_count(world.troops)
    return (
        _FINISH_WEIGHT * forecast.finish_ticks
        + (1 - _FINISH_WEIGHT) * soft_maximum
        + effort
        + _cost_of_switching(world, plan, annealer.switching_ticks)
        + _cost_of_fire(world, forecast, buildings_left)
        + _BUILDING_LEFT_TICKS * buildings_left
    )


@helper
def _least_gain(world: World, annealer: Annealer) -> float:
    """What the plan just forecast must gain to become the best.

    If it is slower and saves no life, it must spare more wounds than the forecast may be out by.
    """
    forecast = annealer.forecast
    fire = forecast.fire
    is_only_safer = forecast.finish_ticks > annealer.best_finish_ticks + 1 and fire.losses >= annealer.best_losses
    if not is_only_safer or fire.damage_taken == 0:
        return _MIN_IMPROVEMENT_TICKS
    error = _NEAR_DEATH_WEIGHT * near_deaths_error(world, fire)
    return _MIN_IMPROVEMENT_TICKS + ARMY_SECONDS * TICKS_PER_SECOND * error / fire.army_size


@inlined
def _note_best_cost(annealer: Annealer, cost: float) -> None:
    """The last forecast is that of the best plan."""
    annealer.best_cost = cost
    annealer.best_finish_ticks = annealer.forecast.finish_ticks
    annealer.best_losses = annealer.forecast.fire.losses


@helper
def _accept_or_undo(world: World, context: PlanningContext, annealer: Annealer, allowed_rise: float) -> None:
    """Keep the current move if it raises the draft's cost by at most `allowed_rise`, and else undo it."""
    draft = annealer.draft
    unit_count = world.troops.count
    limit = annealer.draft_cost + allowed_rise
    cost = math.inf
    if not draft.failed and not is_unchanged(draft, unit_count):
        cost = _plan_cost(world, context, annealer, draft.plan, limit)
    spend(context, 8 + draft.work)
    draft.work = 0
    keep = cost <= limit and cost < math.inf
    end_move(draft, unit_count, keep)
    if not keep:
        return
    annealer.draft_cost = cost
    annealer.last_building = annealer.forecast.last_building
    if cost < annealer.best_cost and cost < annealer.best_cost - _least_gain(world, annealer):
        annealer.cycle_gain += annealer.best_cost - cost
        _note_best_cost(annealer, cost)
        copy_plan(draft.plan, annealer.best, unit_count)
        spend(context, unit_count)


@helper
def _build_first_hints(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    """Give every standing building a hint for each reach class. Returns False if the budget ran out first."""
    hints = annealer.draft.hints
    for reach_class in range(len(hints.class_ranges)):
        for building in world.site.buildings.cell:
            if stands(world.site, building) and not hints.is_built[hint_index(world, reach_class, building, 0)]:
                if not has_budget(context):
                    return False
                build_hint(world, context, hints, annealer.best, reach_class, building, 0, False)
    return True


@helper
def _make_new_hint_move(world: World, context: PlanningContext, draft: Draft) -> None:
    """Rebuild one hint with random prices, and reroute by it the units of its class that attack its building."""
    building = pick_building(world, draft.random, 0)
    if building == NONE:
        return
    draft.hint_variant = below(draft.random, VARIANTS)
    reach_class = reach_class_of(world, draft.hints, pick_unit(world, draft.random))
    build_hint(world, context, draft.hints, draft.plan, reach_class, building, draft.hint_variant, True)
    draft.selected_count = 0
    for unit in range(world.troops.count):
        if find_visit(draft.plan, unit, building) != NONE and reach_class_of(world, draft.hints, unit) == reach_class:
            draft.selected[draft.selected_count] = unit
            draft.selected_count += 1
    reroute(world, draft, building)


@inlined
def _reset_draft_to_best(world: World, annealer: Annealer) -> None:
    annealer.draft_cost = annealer.best_cost
    copy_plan(annealer.best, annealer.draft.plan, world.troops.count)


@helper
def _start_cycle(world: World, annealer: Annealer) -> None:
    """Go back to the best plan and heat up again. The first cycles are short, so that a fair plan comes early."""
    worthwhile_gain = _STALL_GAIN * (annealer.best_cost % _BUILDING_LEFT_TICKS)
    if annealer.cycle_length > 0 and annealer.cycle_gain <= worthwhile_gain:
        annealer.stalled_cycles += 1
    else:
        annealer.stalled_cycles = 0
    problem_size = planned_count(world.troops) * (2 + world.site.buildings.standing)
    min_length = 200 + 5 * problem_size
    max_length = 2000 + 100 * problem_size
    annealer.cycle_length = int(min(max(annealer.cycle_length * _CYCLE_GROWTH, min_length), max_length))
    annealer.cycle_step = 0
    annealer.cycle_gain = 0.0
    _reset_draft_to_best(world, annealer)


@helper
def evaluate_best_plan(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    """Work out the best plan's cost from where the units are now. Returns False if the budget ran out first."""
    if is_cache_full(annealer.forecast.distances):
        clear_cache(annealer.forecast.distances)
    if not set_start_positions(world, context, annealer.forecast):
        return False
    _note_best_cost(annealer, _plan_cost(world, context, annealer, annealer.best, math.inf))
    return not math.isnan(annealer.best_cost)


@helper
def _try_greedy_plans(world: World, context: PlanningContext, annealer: Annealer) -> bool:
    """Try the greedy plans that are left. Returns False if the budget ran out first."""
    draft = annealer.draft
    has_defences = draft.hints.threat_map.active_defences > 0
    while annealer.greedy_plans_left > 0:
        max_members, same_type, defences_first = _GREEDY_PLANS[len(_GREEDY_PLANS) - annealer.greedy_plans_left]
        if has_defences or not defences_first:
            annealer.draft_cost = annealer.best_cost
            draft_greedy_plan(world, draft, annealer.greedy_squads, max_members, same_type, defences_first)
            _accept_or_undo(world, context, annealer, 0.0)
            if not has_budget(context):
                return False  # Its forecast may have been cut short, so this plan is tried again in the next tick.
        annealer.greedy_plans_left -= 1
    return True


@inlined
def _draw_allowed_rise(world: World, annealer: Annealer) -> float:
    """How much worse a move may be and still be kept.

    This is the Metropolis rule with the random number drawn first, so that a forecast can give up early on a bad plan.
    """
    progress = annealer.cycle_step / annealer.cycle_length
    share = _START_TEMPERATURE * (_END_TEMPERATURE / _START_TEMPERATURE) ** progress
    cost = annealer.best_cost % _BUILDING_LEFT_TICKS if annealer.best_cost < math.inf else 0.0
    temperature = share * cost / math.sqrt(planned_count(world.troops))
    return -temperature * math.log(1 - uniform(annealer.draft.random))


@helper
def anneal(world: World, context: PlanningContext, annealer: Annealer) -> None:
    """Search until the tick's budget is spent or the search has converged. Call `evaluate_best_plan` first."""
    draft = annealer.draft
    if not _build_first_hints(world, context, annealer) or not _try_greedy_plans(world, context, annealer):
        return
    annealer.draft_cost = _plan_cost(world, context, annealer, draft.plan, math.inf)
    if not annealer.draft_cost < math.inf:  # It may be NaN too.
        _reset_draft_to_best(world, annealer)
    may_change_formation = draft.hints.threat_map.active_defences > 0 and needs_formation(world)
    while has_budget(context) and not has_converged(annealer) and not is_cache_full(annealer.forecast.distances):
        if annealer.cycle_step >= annealer.cycle_length:
            _start_cycle(world, annealer)
        work_before = context.search.work
        if annealer.work_until_hint <= 0:
            _make_new_hint_move(world, context, draft)
            annealer.work_until_hint = _HINT_INTERVAL_WORK_PER_CELL * len(world.holder)
        elif may_change_formation and chance(draft.random, _FORMATION_CHANCE):
            make_formation_move(world, draft)
        elif chance(draft.random, _SHORTCUT_CHANCE):
            make_shortcut_move(world, context, draft, annealer.forecast)
        else:
            make_move(world, draft, annealer.last_building)
        _accept_or_undo(world, context, annealer, _draw_allowed_rise(world, annealer))
        annealer.cycle_step += 1
        annealer.work_until_hint -= context.search.work - work_before
