"""A hex army falls back on the nearer of two forts, over a ridge that is dear to climb."""

import numpy as np

from engine import Layout, NavGrid


def main() -> None:
    layout, forts = Layout("pointy-odd"), [(1, 1), (18, 10)]
    heights = np.tile(np.maximum(3 - np.abs(np.arange(20) - 8), 0), (12, 1))
    uphill = 1 + np.maximum(layout.rises(heights), 0)
    field = NavGrid(np.ones(heights.shape), layout=layout, step_factors=uphill).flow_field(forts)
    for y, row in enumerate(field.nearest_goal):
        print(" " * (y % 2) + " ".join("AB"[fort] for fort in row))
    for soldier in [(4, 9), (10, 2), (15, 0)]:
        print(f"{soldier} goes to {field.goal_of(soldier)} by {field.next_step(soldier)}: {field.cost_at(soldier):.0f}")


if __name__ == "__main__":
    main()
