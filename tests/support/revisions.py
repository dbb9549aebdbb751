"""A sample of battles, and how they went in each `BATTLE_REVISION`. Running this module records a new revision."""

import json
import sys

from msgspec.structs import replace

from engine.battle import Battle
from engine.challenges.commanded_battle import CommandedBattle
from engine.challenges.model import Order
from engine.planners.registry import is_built_in, planner_names
from engine.scenario import load, ready_maps
from engine.scenario.generators import city, generate
from engine.sharing.model import BATTLE_REVISION
from engine.sim.world import state_hash
from tests.support.samples import SAVED

RECORD = SAVED / "battle-revisions.json"
_SLOW_PLANNER = "army"
_SLOW_PLANNERS_SECONDS = 8
"""`army` searches in every tick, so by now nearly any change to it shows. It plays only two maps to their ends."""
_PLAYED_TO_THE_END = ("under-the-guns", "sappers-first")
_TICKS_UNDER_ORDERS = 900


def _scenarios():
    """Every other one has stacking the other way."""
    scenarios = {name: load(name) for name in ready_maps() if name not in ("blank", "ten-thousand")}
    scenarios |= {"arms": generate("arms", 1), "village": generate("village", 1), "city": city(0, 600)}
    for index, (name, scenario) in enumerate(scenarios.items()):
        yield name, replace(scenario, stacking=index % 2 == 0)


def _under_orders(scenario):
    """Each group walks to a corner or as near as it gets, and is then sent against every building, as in Storm."""
    groups = range(1, len(scenario.deployments) + 1)
    buildings = tuple((building.x, building.y) for building in scenario.buildings)
    orders = [*(Order(group, ((0, 0),)) for group in groups), *(Order(group, buildings, 20) for group in groups)]
    battle = CommandedBattle(scenario, orders)
    for _ in range(_TICKS_UNDER_ORDERS):
        battle.step()
    return state_hash(battle.world)


def _hash_of(name, scenario, attacker):
    if attacker == "orders":
        return _under_orders(scenario)
    is_cut_short = attacker == _SLOW_PLANNER and name not in _PLAYED_TO_THE_END
    return Battle(scenario, attacker).run(_SLOW_PLANNERS_SECONDS if is_cut_short else 60).state_hash


def attackers():
    return [*filter(is_built_in, planner_names()), "orders"]


def hashes_of(attacker):
    """How each battle of the sample goes today."""
    return {
        name: _hash_of(name, scenario, attacker)[:8]
        for name, scenario in _scenarios()
        if attacker != "orders" or name != "city"
    }


def recorded():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def record():
    """Record today's battles, unless this revision has a record already."""
    old = recorded() if RECORD.exists() else {"revision": 0}
    if old["revision"] >= BATTLE_REVISION:
        sys.exit(f"Revision {BATTLE_REVISION} is recorded already. Raise BATTLE_REVISION in engine/sharing/model.py.")
    new = {"revision": BATTLE_REVISION} | {attacker: hashes_of(attacker) for attacker in attackers()}
    RECORD.write_text(json.dumps(new, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record()
