"""The squad planner's tick: re-form, and let each squad that has cause decide."""

import math

import numpy as np

from engine.kernels import NONE, Bools, Bundle, helper, kernel
from engine.planners.alone import decide_alone
from engine.planners.base import KernelPlanner
from engine.planners.desk import (
    Desk,
    ask,
    close_tick,
    count_all_heading,
    has_budget,
    is_due,
    open_tick,
    served,
    take_request,
)
from engine.planners.explain import Explainer
from engine.planners.protocol import Explanation
from engine.planners.resolve import Resolve, is_waiting, new_resolve, start_afresh, switches, wait_is_over
from engine.planners.squad.forming import Squads, new_squads, reform
from engine.planners.weighing.adopt import adopt
from engine.planners.weighing.party import assess
from engine.planners.weighing.rollout import Scales, new_scales, roll_out
from engine.planners.weighing.slate import propose_candidates, propose_current, span_of
from engine.scenario.model import Settings
from engine.sim.troops import is_alive
from engine.sim.world import World

_REFORM_TICKS = 6


class _Mind(Bundle):
    squads: Squads
    resolve: Resolve
    stray: Bools
    """By unit: it could not reach its squad's route, and waits to plan alone."""
    scales: Scales
    max_candidates: int

    transient = ("scales", "max_candidates")


class Squad(KernelPlanner):
    def __init__(self, world: World, settings: Settings) -> None:
        super().__init__(world, settings)
        self._mind = _Mind(
            squads=new_squads(world, settings.squad_radius),
            resolve=new_resolve(world),
            stray=np.zeros(len(world.troops.x), np.bool_),
            scales=new_scales(world, settings.max_candidates + 1),
            max_candidates=settings.max_candidates,
        )
        self.memory.append(self._mind)
        self._explainer = Explainer(self)

    def plan(self) -> bool:
        self.make_room_for_routes()
        return _plan(self.world, self.desk, self._mind)

    def explain(self, unit: int) -> Explanation:
        troops, leaders = self.world.troops, self._mind.squads.leader[: self.world.troops.landed]
        if leaders[unit] == NONE:
            return self._explainer.explain_solo(unit)
        members = np.flatnonzero((leaders == leaders[unit]) & (troops.hp[: troops.landed] > 0))
        return self._explainer.explain_party(unit, members.astype(np.int32))


@helper
def _gather(world: World, mind: _Mind, leader: int) -> None:
    party, unit = mind.scales.party, leader
    party.count = 0
    while unit != NONE:
        party.members[party.count] = unit
        party.count += is_alive(world.troops, unit)
        unit = mind.squads.next[unit]
    assess(world, party)


@helper
def _choose(world: World, desk: Desk, mind: _Mind) -> int:
    """The candidate to follow, which may be the current plan, or NONE."""
    scales, slate, leader, best = mind.scales, mind.scales.slate, mind.scales.party.members[0], 0
    propose_candidates(world, desk, scales.party, slate, mind.max_candidates)
    if slate.count == 0:
        return NONE
    for candidate in range(slate.count):
        if roll_out(world, desk, scales, candidate) < slate.seconds[best]:
            best = candidate
    current = propose_current(world, slate, leader)
    old_seconds = math.inf if current == NONE else roll_out(world, desk, scales, current)
    detour = len(slate.cells[span_of(slate, best)]) - (
        0 if current == NONE else len(slate.cells[span_of(slate, current)])
    )
    if switches(world, mind.resolve, leader, old_seconds, slate.seconds[best], float(detour)):
        return best
    return best if current == NONE and not is_waiting(world, mind.resolve, leader) else current


@helper
def _decide(world: World, desk: Desk, mind: _Mind, leader: int) -> None:
    party, before = mind.scales.party, desk.search.work
    _gather(world, mind, leader)
    chosen = _choose(world, desk, mind)
    if chosen != NONE:
        adopt(world, desk, mind.scales, chosen)
    holding = is_waiting(world, mind.resolve, party.members[0])
    for member in range(party.count):
        unit = party.members[member]
        mind.stray[unit] = not holding and (chosen == NONE or mind.scales.muster.stage[member] == NONE)
        if mind.stray[unit]:
            ask(desk.turns, unit)
        else:
            served(desk, unit, before)


@helper
def _collect_requests(world: World, desk: Desk, mind: _Mind) -> bool:
    """Returns whether any unit is waiting for a shut route to reopen."""
    troops, squads, holding = world.troops, mind.squads, False
    newcomers, changed = open_tick(world, desk)
    for unit in range(newcomers, troops.landed):
        squads.leader[unit] = NONE
        start_afresh(world, mind.resolve, unit)
    reforming = changed or newcomers < troops.landed or world.tick % _REFORM_TICKS == 0
    if reforming:
        reform(world, squads)
    for unit in range(troops.landed):
        regrouped = reforming and squads.leader[unit] != NONE and squads.changed[squads.leader[unit]] == 1
        if is_alive(troops, unit):
            holding |= is_waiting(world, mind.resolve, unit)
            if take_request(world, unit) or changed or regrouped or wait_is_over(world, mind.resolve, unit):
                mind.stray[unit] = mind.stray[unit] and desk.turns.waiting[unit]
                ask(desk.turns, unit)
    return holding


@kernel
def _plan(world: World, desk: Desk, mind: _Mind) -> bool:
    holding, place = _collect_requests(world, desk, mind), 0
    count_all_heading(world, desk, 1)
    while place < desk.turns.count and has_budget(desk):
        unit = desk.turns.queue[place]
        if not is_due(world, desk, unit):
            place += 1
        elif mind.stray[unit] or mind.squads.leader[unit] == NONE:
            decide_alone(world, desk, mind.resolve, unit)
        else:
            _decide(world, desk, mind, mind.squads.leader[unit])
    count_all_heading(world, desk, -1)
    return close_tick(world, desk) or holding
