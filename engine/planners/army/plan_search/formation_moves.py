"""The moves that only a mixed force under fire needs: they spread units out, and time when they set out."""

from engine.kernels import NONE, helper, inlined
from engine.kernels.random import below, uniform
from engine.planners.army.plan_search.plan import find_visit
from engine.planners.army.plan_search.plan_editing import Draft, begin_edit
from engine.planners.army.plan_search.random_choices import pick_attack_cell, pick_unit, select_units
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.combat.defence_rules import is_shooting
from engine.sim.world import World

_MAX_HOLD_TICKS = 6 * TICKS_PER_SECOND
_MAX_PACKETS = 8
_SPACING_MARGIN_CELLS = 1.0


@inlined
def _widest_splash(world: World) -> float:
    widest = 0.0
    for building in range(len(world.site.buildings.cell)):
        if is_shooting(world.site, building):
            widest = max(widest, world.site.buildings.splash[building])
    return widest


@helper
def needs_formation(world: World) -> bool:
    """Whether a defence has splash, or some units may do well to wait for others out of the defences' range."""
    troops = world.troops
    has_specialists = False
    for unit in range(troops.count):
        has_specialists |= troops.range[unit] > 0 or troops.wall_dps[unit] != troops.dps[unit]
    return has_specialists or _widest_splash(world) > 0


@inlined
def _hold(world: World, draft: Draft, unit: int, ticks: float) -> None:
    begin_edit(draft, unit)
    draft.plan.sets_out_tick[unit] = world.tick + int(min(ticks, _MAX_HOLD_TICKS)) if ticks >= 1 else 0


@helper
def _form_file(world: World, draft: Draft) -> None:
    """Send the selected units off in packets, so far apart that one shot cannot hurt two."""
    packets = 2 + below(draft.random, _MAX_PACKETS - 1)
    spacing_cells = _widest_splash(world) + _SPACING_MARGIN_CELLS * (0.5 + uniform(draft.random))
    for place, unit in enumerate(draft.selected[: draft.selected_count]):
        _hold(world, draft, unit, place % packets * spacing_cells * TICKS_PER_SECOND / world.troops.speed[unit])


@helper
def _scatter(world: World, draft: Draft, target: int) -> None:
    """Give each selected unit a random cell of its own to attack a target from."""
    for unit in draft.selected[: draft.selected_count]:
        begin_edit(draft, unit)
        cell = pick_attack_cell(world, draft.random, target, world.troops.range[unit])
        draft.plan.cell[unit, find_visit(draft.plan, unit, target)] = cell


@helper
def make_formation_move(world: World, draft: Draft) -> None:
    unit = pick_unit(world, draft.random)
    if draft.plan.length[unit] == 0:
        return
    roll = uniform(draft.random)
    visit = below(draft.random, draft.plan.length[unit]) if roll < 0.35 else 0
    select_units(world, draft, unit, visit)
    if roll < 0.35:
        _scatter(world, draft, draft.plan.target[unit, visit])
    elif roll < 0.55:
        _form_file(world, draft)
    else:
        ticks = _MAX_HOLD_TICKS * uniform(draft.random) ** 2 if roll < 0.8 else NONE
        for selected in draft.selected[: draft.selected_count]:
            _hold(world, draft, selected, ticks)
