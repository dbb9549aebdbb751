"""Units are bodies in a crowd. A unit and its body have the same row, and share the columns that both need."""

from engine.crowd.bodies import Bodies, new_bodies
from engine.crowd.integration import step_bodies
from engine.crowd.wall_collision import cell_under
from engine.kernels import helper
from engine.scenario.ticks import TICKS_PER_SECOND
from engine.sim.world import World


def bodies_for(world: World, seed: int) -> Bodies:
    """Room for a body in each row of the unit table. Whoever adds a unit places its body."""
    troops = world.troops
    bodies = new_bodies(len(troops.x), len(world.site.kind), seed)
    for column in ("x", "y", "last_x", "last_y", "team"):
        setattr(bodies, column, getattr(troops, column))
    return bodies


@helper
def steer_units(world: World, bodies: Bodies) -> None:
    """Move every body by one tick."""
    troops = world.troops
    step_bodies(bodies, world.site.graph, 1 / TICKS_PER_SECOND)
    for unit in range(troops.count):
        if bodies.active[unit]:
            troops.cell[unit] = troops.to[unit] = cell_under(world.site.graph, troops.x[unit], troops.y[unit])
