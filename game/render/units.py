"""Sprites for the attackers. A pose follows from the battle's state and clock, so a rewound battle looks the same."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assets_code import effects, palette
from assets_code.units import FEET_SHARE, UNIT_SPAN_CELLS
from engine.grid.graph import xy_of
from engine.kernels import NONE
from engine.scenario.model import TICKS_PER_SECOND
from engine.sim.troops import DEAD, WALKING
from engine.sim.world import World
from game.render.camera import Camera
from game.render.lines import health_bars
from game.render.sprites import NO_SPRITES, Sprites, sprites, tint
from game.render.wardrobe import Wardrobe

BLOWS_PER_SECOND = 2.5
FEET_BELOW_CELLS = 0.28
_LEAST_POINTS = 6.0
_LEAST_ANIMATED_ZOOM = 6.0
LEAST_RINGED_ZOOM = 10.0
"""From further off, a ring is too small to show a unit's group."""
_MOST_SHADOWS = 1500
_BLENDED = 5
"""A sprite's first columns: its place, size and angle."""
_LEAST_COUNTED = 4
_MOST_COUNTS = 24

# Each unit stands a little off its true place, so that a stack reads as a crowd.
_SEATS = np.arange(64)
_SEAT_RADIUS = 0.52 * np.sqrt(_SEATS * 0.3819 % 1)
_SEAT_X, _SEAT_Y = _SEAT_RADIUS * np.cos(_SEATS * 2.4), 0.8 * _SEAT_RADIUS * np.sin(_SEATS * 2.4)

_GROUP_TINTS = np.array([tint(colour) for colour in palette.GROUP_COLOURS], np.uint32)

_Array = NDArray[Any]


def group_tints(groups: _Array) -> _Array:
    return np.where(groups == NONE, np.uint32(tint(palette.PAVING)), _GROUP_TINTS.take(groups % len(_GROUP_TINTS)))


def living(world: World) -> _Array:
    return np.flatnonzero(world.troops.state[: world.troops.landed] > DEAD)


def _seated(ids: _Array, x: _Array, y: _Array) -> tuple[_Array, _Array]:
    seat = ids & (len(_SEATS) - 1)
    return x + _SEAT_X.take(seat), y + _SEAT_Y.take(seat)


def places(world: World, ids: _Array, blend: float) -> tuple[_Array, _Array]:
    """Where living units are drawn, between the last two ticks."""
    troops = world.troops
    x, y = troops.last_x.take(ids), troops.last_y.take(ids)
    return _seated(ids, x + (troops.x.take(ids) - x) * blend, y + (troops.y.take(ids) - y) * blend)


def blow_phase(ids: _Array, seconds: float) -> _Array:
    """Counts each unit's blows; the blow lands as it passes a whole number."""
    return seconds * BLOWS_PER_SECOND + ids * 0.381


def _in_view(camera: Camera, x: _Array, y: _Array) -> _Array:
    cells = camera.visible(2)
    return np.flatnonzero((x >= cells.left) & (x <= cells.right) & (y >= cells.top) & (y <= cells.bottom))


class Poses:
    """Units are posed once a tick. The frames between blend from the tick before."""

    def __init__(self) -> None:
        self._of: tuple[object, ...] = ()
        self._tick = NONE
        self._by_unit = np.zeros((0, _BLENDED), np.float32)
        self._rows, self._change, self._bars = NO_SPRITES, np.zeros((0, _BLENDED), np.float32), list[Sprites]()

    def sprites(
        self,
        world: World,
        wardrobe: Wardrobe,
        camera: Camera,
        blend: float,
        idle_seconds: float,
        by_group: bool,
        changed: bool,
    ) -> list[Sprites]:
        """`idle_seconds` is how long winners have been jumping; `changed`, that the map or the world is another."""
        if camera.zoom < (LEAST_RINGED_ZOOM if by_group else _LEAST_ANIMATED_ZOOM):
            return [_from_afar(world, wardrobe, camera, blend, by_group)]
        if changed or self._of != (world.tick, idle_seconds, camera.view):
            self._of = (world.tick, idle_seconds, camera.view)
            self._pose(world, wardrobe, camera, idle_seconds or world.tick / TICKS_PER_SECOND)
        rows = self._rows.copy()
        rows[:, :_BLENDED] -= self._change * np.float32(1 - blend)
        return [rows, *self._bars]

    def _pose(self, world: World, wardrobe: Wardrobe, camera: Camera, seconds: float) -> None:
        troops, ids = world.troops, living(world)
        x, y = _seated(ids, troops.x.take(ids), troops.y.take(ids))
        seen = _in_view(camera, x, y)
        seen = seen[np.argsort(y[seen].astype(np.float32))]
        ids, x, y = ids[seen], x[seen], y[seen]
        rows, walked = _posed(world, wardrobe, ids, x, y, seconds), np.zeros((len(ids), _BLENDED), np.float32)
        walked[:, 0], walked[:, 1] = troops.x[ids] - troops.last_x[ids], troops.y[ids] - troops.last_y[ids]
        change = walked
        if world.tick == self._tick + 1 and len(self._by_unit) == len(troops.x):
            change = rows[:, :_BLENDED] - self._by_unit[ids]
            change = np.where(np.isnan(change), walked, change)
        self._tick, self._by_unit = world.tick, np.full((len(troops.x), _BLENDED), np.nan, np.float32)
        self._by_unit[ids] = rows[:, :_BLENDED]
        if len(ids) <= _MOST_SHADOWS:
            shadows = sprites(wardrobe.shadow, x, y + FEET_BELOW_CELLS, UNIT_SPAN_CELLS)
            rows, change = np.concatenate([shadows, rows]), np.concatenate([walked, change])
        self._rows, self._change, self._bars = rows, change, []
        if world.site.buildings.defences:
            share = troops.hp[ids] / world.schedule.type_hp[troops.type[ids]]
            hurt = share < 1
            self._bars = health_bars(x[hurt], y[hurt] - 0.85, 0.6, share[hurt])


