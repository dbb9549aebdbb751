"""The two searches: which platform leads to which, and where to jump from and land.

All platforms' tiles lie in one graph, the atlas. A tile is in the world at its atlas place plus its platform's offset.
"""

import math

from engine.grid.graph import Graph, cell_at
from engine.kernels import NONE, Bundle, FloatTable, Ints, IntTable, helper, inlined, kernel
from engine.nav.pricing import walls_blocked
from engine.nav.search.dijkstra import Search, begin, seed, settle_all
from engine.nav.search.node_search import NodeSearch, chain_to, close_next, cost_of, improves, offer, restart

_LINK_SECONDS = 0.25
"""How long the answer to whether a jump joins two platforms is cached."""


_FLIGHT_TIME_SHARES = (0.5, 0.75, 1.0, 1.4)
"""The flight times to try, quickest first, as shares of the one that needs the least launch speed."""
_MIN_GAP_TILES = 0.5
"""Keeps the flight time above 0 where two tiles overlap."""
_JUMP_COST_TILES = 1
"""Added for each jump of a route, so that fewer jumps win a tie."""


class PlatformWorld(Bundle):
    atlas: Graph
    owner: Ints
    """Each atlas cell's platform, or NONE."""
    offset: FloatTable
    velocity: FloatTable
    boxes: FloatTable
    """[platform]: the left, top, right and bottom of its tiles' centres, in the atlas."""
    rim: IntTable
    """The tiles with an open side, as (x, y), platform by platform."""
    rim_start: Ints
    link_until: FloatTable
    """[from, to]: the time at which the cached link expires, negated if there is no link."""
    search: Search
    nodes: NodeSearch
    gravity: float
    jump_speed: float
    crawl_speed: float
    seconds: float
    jumps_weighed: int


@inlined
def world_position(
    world: PlatformWorld, platform: int, x: float, y: float, seconds_ahead: float
) -> tuple[float, float]:
    """Where an atlas place will be in the world, some seconds from now."""
    offset = world.offset[platform]
    velocity = world.velocity[platform]
    return x + 0.5 + offset[0] + seconds_ahead * velocity[0], y + 0.5 + offset[1] + seconds_ahead * velocity[1]


@helper
def aim_jump(world: PlatformWorld, source: int, target: int, gap_x: float, gap_y: float) -> tuple[float, float, float]:
    """The flight's seconds and launch velocity to a tile this far off; inf seconds if no jump reaches it."""
    world.jumps_weighed += 1
    easiest_seconds = math.sqrt(2 * max(math.sqrt(gap_x * gap_x + gap_y * gap_y), _MIN_GAP_TILES) / world.gravity)
    for share in _FLIGHT_TIME_SHARES:
        seconds = share * easiest_seconds
        launch_x = gap_x / seconds + world.velocity[target, 0]
        launch_y = gap_y / seconds + world.velocity[target, 1] - world.gravity * seconds / 2
        if (launch_x - world.velocity[source, 0]) ** 2 + (
            launch_y - world.velocity[source, 1]
        ) ** 2 <= world.jump_speed**2:
            return seconds, launch_x, launch_y
    return math.inf, 0.0, 0.0


@helper
def _within_range(world: PlatformWorld, source: int, target: int) -> bool:
    """A quick test on the bounding boxes. It can say yes wrongly, but never no."""
    left, top = world_position(world, source, world.boxes[source, 0], world.boxes[source, 1], 0.0)
    right, _ = world_position(world, source, world.boxes[source, 2], 0.0, 0.0)
    other_left, _ = world_position(world, target, world.boxes[target, 0], 0.0, 0.0)
    other_right, other_bottom = world_position(world, target, world.boxes[target, 2], world.boxes[target, 3], 0.0)
    gap = max(other_left - right, left - other_right, 0.0)
    drop = other_bottom - top
    drift = math.hypot(
        world.velocity[target, 0] - world.velocity[source, 0], world.velocity[target, 1] - world.velocity[source, 1]
    )
    return world.gravity * (math.hypot(gap, drop) - drop) <= (world.jump_speed + drift) ** 2


