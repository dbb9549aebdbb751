"""Breaking walls in your own game loop: each unit weighs the walk round against its time to break through."""

import numpy as np

from engine import NavGrid


def march(name: str, speed: float, dps: float) -> None:
    hp = np.zeros((15, 11))
    hp[:13, 5] = 300
    grid, unit, seconds, broken = NavGrid(np.ones(hp.shape), wall_hp=hp), (0, 0), 0.0, 0
    field = grid.flow_field([(10, 0)], speed=speed, dps=dps)  # it follows the grid's edits
    while (step := field.next_step(unit)) is not None:
        if grid.wall_hp_at(step) > 0:
            broken += grid.damage_wall(step, dps * 0.1) == 0
            seconds += 0.1
        else:
            seconds += float(np.hypot(*np.subtract(step, unit))) / speed
            unit = step
    print(f"The {name} arrives after {seconds:.1f} s. Walls broken: {broken}")


if __name__ == "__main__":
    march("scout", speed=4, dps=20)
    march("ogre", speed=1, dps=150)
