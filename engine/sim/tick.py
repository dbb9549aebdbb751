"""One tick, in two halves. The planner runs between them."""

from engine.kernels import kernel
from engine.sim.movement.cell_to_cell import move_units
from engine.sim.systems.arrivals import apply_edits, land_units
from engine.sim.systems.defence_targeting import fire_defences
from engine.sim.systems.outcome import update_outcome
from engine.sim.systems.slot_preemption import preempt_positions
from engine.sim.world import World


@kernel
def begin_tick(world: World) -> None:
    world.tick += 1
    apply_edits(world)
    land_units(world)


@kernel
def finish_tick(world: World, planner_busy: bool) -> None:
    """Play the rest of a tick. If `planner_busy`, the planner may still get a unit going, so nothing is stuck."""
    preempt_positions(world)
    any_unit_busy = move_units(world)
    fire_defences(world)
    world.quiet_ticks = 0 if any_unit_busy or planner_busy else world.quiet_ticks + 1
    update_outcome(world)


@kernel
def rejudge(world: World) -> None:
    """Work the outcome out again after the schedule has changed."""
    if world.tick > 0:
        update_outcome(world)
