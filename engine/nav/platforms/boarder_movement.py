"""One tick of the boarders. Moving is cheap and all do it; planning is dear and goes by turns."""

import math

from engine.grid.graph import cell_at, on_map, xy_of
from engine.kernels import NONE, Bundle, Floats, FloatTable, Ints, IntTable, helper, kernel
from engine.nav.platforms.jumps import Sky, aim, centre_of, crawl_costs, find_chain, find_jump, middle_of
from engine.nav.pricing import walls_blocked
from engine.nav.search.descent import next_cell

WAITING, CRAWLING, JUMPING, FALLING, ARRIVED, LOST = range(6)
STEPS = 48
"""A longer crawl takes another turn."""


class Crew(Bundle):
    state: Ints
    place: FloatTable
    """In the atlas, while on a platform."""
    position: FloatTable
    velocity: FloatTable
    flight_left: Floats
    goal: IntTable
    landing: IntTable
    """Atlas tiles; a landing's x is NONE if the crawl ends in no jump."""
    route: IntTable
    """[boarder]: atlas tiles as x, y, x, y and so on."""
    steps: Ints
    step: Ints
    """How many tiles the route has, and which is next."""
    next_turn: int = 0
    plans: int = 0


@helper
def _owner_at(sky: Sky, x: float, y: float) -> int:
    column, row = math.floor(x + 0.5), math.floor(y + 0.5)
    return sky.owner[cell_at(sky.atlas, column, row)] if on_map(sky.atlas, column, row) else NONE


@helper
def _set_route(sky: Sky, crew: Crew, unit: int, cell: int, end: int) -> bool:
    """Returns whether the route gets to its end."""
    crawl_costs(sky, end)
    count = 0
    route = crew.route[unit]
    while cell != NONE and count < STEPS:
        route[2 * count], route[2 * count + 1] = xy_of(sky.atlas, cell)
        count = count + 1
        cell = next_cell(sky.atlas, walls_blocked(), sky.search.costs, cell)
    crew.steps[unit] = count
    crew.step[unit] = 0
    crew.state[unit] = CRAWLING
    return cell == NONE


@helper
def _plan(sky: Sky, crew: Crew, unit: int) -> None:
    cell = cell_at(sky.atlas, math.floor(crew.place[unit, 0] + 0.5), math.floor(crew.place[unit, 1] + 0.5))
    goal = cell_at(sky.atlas, crew.goal[unit, 0], crew.goal[unit, 1])
    count = 0 if sky.owner[goal] == NONE else find_chain(sky, sky.owner[cell], sky.owner[goal])
    crew.landing[unit, 0] = NONE
    crew.plans = crew.plans + 1
    if count == 1:
        _set_route(sky, crew, unit, cell, goal)
    elif count > 1:
        x, y = centre_of(sky, sky.owner[goal], float(crew.goal[unit, 0]), float(crew.goal[unit, 1]), 0.0)
        if count > 2:
            x, y = middle_of(sky, sky.nodes.chain[2])
        leave, land, _, _ = find_jump(sky, cell, sky.nodes.chain[1], x, y)
        if leave != NONE and _set_route(
            sky, crew, unit, cell, cell_at(sky.atlas, sky.rim[leave, 0], sky.rim[leave, 1])
        ):
            crew.landing[unit, 0] = sky.rim[land, 0]
            crew.landing[unit, 1] = sky.rim[land, 1]


@helper
def _end_crawl(sky: Sky, crew: Crew, unit: int, platform: int) -> None:
    """Jump, aimed anew, if the landing is still there and in reach."""
    place = crew.place[unit]
    land_x, land_y = float(crew.landing[unit, 0]), float(crew.landing[unit, 1])
    crew.state[unit] = ARRIVED if place[0] == crew.goal[unit, 0] and place[1] == crew.goal[unit, 1] else WAITING
    target = _owner_at(sky, land_x, land_y)
    if target != NONE:
        x, y = centre_of(sky, platform, place[0], place[1], 0.0)
        to_x, to_y = centre_of(sky, target, land_x, land_y, 0.0)
        seconds, launch_x, launch_y = aim(sky, platform, target, to_x - x, to_y - y)
        if seconds < math.inf:
            crew.state[unit] = JUMPING
            crew.flight_left[unit] = seconds
            crew.velocity[unit, 0] = launch_x
            crew.velocity[unit, 1] = launch_y