def _from_afar(world: World, wardrobe: Wardrobe, camera: Camera, blend: float, by_group: bool) -> Sprites:
    ids = living(world)
    x, y = places(world, ids, blend)
    if by_group:
        dot = wardrobe.atlas.frame(effects.dot_image)
        return sprites(dot, x, y, _LEAST_POINTS / camera.zoom, colour=group_tints(world.troops.group.take(ids)))
    span = max(UNIT_SPAN_CELLS, _LEAST_POINTS / camera.zoom)
    return sprites(wardrobe.units.take(world.troops.type.take(ids)), x, y, span)


def _posed(world: World, wardrobe: Wardrobe, ids: _Array, x: _Array, y: _Array, seconds: float) -> Sprites:
    """Walkers hop and squash as they come down, hitters lunge, winners jump, and all squash on arrival."""
    troops, graph = world.troops, world.site.graph
    hit, won = troops.hit[ids], world.site.buildings.standing == 0
    hitting, hopping = (hit != NONE) & (not won), (troops.state[ids] == WALKING) | won
    hop = np.abs(np.sin((seconds * (4.5 + 1.3 * np.minimum(troops.speed[ids], 6)) + ids * 1.7).astype(np.float32)))
    age = (world.tick - world.schedule.unit_tick[ids]) / TICKS_PER_SECOND
    squash = hopping * (0.16 * (1 - hop) ** 3 - 0.05 * hop) + 0.4 * (1 - age * 4).clip(0, 1) * (world.tick > 1)
    ahead = np.where(hitting, hit, troops.to[ids])
    (to_x, to_y), (from_x, from_y) = xy_of(graph, ahead), xy_of(graph, troops.cell[ids])
    dx, dy = np.sign(to_x - from_x), np.sign(to_y - from_y)
    facing = np.where((dx < 0) | ((dx == 0) & (troops.goal[ids] % graph.stride < from_x) & ~hitting), -1, 1)
    lunge = hitting * (2 * (blow_phase(ids, seconds) % 1) - 1) ** 4
    height = UNIT_SPAN_CELLS * (1 - squash)
    middle = y + FEET_BELOW_CELLS - height * (FEET_SHARE - 0.5) - 0.2 * hop * hopping + 0.25 * lunge * dy
    width = UNIT_SPAN_CELLS * (1 + squash) * facing
    return sprites(
        wardrobe.units[troops.type[ids]], x + 0.3 * lunge * dx, middle, width, height, angle=0.35 * lunge * facing
    )


def waiting_sprites(world: World, wardrobe: Wardrobe) -> Sprites:
    """Before the first tick: the opening wave where it will land, and later waves as ghosts."""
    schedule = world.schedule
    x, y = xy_of(world.site.graph, schedule.unit_cell)
    x, y = _seated(np.arange(len(x)), x + 0.5, y + 0.5 + FEET_BELOW_CELLS - UNIT_SPAN_CELLS * (FEET_SHARE - 0.5))
    colour = np.where(schedule.unit_tick > 1, tint(palette.WHITE, 0.4), tint(palette.WHITE))
    return sprites(wardrobe.units[schedule.unit_type], x, y, UNIT_SPAN_CELLS, colour=colour)[np.argsort(y)]


def stack_counts(world: World, camera: Camera) -> list[tuple[float, float, int]]:
    """The largest stacks in view as (x, y, units), for labels."""
    if camera.zoom < 2 * _LEAST_ANIMATED_ZOOM or world.troops.alive < _LEAST_COUNTED:
        return []
    ids = living(world)
    ids = ids[_in_view(camera, world.troops.x[ids], world.troops.y[ids])]
    _, first, counts = np.unique(world.troops.cell[ids], return_index=True, return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:_MOST_COUNTS]
    largest = largest[counts[largest] >= _LEAST_COUNTED]
    leaders = ids[first[largest]]
    return list(
        zip(world.troops.x[leaders].tolist(), world.troops.y[leaders].tolist(), counts[largest].tolist(), strict=True)
    )
