"""Getting the kernels compiled or loaded before they are needed, so that no tick or frame pays for it."""

from engine.battle.battle import Battle
from engine.planners.army.planner import SMALL_UNITS
from engine.scenario import editing


def warm_up(planner: str, explanations: bool = False) -> None:
    """Play a few ticks of a tiny battle, which a second wave makes large; with `explanations`, explain both halves."""
    scenario = editing.deploy(editing.place_building(editing.blank(8, 3), "depot", 6, 1), "balanced", 0, 1, count=2)
    battle = Battle(editing.deploy(scenario, "heavy", 0, 0, time=0.1, count=SMALL_UNITS), planner)
    for seconds in (0.05, 0.2):
        battle.run(max_seconds=seconds)
        if explanations:
            battle.restore(battle.snapshot())
            battle.explain(0)