@helper
def _crawl(sky: Sky, crew: Crew, unit: int, platform: int, length: float) -> None:
    place = crew.place[unit]
    while crew.step[unit] < crew.steps[unit]:
        x, y = float(crew.route[unit, 2 * crew.step[unit]]), float(crew.route[unit, 2 * crew.step[unit] + 1])
        gap = math.hypot(x - place[0], y - place[1])
        if _owner_at(sky, x, y) != platform:
            crew.state[unit] = WAITING
            return
        if gap > length:
            place[0], place[1] = place[0] + (x - place[0]) * length / gap, place[1] + (y - place[1]) * length / gap
            return
        place[0] = x
        place[1] = y
        length = length - gap
        crew.step[unit] += 1
    _end_crawl(sky, crew, unit, platform)


@helper
def _fly(sky: Sky, crew: Crew, unit: int, seconds: float, floor: float) -> None:
    """A jumper takes hold at the end of its flight. One that misses falls, and grabs any tile that it passes."""
    position = crew.position[unit]
    velocity = crew.velocity[unit]
    flown = min(seconds, crew.flight_left[unit]) if crew.state[unit] == JUMPING else seconds
    position[0] += velocity[0] * flown
    position[1] += (velocity[1] + sky.gravity * flown / 2) * flown
    velocity[1] += sky.gravity * flown
    crew.flight_left[unit] -= flown
    if crew.state[unit] == JUMPING and crew.flight_left[unit] > 0:
        return
    meant = (
        _owner_at(sky, float(crew.landing[unit, 0]), float(crew.landing[unit, 1]))
        if crew.state[unit] == JUMPING
        else NONE
    )
    crew.state[unit] = LOST if position[1] > floor else FALLING
    for platform in range(len(sky.offset)):
        origin_x, origin_y = centre_of(sky, platform, 0.0, 0.0, flown - seconds)
        x, y = position[0] - origin_x, position[1] - origin_y
        if _owner_at(sky, x, y) == platform and (crew.state[unit] != WAITING or platform == meant):
            crew.place[unit, 0] = x
            crew.place[unit, 1] = y
            crew.state[unit] = WAITING


@helper
def _hold_on(sky: Sky, crew: Crew, unit: int, seconds: float) -> None:
    place = crew.place[unit]
    platform = _owner_at(sky, place[0], place[1])
    if platform == NONE:
        crew.state[unit] = FALLING
        return
    crew.velocity[unit, 0], crew.velocity[unit, 1] = sky.velocity[platform, 0], sky.velocity[platform, 1]
    if crew.state[unit] == CRAWLING:
        _crawl(sky, crew, unit, platform, seconds * sky.crawl_speed)
    crew.position[unit, 0], crew.position[unit, 1] = centre_of(sky, platform, place[0], place[1], 0.0)


@kernel
def tick(sky: Sky, crew: Crew, seconds: float, turns: int, floor: float) -> None:
    count = len(crew.state)
    for unit in range(count):
        if crew.state[unit] == JUMPING or crew.state[unit] == FALLING:
            _fly(sky, crew, unit, seconds, floor)
        elif crew.state[unit] != LOST:
            _hold_on(sky, crew, unit, seconds)
    for _ in range(count):
        if turns == 0:
            break
        unit = crew.next_turn
        crew.next_turn = (crew.next_turn + 1) % count
        if crew.state[unit] == WAITING and _owner_at(sky, crew.place[unit, 0], crew.place[unit, 1]) != NONE:
            _plan(sky, crew, unit)
            turns -= 1
