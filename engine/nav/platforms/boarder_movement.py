"""One tick of the boarders. Moving is cheap, so all of them move. Planning is expensive, so they take turns."""

import math

from engine.grid.graph import cell_at, on_map, xy_of
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, helper, kernel
from engine.nav.platforms.jumps import (
    PlatformWorld,
    aim_jump,
    crawl_costs,
    find_jump,
    find_platform_route,
    platform_centre,
    world_position,
)
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell

WAITING, CRAWLING, JUMPING, FALLING, ARRIVED, LOST = range(6)
MAX_ROUTE_TILES = 48
"""The most tiles in a route. A boarder with farther to crawl plans again when it gets to the end."""


class BoarderArrays(Bundle):
    state: Ints
    atlas_xy: FloatTable
    """Each boarder's position in the atlas, while it is on a platform."""
    position: FloatTable
    velocity: FloatTable
    flight_seconds_left: Floats
    goal: IntTable
    landing: IntTable
    """Atlas tiles; a landing's x is NONE if the crawl ends in no jump."""
    route: IntTable
    """[boarder]: atlas tiles as x, y, x, y and so on."""
    route_length: Ints
    route_index: Ints
    """How many tiles the route has, and which is next."""
    next_turn: int = 0
    plans: int = 0


@helper
def _platform_at(world: PlatformWorld, x: float, y: float) -> int:
    column, row = math.floor(x + 0.5), math.floor(y + 0.5)
    return world.owner[cell_at(world.atlas, column, row)] if on_map(world.atlas, column, row) else NONE


@helper
def _set_route(world: PlatformWorld, boarders: BoarderArrays, unit: int, cell: int, end: int) -> bool:
    """Start a boarder crawling toward a tile. Returns whether the whole route fitted."""
    crawl_costs(world, end)
    count = 0
    route = boarders.route[unit]
    while cell != NONE and count < MAX_ROUTE_TILES:
        route[2 * count], route[2 * count + 1] = xy_of(world.atlas, cell)
        count += 1
        cell = next_cell(world.atlas, walls_blocked(), world.search.costs, cell)
    boarders.route_length[unit] = count
    boarders.route_index[unit] = 0
    boarders.state[unit] = CRAWLING
    return cell == NONE


@helper
def _plan(world: PlatformWorld, boarders: BoarderArrays, unit: int) -> None:
    cell = cell_at(
        world.atlas, math.floor(boarders.atlas_xy[unit, 0] + 0.5), math.floor(boarders.atlas_xy[unit, 1] + 0.5)
    )
    goal = cell_at(world.atlas, boarders.goal[unit, 0], boarders.goal[unit, 1])
    count = 0 if world.owner[goal] == NONE else find_platform_route(world, world.owner[cell], world.owner[goal])
    boarders.landing[unit, 0] = NONE
    boarders.plans += 1
    if count == 1:
        _set_route(world, boarders, unit, cell, goal)
    elif count > 1:
        x, y = world_position(
            world, world.owner[goal], float(boarders.goal[unit, 0]), float(boarders.goal[unit, 1]), 0.0
        )
        if count > 2:
            x, y = platform_centre(world, world.nodes.chain[2])
        take_off_index, landing_index, _, _ = find_jump(world, cell, world.nodes.chain[1], x, y)
        if take_off_index == NONE:
            return
        take_off = cell_at(world.atlas, world.rim[take_off_index, 0], world.rim[take_off_index, 1])
        if _set_route(world, boarders, unit, cell, take_off):
            boarders.landing[unit, 0] = world.rim[landing_index, 0]
            boarders.landing[unit, 1] = world.rim[landing_index, 1]


@helper
def _end_crawl(world: PlatformWorld, boarders: BoarderArrays, unit: int, platform: int) -> None:
    """At the end of a route, aim again and jump, if the landing tile still exists and is in reach."""
    atlas_xy = boarders.atlas_xy[unit]
    land_x, land_y = float(boarders.landing[unit, 0]), float(boarders.landing[unit, 1])
    at_goal = atlas_xy[0] == boarders.goal[unit, 0] and atlas_xy[1] == boarders.goal[unit, 1]
    boarders.state[unit] = ARRIVED if at_goal else WAITING
    target = _platform_at(world, land_x, land_y)
    if target != NONE:
        x, y = world_position(world, platform, atlas_xy[0], atlas_xy[1], 0.0)
        to_x, to_y = world_position(world, target, land_x, land_y, 0.0)
        seconds, launch_x, launch_y = aim_jump(world, platform, target, to_x - x, to_y - y)
        if seconds < math.inf:
            boarders.state[unit] = JUMPING
            boarders.flight_seconds_left[unit] = seconds
            boarders.velocity[unit, 0] = launch_x
            boarders.velocity[unit, 1] = launch_y


