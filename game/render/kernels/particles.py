"""Kernels for sparks, dust and rubble, which live in fixed pools, and for emitting them as a battle goes on."""

import math

import numpy as np

from engine.grid.graph import cell_at, xy_of
from engine.kernels import NONE, Bundle, Bytes, Floats, FloatTable, Ints, Longs, helper, inlined, ints, kernel
from engine.kernels.random import Random, uniform
from engine.sim.events import Event
from engine.sim.site import Site, size_of
from engine.sim.world import World
from game.render.kernels.figures import Figures
from game.render.kernels.projectiles import SHELL_LANDS
from game.render.kernels.site import Blows, building_centre, is_firing, lobs_shells, shot_phase
from game.render.kernels.sprite_buffer import (
    BAR_SECONDS,
    FLASH_SECONDS,
    Art,
    SpriteBuffer,
    damage_stage,
    put,
    with_alpha,
)
from game.render.kernels.traces import Traces, scorch
from game.render.kernels.weapons import BOW, CATAPULT, PICK, attack_phase, release_phase, shoots

MAX_PARTICLES = 400
RUBBLE_SECONDS = 3.0
# These are the flags that `emit_effects` returns, one for each kind of thing that has happened.
HIT = 1
CRACK = 2
SHOT = 4
DEATH = 8
FALL = 16
ARROW = 32
THROW = 64
DIG = 128
BLAST = 256
_DRAG_PER_SECOND = 4.0
_MAX_SPARKING_UNITS = 48
"""When more units than this are attacking, only a sample of them make sparks."""
_MIN_SECONDS_BETWEEN_FLASHES = 0.25
_SCORCHED_MARGIN_CELLS = 0.9
_SCORCHED_SHARE = 0.7
"""A shell blackens this share of the radius of its splash."""
_MAX_PUFFS_PER_FRAME = 12
_MAX_BURST_PARTICLES = MAX_PARTICLES // 4
"""One call may take only part of the pool, so that it does not wipe out the other effects."""


class ParticlePool(Bundle):
    """A ring buffer of particles. When it is full, a new particle replaces the oldest."""

    position: FloatTable
    velocity: FloatTable
    size: Floats
    left_seconds: Floats
    life_seconds: Floats
    frame: Ints
    tint: Longs
    random: Random
    next_slot: int = 0


def new_particle_pool(seed: int) -> ParticlePool:
    """Make an empty pool."""
    return ParticlePool(
        position=np.zeros((MAX_PARTICLES, 2)),
        velocity=np.zeros((MAX_PARTICLES, 2)),
        size=np.zeros(MAX_PARTICLES),
        left_seconds=np.zeros(MAX_PARTICLES),
        life_seconds=np.zeros(MAX_PARTICLES),
        frame=ints(MAX_PARTICLES),
        tint=np.zeros(MAX_PARTICLES, np.int64),
        random=Random(seed),
    )


@inlined
def _gaussian(random: Random) -> float:
    """Return a roughly normal random number, with a mean of 0 and a standard deviation of 1."""
    return 2 * (uniform(random) + uniform(random) + uniform(random)) - 3


@helper
def _burst(
    pool: ParticlePool, x: float, y: float, count: int, frame: int, tint: int, size: float, seconds: float
) -> None:
    for _ in range(count):
        slot = pool.next_slot
        pool.next_slot = (pool.next_slot + 1) % MAX_PARTICLES
        pool.position[slot, 0] = x
        pool.position[slot, 1] = y
        pool.frame[slot] = frame
        pool.tint[slot] = tint
        pool.velocity[slot, 0] = 2 * _gaussian(pool.random)
        pool.velocity[slot, 1] = 2 * _gaussian(pool.random) - 0.6
        pool.size[slot] = size * (0.6 + 0.6 * uniform(pool.random))
        pool.life_seconds[slot] = seconds * (0.6 + 0.6 * uniform(pool.random))
        pool.left_seconds[slot] = pool.life_seconds[slot]


