"""A crowd shares two bridges by booking them, and a captain leads an escort over in a V."""

import numpy as np

from engine import NavGrid
from engine.crowd import Crowd

cost = np.ones((30, 50))
cost[:, 24:27] = np.inf
cost[[10, 20], 24:27] = 1
crowd = Crowd(NavGrid(cost), seed=1)
for row in (10, 20):
    crowd.add_chokepoint((24, row), units_per_s=6)

army = crowd.add(np.random.default_rng(1).uniform((2, 4), (14, 18), (120, 2)))
crowd.travel(army, (43, 8))

(captain,) = crowd.add((4, 26), speed=2)
escort = crowd.add([(2, 24), (2, 25), (2, 27), (2, 28)], speed=4)
crowd.travel(captain, (45, 25))
crowd.form(escort, captain, "v")

crowd.step(1 / 30)
print("Bookings for each bridge:", np.bincount(crowd.chokepoints[army]))
for _ in range(40 * 30):
    crowd.step(1 / 30)
print(f"After 40 s, {(crowd.positions[army, 0] > 27).sum()} of {len(army)} are over.")