@helper
def _any_jump(world: PlatformWorld, source: int, target: int) -> bool:
    for i in range(world.rim_start[source], world.rim_start[source + 1]):
        x, y = world_position(world, source, float(world.rim[i, 0]), float(world.rim[i, 1]), 0.0)
        for j in range(world.rim_start[target], world.rim_start[target + 1]):
            to_x, to_y = world_position(world, target, float(world.rim[j, 0]), float(world.rim[j, 1]), 0.0)
            if aim_jump(world, source, target, to_x - x, to_y - y)[0] < math.inf:
                return True
    return False


@helper
def is_linked(world: PlatformWorld, source: int, target: int) -> bool:
    if abs(world.link_until[source, target]) <= world.seconds:
        linked = source != target and _within_range(world, source, target) and _any_jump(world, source, target)
        expires = world.seconds + _LINK_SECONDS
        world.link_until[source, target] = expires if linked else -expires
    return world.link_until[source, target] > 0


@helper
def platform_centre(world: PlatformWorld, platform: int) -> tuple[float, float]:
    box = world.boxes[platform]
    return world_position(world, platform, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 0.0)


@helper
def find_platform_route(world: PlatformWorld, source: int, goal: int) -> int:
    """The coarse search. It writes the platforms into `world.nodes.chain` and returns how many; 0 with no way."""
    nodes = world.nodes
    restart(nodes)
    offer(nodes, source, 0.0, 0.0, NONE, NONE)
    while True:
        platform = close_next(nodes)
        if platform == NONE:
            return 0
        if platform == goal:
            return chain_to(nodes, goal)
        x, y = platform_centre(world, platform)
        for other in range(len(world.offset)):
            other_x, other_y = platform_centre(world, other)
            cost = cost_of(nodes, platform) + math.hypot(other_x - x, other_y - y) + _JUMP_COST_TILES
            if improves(nodes, other, cost) and is_linked(world, platform, other):
                offer(nodes, other, cost, 0.0, platform, NONE)


@helper
def crawl_costs(world: PlatformWorld, cell: int) -> None:
    """Put into `world.search.costs` the length of the crawl between a tile and each other of its platform."""
    begin(world.search, 1.0)
    seed(world.search, cell, 0.0)
    settle_all(world.search, world.atlas, walls_blocked())


@helper
def find_jump(
    world: PlatformWorld, cell: int, target: int, onward_x: float, onward_y: float
) -> tuple[int, int, float, float]:
    """The fine search: choose the rim tiles to take off from and land on, to get to a point soonest.

    Returns their indices in `rim`, or NONE if no jump works, and the seconds of crawling and of flight. Both
    platforms are taken where they will be when the crawl ends.
    """
    crawl_costs(world, cell)
    source = world.owner[cell]
    best = (NONE, NONE, 0.0, 0.0)
    best_seconds = math.inf
    for i in range(world.rim_start[source], world.rim_start[source + 1]):
        crawl = world.search.costs[cell_at(world.atlas, world.rim[i, 0], world.rim[i, 1])] / world.crawl_speed
        x, y = world_position(world, source, float(world.rim[i, 0]), float(world.rim[i, 1]), crawl)
        for j in range(world.rim_start[target], world.rim_start[target + 1]):
            now_x, now_y = world_position(world, target, float(world.rim[j, 0]), float(world.rim[j, 1]), 0.0)
            on_foot = crawl + math.hypot(onward_x - now_x, onward_y - now_y) / world.crawl_speed
            if on_foot < best_seconds:
                gap_x = now_x + crawl * world.velocity[target, 0] - x
                gap_y = now_y + crawl * world.velocity[target, 1] - y
                flight = aim_jump(world, source, target, gap_x, gap_y)[0]
                if on_foot + flight < best_seconds:
                    best = (i, j, crawl, flight)
                    best_seconds = on_foot + flight
    return best


@kernel
def find_links(world: PlatformWorld) -> None:
    for source in range(len(world.offset)):
        for target in range(len(world.offset)):
            is_linked(world, source, target)


route_kernel = kernel(find_platform_route)
jump_kernel = kernel(find_jump)