@helper
def _crawl(world: PlatformWorld, boarders: BoarderArrays, unit: int, platform: int, length: float) -> None:
    atlas_xy = boarders.atlas_xy[unit]
    while boarders.route_index[unit] < boarders.route_length[unit]:
        at = 2 * boarders.route_index[unit]
        x, y = float(boarders.route[unit, at]), float(boarders.route[unit, at + 1])
        gap = math.hypot(x - atlas_xy[0], y - atlas_xy[1])
        if _platform_at(world, x, y) != platform:
            boarders.state[unit] = WAITING
            return
        if gap > length:
            atlas_xy[0] += (x - atlas_xy[0]) * length / gap
            atlas_xy[1] += (y - atlas_xy[1]) * length / gap
            return
        atlas_xy[0] = x
        atlas_xy[1] = y
        length -= gap
        boarders.route_index[unit] += 1
    _end_crawl(world, boarders, unit, platform)


@helper
def _fly(world: PlatformWorld, boarders: BoarderArrays, unit: int, seconds: float, floor: float) -> None:
    """A jumper takes hold at the end of its flight. One that misses falls, and grabs any tile that it passes."""
    position = boarders.position[unit]
    velocity = boarders.velocity[unit]
    flown = min(seconds, boarders.flight_seconds_left[unit]) if boarders.state[unit] == JUMPING else seconds
    position[0] += velocity[0] * flown
    position[1] += (velocity[1] + world.gravity * flown / 2) * flown
    velocity[1] += world.gravity * flown
    boarders.flight_seconds_left[unit] -= flown
    if boarders.state[unit] == JUMPING and boarders.flight_seconds_left[unit] > 0:
        return
    target = NONE
    if boarders.state[unit] == JUMPING:
        target = _platform_at(world, float(boarders.landing[unit, 0]), float(boarders.landing[unit, 1]))
    boarders.state[unit] = LOST if position[1] > floor else FALLING
    for platform in range(len(world.offset)):
        origin_x, origin_y = world_position(world, platform, 0.0, 0.0, flown - seconds)
        x, y = position[0] - origin_x, position[1] - origin_y
        if _platform_at(world, x, y) == platform and (boarders.state[unit] != WAITING or platform == target):
            boarders.atlas_xy[unit, 0] = x
            boarders.atlas_xy[unit, 1] = y
            boarders.state[unit] = WAITING


@helper
def _ride_platform(world: PlatformWorld, boarders: BoarderArrays, unit: int, seconds: float) -> None:
    atlas_xy = boarders.atlas_xy[unit]
    platform = _platform_at(world, atlas_xy[0], atlas_xy[1])
    if platform == NONE:
        boarders.state[unit] = FALLING
        return
    boarders.velocity[unit, 0], boarders.velocity[unit, 1] = world.velocity[platform, 0], world.velocity[platform, 1]
    if boarders.state[unit] == CRAWLING:
        _crawl(world, boarders, unit, platform, seconds * world.crawl_speed)
    boarders.position[unit, 0], boarders.position[unit, 1] = world_position(
        world, platform, atlas_xy[0], atlas_xy[1], 0.0
    )


@kernel
def step_boarders(world: PlatformWorld, boarders: BoarderArrays, seconds: float, turns: int, floor: float) -> None:
    count = len(boarders.state)
    for unit in range(count):
        if boarders.state[unit] == JUMPING or boarders.state[unit] == FALLING:
            _fly(world, boarders, unit, seconds, floor)
        elif boarders.state[unit] != LOST:
            _ride_platform(world, boarders, unit, seconds)
    for _ in range(count):
        if turns == 0:
            break
        unit = boarders.next_turn
        boarders.next_turn = (boarders.next_turn + 1) % count
        if (
            boarders.state[unit] == WAITING
            and _platform_at(world, boarders.atlas_xy[unit, 0], boarders.atlas_xy[unit, 1]) != NONE
        ):
            _plan(world, boarders, unit)
            turns -= 1
