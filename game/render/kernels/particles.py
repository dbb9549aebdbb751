"""Sparks, dust and rubble in fixed pools, and what in a world stirs them up."""

import math

import numpy as np

from engine.grid.graph import xy_of
from engine.kernels import NONE, Bundle, Bytes, Floats, FloatTable, Ints, Longs, helper, inlined, ints, kernel
from engine.kernels.random import Random, uniform
from engine.sim.events import Event
from engine.sim.site import size_of
from engine.sim.world import World
from game.render.kernels.figures import blow_phase
from game.render.kernels.site import is_firing, shot_phase
from game.render.kernels.sprite_buffer import Art, Sheet, put, stage_of, with_alpha

POOL = 400
RUBBLE_SECONDS = 3.0
HIT = 1
CRACK = 2
SHOT = 4
DEATH = 8
FALL = 16
"""The bits of what `stir` noticed."""
_DRAG_PER_SECOND = 4.0
_MOST_STRIKERS = 48
_MOST_PUFFS_A_FRAME = 12


class Motes(Bundle):
    place: FloatTable
    velocity: FloatTable
    size: Floats
    left_seconds: Floats
    life_seconds: Floats
    frame: Ints
    tint: Longs
    random: Random
    next: int = 0


def new_motes(seed: int) -> Motes:
    place, velocity = np.zeros((2, POOL, 2))
    size, left, life = np.zeros((3, POOL))
    return Motes(place, velocity, size, left, life, ints(POOL), np.zeros(POOL, np.int64), Random(seed))


@inlined
def _spread(random: Random) -> float:
    """Bell-shaped, with a deviation of 1."""
    return 2 * (uniform(random) + uniform(random) + uniform(random)) - 3


@helper
def _burst(motes: Motes, x: float, y: float, count: int, frame: int, tint: int, size: float, seconds: float) -> None:
    for _ in range(count):
        slot = motes.next
        motes.next = (motes.next + 1) % POOL
        motes.place[slot, 0] = x
        motes.place[slot, 1] = y
        motes.frame[slot] = frame
        motes.tint[slot] = tint
        motes.velocity[slot, 0], motes.velocity[slot, 1] = 2 * _spread(motes.random), 2 * _spread(motes.random) - 0.6
        motes.size[slot] = size * (0.6 + 0.6 * uniform(motes.random))
        motes.left_seconds[slot] = motes.life_seconds[slot] = seconds * (0.6 + 0.6 * uniform(motes.random))


@kernel
def burst(motes: Motes, places: FloatTable, each: int, frame: int, tint: int, size: float, seconds: float) -> None:
    for row in range(min(len(places), POOL // 4 // max(each, 1))):
        _burst(motes, places[row, 0], places[row, 1], each, frame, tint, size, seconds)


@kernel
def put_motes(sheet: Sheet, motes: Motes, seconds: float) -> None:
    """Let `seconds` pass, too. The sheet must have room for the pool."""
    drag = math.exp(-_DRAG_PER_SECOND * seconds)
    for slot in range(POOL):
        motes.left_seconds[slot] -= seconds
        if motes.left_seconds[slot] > 0:
            for axis in range(2):
                motes.place[slot, axis] += motes.velocity[slot, axis] * seconds
                motes.velocity[slot, axis] *= drag
            left = motes.left_seconds[slot] / motes.life_seconds[slot]
            size = motes.size[slot] * (1.2 - 0.5 * left)
            tint = with_alpha(motes.tint[slot], left * 1.6)
            put(sheet, motes.frame[slot], motes.place[slot, 0], motes.place[slot, 1], size, size, tint, slot + left)


class Chunks(Bundle):
    pose: Floats
    """Three numbers a chunk: x, y and angle."""
    born: Floats
    size: Floats
    frame: Ints
    tint: Longs


@kernel
def put_chunks(sheet: Sheet, chunks: Chunks, now: float) -> None:
    for slot in range(len(chunks.born)):
        age = now - chunks.born[slot]
        if age < RUBBLE_SECONDS:
            size = chunks.size[slot]
            tint = with_alpha(chunks.tint[slot], RUBBLE_SECONDS - age)
            x, y = chunks.pose[3 * slot], chunks.pose[3 * slot + 1]
            angle = chunks.pose[3 * slot + 2]
            height = 4 * size * abs(math.sin(age * 8)) * math.exp(-4 * age)
            put(sheet, chunks.frame[slot], x, y - height, size, size, tint, angle)


class Watch(Bundle):
    """How far a world has been watched."""

    stages: Bytes
    """By target: one more than the damage stage in which it was last seen hit, or 0."""
    events: int = 0
    seconds: float = 0.0


@helper
def _react(motes: Motes, art: Art, world: World, first: int) -> int:
    noticed = 0
    puffs = 0
    for index in range(first, world.log.count):
        entry = world.log.entries[index]
        event = entry["event"]
        if event == Event.WALL_FELL.value or event == Event.BUILDING_FELL.value:
            noticed |= FALL
        elif event == Event.LANDED.value or event == Event.DIED.value or event == Event.EDITED.value:
            noticed |= DEATH * (event == Event.DIED.value)
            puffs += 1
            if puffs <= _MOST_PUFFS_A_FRAME:
                _burst(motes, entry["x"] + 0.5, entry["y"] + 0.5, 4, art.dust, art.dusty, 0.5, 0.45)
    return noticed


@helper
def _strike(motes: Motes, art: Art, world: World, watch: Watch, seconds: float) -> int:
    troops = world.troops
    site = world.site
    strikers = 0
    noticed = 0
    for unit in range(troops.count):
        strikers += troops.hit[unit] != NONE
    for unit in range(0, troops.count, 1 + strikers // _MOST_STRIKERS):
        target = troops.hit[unit]
        if target != NONE and int(blow_phase(unit, seconds)) > int(blow_phase(unit, watch.seconds)):
            left, top = xy_of(site.graph, target)
            size = float(size_of(site, target))
            x, y = min(max(troops.x[unit], left), left + size), min(max(troops.y[unit], top), top + size)
            _burst(motes, x, y, 3, art.spark, art.sparkle, 0.5, 0.3)
            stage = 1 + stage_of(art, site.graph.hp[target] / max(site.full_hp[target], 1e-9))
            noticed |= HIT | CRACK * (0 < watch.stages[target] < stage)
            watch.stages[target] = stage
    return noticed


@kernel
def stir(motes: Motes, art: Art, world: World, watch: Watch, seconds: float) -> int:
    """Raise dust and sparks for what has happened by this time in the battle. Returns what it noticed."""
    noticed = _react(motes, art, world, watch.events)
    if seconds > watch.seconds and world.outcome == 0:
        noticed |= _strike(motes, art, world, watch, seconds)
        for building in range(len(world.site.buildings.cell)):
            fired = int(shot_phase(building, seconds)) > int(shot_phase(building, watch.seconds))
            noticed |= SHOT * (fired and is_firing(world, building))
    watch.events = world.log.count
    watch.seconds = seconds
    return noticed