@kernel
def burst(
    pool: ParticlePool, origins: FloatTable, count: int, frame: int, tint: int, size: float, seconds: float
) -> None:
    """Emit `count` particles from each row (x, y) of `origins`. They last about `seconds`."""
    for row in range(min(len(origins), _MAX_BURST_PARTICLES // max(count, 1))):
        _burst(pool, origins[row, 0], origins[row, 1], count, frame, tint, size, seconds)


@kernel
def put_particles(sheet: SpriteBuffer, pool: ParticlePool, seconds: float) -> None:
    """Move the particles on by `seconds`, and draw them. The sheet must have room for the whole pool."""
    drag = math.exp(-_DRAG_PER_SECOND * seconds)
    for slot in range(MAX_PARTICLES):
        pool.left_seconds[slot] -= seconds
        if pool.left_seconds[slot] > 0:
            for axis in range(2):
                pool.position[slot, axis] += pool.velocity[slot, axis] * seconds
                pool.velocity[slot, axis] *= drag
            life_left = pool.left_seconds[slot] / pool.life_seconds[slot]
            size = pool.size[slot] * (1.2 - 0.5 * life_left)
            tint = with_alpha(pool.tint[slot], life_left * 1.6)
            put(
                sheet,
                pool.frame[slot],
                pool.position[slot, 0],
                pool.position[slot, 1],
                size,
                size,
                tint,
                slot + life_left,
            )


class RubblePieces(Bundle):
    """The pieces of rubble, one per slot."""

    pose: Floats
    """Each piece has three numbers in a row: x, y and angle."""
    thrown_at_seconds: Floats
    size: Floats
    frame: Ints
    tint: Longs


@kernel
def put_rubble(sheet: SpriteBuffer, pieces: RubblePieces, now: float) -> None:
    """Draw the rubble, which bounces lower and lower and then fades."""
    for slot in range(len(pieces.thrown_at_seconds)):
        age = now - pieces.thrown_at_seconds[slot]
        if age < RUBBLE_SECONDS:
            size = pieces.size[slot]
            tint = with_alpha(pieces.tint[slot], RUBBLE_SECONDS - age)
            x, y = pieces.pose[3 * slot], pieces.pose[3 * slot + 1]
            angle = pieces.pose[3 * slot + 2]
            height = 4 * size * abs(math.sin(age * 8)) * math.exp(-4 * age)
            put(sheet, pieces.frame[slot], x, y - height, size, size, tint, angle)


class EffectCursor(Bundle):
    """Records how much of a battle has already been turned into effects."""

    damage_stages: Bytes
    """For each target's cell, one more than its damage stage when it was last seen being hit, or 0 if it never was."""
    blows: Blows
    events_seen: int = 0
    seconds: float = 0.0


def new_effect_cursor(cells: int, events_seen: int) -> EffectCursor:
    """Make a cursor that takes the time of the next frame as its start."""
    return EffectCursor(np.zeros(cells, np.uint8), Blows.zeros(cells), events_seen, np.inf)


@helper
def _scorch_ruin(traces: Traces, site: Site, cell: int) -> None:
    for building in range(len(site.buildings.cell)):
        if site.buildings.cell[building] == cell:
            x, y = building_centre(site, building)
            scorch(traces, x, y, site.buildings.size[building] / 2 + _SCORCHED_MARGIN_CELLS)


@helper
def _emit_for_events(pool: ParticlePool, art: Art, world: World, traces: Traces, first: int) -> int:
    """Emit dust for the events from index `first` on, scorch the ground round ruins, and return their flags."""
    flags = 0
    puffs = 0
    for index in range(first, world.log.count):
        entry = world.log.entries[index]
        event = entry["event"]
        if event == Event.WALL_FELL.value or event == Event.BUILDING_FELL.value:
            flags |= FALL
            if event == Event.BUILDING_FELL.value:
                _scorch_ruin(traces, world.site, cell_at(world.site.graph, entry["x"], entry["y"]))
        elif event == Event.LANDED.value or event == Event.DIED.value or event == Event.EDITED.value:
            if event == Event.DIED.value:
                flags |= DEATH
            puffs += 1
            if puffs <= _MAX_PUFFS_PER_FRAME:
                _burst(pool, entry["x"] + 0.5, entry["y"] + 0.5, 4, art.dust, art.dust_tint, 0.5, 0.45)
    return flags


@inlined
def _has_passed(phase_before: float, phase: float, stage: float) -> bool:
    """Return whether an animation, which repeats with each whole number, has passed a stage between two phases."""
    return phase > phase_before and math.floor(phase - stage) > math.floor(phase_before - stage)


@helper
def _emit_impact(pool: ParticlePool, art: Art, world: World, figures: Figures, unit: int, weapon: int) -> None:
    """Emit sparks where a blow or a shot lands. A pick or a stone raises dust as well."""
    troops = world.troops
    if shoots(weapon):
        x, y = figures.aim_x[unit], figures.aim_y[unit]
    else:
        left, top = xy_of(world.site.graph, troops.hit[unit])
        size = float(size_of(world.site, troops.hit[unit]))
        x, y = min(max(figures.x[unit], left), left + size), min(max(figures.y[unit], top), top + size)
    if weapon == PICK:
        _burst(pool, x, y, 3, art.dust, art.dust_tint, 0.55, 0.5)
    elif weapon == CATAPULT:
        _burst(pool, x, y, 6, art.dust, art.dust_tint, 0.9, 0.7)
    _burst(pool, x, y, 3, art.spark, art.spark_tint, 0.5, 0.3)


@helper
def _emit_for_blows(
    pool: ParticlePool, art: Art, world: World, figures: Figures, cursor: EffectCursor, seconds: float
) -> int:
    """Emit sparks for the blows and shots that have landed since the cursor's time, and return their flags."""
    troops = world.troops
    site = world.site
    attackers = 0
    flags = 0
    for unit in range(troops.count):
        if troops.hit[unit] != NONE:
            attackers += 1
            cursor.blows.bar_until[troops.hit[unit]] = seconds + BAR_SECONDS
    for unit in range(0, min(troops.count, figures.count), 1 + attackers // _MAX_SPARKING_UNITS):
        target = troops.hit[unit]
        if target == NONE:
            continue
        weapon = figures.weapon[unit]
        phase_before = attack_phase(weapon, unit, cursor.seconds)
        phase = attack_phase(weapon, unit, seconds)
        if shoots(weapon) and _has_passed(phase_before, phase, release_phase(weapon)):
            flags |= ARROW if weapon == BOW else THROW
        if _has_passed(phase_before, phase, 0.0):
            _emit_impact(pool, art, world, figures, unit, weapon)
            if seconds > cursor.blows.flash_until[target] + _MIN_SECONDS_BETWEEN_FLASHES:
                cursor.blows.flash_until[target] = seconds + FLASH_SECONDS
            stage = 1 + damage_stage(art, site.graph.hp[target] / max(site.full_hp[target], 1e-9))
            flags |= DIG if weapon == PICK else HIT
            if 0 < cursor.damage_stages[target] < stage:
                flags |= CRACK
            cursor.damage_stages[target] = stage
    return flags


@helper
def _emit_for_defences(world: World, cursor: EffectCursor, traces: Traces, seconds: float) -> int:
    """Scorch the ground where shells have burst since the cursor's time, and return the flags of the shots."""
    flags = 0
    for building in range(len(world.site.buildings.cell)):
        if is_firing(world, building):
            phase_before = shot_phase(world.site, building, cursor.seconds)
            phase = shot_phase(world.site, building, seconds)
            if _has_passed(phase_before, phase, 0.0):
                flags |= SHOT
            if lobs_shells(world.site, building) and _has_passed(phase_before, phase, SHELL_LANDS):
                flags |= BLAST
                victim = world.site.buildings.aim[building]
                radius = _SCORCHED_SHARE * world.site.buildings.splash[building]
                scorch(traces, world.troops.x[victim], world.troops.y[victim], radius)
    return flags


@kernel
def emit_effects(
    pool: ParticlePool, art: Art, world: World, figures: Figures, cursor: EffectCursor, traces: Traces, seconds: float
) -> int:
    """Emit dust and sparks for all that has happened up to `seconds` into the battle, and move the cursor there.

    Returns the flags of what happened.
    """
    flags = _emit_for_events(pool, art, world, traces, cursor.events_seen)
    if world.outcome == 0:
        flags |= _emit_for_blows(pool, art, world, figures, cursor, seconds)
        flags |= _emit_for_defences(world, cursor, traces, seconds)
    cursor.events_seen = world.log.count
    cursor.seconds = seconds
    return flags
