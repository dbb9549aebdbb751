"""What it costs to be shot at.

Losses are turned into time: the whole army is worth `ARMY_SECONDS`. A second under fire therefore counts for more than
a second, and the smaller the army is, the more it counts.
"""

from engine.kernels import helper
from engine.planners.budget import is_planned_attacker
from engine.sim.unit_table import UnitTable

ARMY_SECONDS = 120.0


@helper
def seconds_per_hp(troops: UnitTable) -> float:
    """What the army would pay in seconds to save one hit point."""
    army_hp = 0.0
    for unit in range(troops.count):
        if is_planned_attacker(troops, unit):
            army_hp += troops.hp[unit]
    return ARMY_SECONDS / max(army_hp, 1.0)
