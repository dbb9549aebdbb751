"""One tick, in two halves. The planner runs between them."""

from engine.kernels import kernel
from engine.sim.movement.cell_to_cell import move_units
from engine.sim.systems.arrivals import apply_edits, land_units
from engine.sim.systems.defences import fire_defences
from engine.sim.systems.outcome import judge
from engine.sim.systems.slot_preemption import preempt_positions
from engine.sim.world import World


@kernel
def begin_tick(world: World) -> None:
    world.tick += 1
    apply_edits(world)
    land_units(world)


@kernel
def finish_tick(world: World, planner_busy: bool) -> None:
    """`planner_busy`: it has work in hand that may yet get a unit going, so the battle is not stuck."""
    preempt_positions(world)
    busy = move_units(world)
    fire_defences(world)
    world.quiet_ticks = 0 if busy or planner_busy else world.quiet_ticks + 1
    judge(world)


@kernel
def rejudge(world: World) -> None:
    """Bring the outcome into line with a schedule that has changed."""
    if world.tick > 0:
        judge(world)
