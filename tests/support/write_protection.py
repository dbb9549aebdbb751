"""Plays battles in which the world is in read-only memory while a planner plans, so that any write is a crash.

Run it as a process of its own: `python -m tests.support.write_protection PLANNER...`.
"""

import ctypes
import mmap
import resource
import sys

import numpy as np
from msgspec.structs import replace

from engine.battle import Battle
from engine.kernels import Bundle
from engine.planners.plain import Order
from engine.planners.registry import new_planner
from engine.scenario import Deployment, load
from engine.sim.tick import begin_tick, finish_tick
from tests.support.host_game import Weakest
from tests.support.scenes import random_scene

# A unit's other columns are its order, and the step or the position that a new order makes it give up.
UNIT_COLUMNS = ("id", "team", "type", "speed", "dps", "hp", "full_hp", "state", "hit", "x", "y", "last_x", "last_y")
LIBC = ctypes.CDLL(None, use_errno=True)


class Vandal(Weakest):
    """It writes to the map and undoes that at once, which the protection must catch."""

    def __init__(self, world, settings):
        super().__init__(world, settings)
        self.hit_points = world.site.graph.hp

    def decide(self, unit):
        self.hit_points[0] += 1
        self.hit_points[0] -= 1
        return Order.wait()


def arrays_in(bundle):
    for name, value in bundle.fields():
        if isinstance(value, Bundle):
            yield from arrays_in(value)
        elif isinstance(value, np.ndarray):
            yield bundle, name


def move_to_own_pages(fields):
    """Put these arrays in one block of memory, and return the block."""
    sizes = [-(-getattr(bundle, name).nbytes // 64) * 64 for bundle, name in fields]
    block = np.frombuffer(mmap.mmap(-1, sum(sizes)), np.uint8)
    for (bundle, name), start in zip(fields, np.cumsum([0, *sizes]), strict=False):
        array = getattr(bundle, name)
        moved = block[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
        moved[...] = array
        setattr(bundle, name, moved)
    return block


def protect(block, access):
    if LIBC.mprotect(ctypes.c_void_p(block.ctypes.data), ctypes.c_size_t(block.nbytes), access):
        raise OSError(ctypes.get_errno(), "mprotect failed")


def counters(world):
    bundles = (world, world.site, world.site.buildings, world.troops, world.log)
    return [value for bundle in bundles for _, value in bundle.fields() if isinstance(value, int | float)]


def play_protected(scenario, choice, ticks):
    world = Battle(scenario, "solo").world
    units = [(world.troops, name) for name in UNIT_COLUMNS]
    block = move_to_own_pages([*arrays_in(world.site), *arrays_in(world.log), *units])
    planner = new_planner(choice, world, replace(scenario.settings, army_thinking=0.2))
    for tick in range(ticks):
        begin_tick(world)
        before = counters(world)
        protect(block, mmap.PROT_READ)
        is_busy = planner.plan()
        if tick % 50 == 0 and world.troops.count and world.troops.hp[0] > 0:
            planner.explain(0)
        protect(block, mmap.PROT_READ | mmap.PROT_WRITE)
        assert counters(world) == before
        finish_tick(world, bool(is_busy))


def scenarios():
    """With and without stacking, guns and edits, and with an army too large to be planned for one by one."""
    yield from map(random_scene, range(12))
    for stacking in (True, False):
        guns = replace(load("under-the-guns"), stacking=stacking)
        first = guns.deployments[0]
        yield guns
        yield replace(guns, deployments=(Deployment(first.type, first.x, first.y, 450 if stacking else 2_050),))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name in sys.argv[1:]:
        print(name, flush=True)
        for scenario in scenarios():
            play_protected(scenario, {"weakest": Weakest, "vandal": Vandal}.get(name, name), ticks=200)
