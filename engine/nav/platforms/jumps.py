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
"""How long an answer to whether one platform leads to another is trusted."""


class Sky(Bundle):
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
    """[from, to]: until when the link is known; negative if it is known not to exist."""
    search: Search
    nodes: NodeSearch
    gravity: float
    jump_speed: float
    crawl_speed: float
    seconds: float
    jumps_weighed: int


@inlined
def centre_of(sky: Sky, platform: int, x: float, y: float, later: float) -> tuple[float, float]:
    """Where an atlas place will be in the world, some seconds from now."""
    offset = sky.offset[platform]
    velocity = sky.velocity[platform]
    return x + 0.5 + offset[0] + later * velocity[0], y + 0.5 + offset[1] + later * velocity[1]


@helper
def aim(sky: Sky, source: int, target: int, gap_x: float, gap_y: float) -> tuple[float, float, float]:
    """The flight's seconds and launch velocity to a tile this far off; inf seconds if no jump reaches it."""
    sky.jumps_weighed += 1
    easiest = math.sqrt(2 * max(math.sqrt(gap_x * gap_x + gap_y * gap_y), 0.5) / sky.gravity)
    for share in (0.5, 0.75, 1.0, 1.4):
        seconds = share * easiest
        launch_x = gap_x / seconds + sky.velocity[target, 0]
        launch_y = gap_y / seconds + sky.velocity[target, 1] - sky.gravity * seconds / 2
        if (launch_x - sky.velocity[source, 0]) ** 2 + (launch_y - sky.velocity[source, 1]) ** 2 <= sky.jump_speed**2:
            return seconds, launch_x, launch_y
    return math.inf, 0.0, 0.0


@helper
def _within_range(sky: Sky, source: int, target: int) -> bool:
    """A quick test of the boxes, which errs toward yes."""
    left, top = centre_of(sky, source, sky.boxes[source, 0], sky.boxes[source, 1], 0.0)
    right, _ = centre_of(sky, source, sky.boxes[source, 2], 0.0, 0.0)
    other_left, _ = centre_of(sky, target, sky.boxes[target, 0], 0.0, 0.0)
    other_right, other_bottom = centre_of(sky, target, sky.boxes[target, 2], sky.boxes[target, 3], 0.0)
    gap = max(other_left - right, left - other_right, 0.0)
    drop = other_bottom - top
    drift = math.hypot(
        sky.velocity[target, 0] - sky.velocity[source, 0], sky.velocity[target, 1] - sky.velocity[source, 1]
    )
    return sky.gravity * (math.hypot(gap, drop) - drop) <= (sky.jump_speed + drift) ** 2


@helper
def _any_jump(sky: Sky, source: int, target: int) -> bool:
    for i in range(sky.rim_start[source], sky.rim_start[source + 1]):
        x, y = centre_of(sky, source, float(sky.rim[i, 0]), float(sky.rim[i, 1]), 0.0)
        for j in range(sky.rim_start[target], sky.rim_start[target + 1]):
            to_x, to_y = centre_of(sky, target, float(sky.rim[j, 0]), float(sky.rim[j, 1]), 0.0)
            if aim(sky, source, target, to_x - x, to_y - y)[0] < math.inf:
                return True
    return False


@helper
def leads_to(sky: Sky, source: int, target: int) -> bool:
    if abs(sky.link_until[source, target]) <= sky.seconds:
        linked = source != target and _within_range(sky, source, target) and _any_jump(sky, source, target)
        sky.link_until[source, target] = (sky.seconds + _LINK_SECONDS) * (1 if linked else -1)
    return sky.link_until[source, target] > 0


@helper
def middle_of(sky: Sky, platform: int) -> tuple[float, float]:
    box = sky.boxes[platform]
    return centre_of(sky, platform, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 0.0)


@helper
def find_chain(sky: Sky, source: int, goal: int) -> int:
    """The coarse search. It writes the platforms into `sky.nodes.chain` and returns how many; 0 with no way."""
    nodes = sky.nodes
    restart(nodes)
    offer(nodes, source, 0.0, 0.0, NONE, NONE)
    while True:
        platform = close_next(nodes)
        if platform == NONE:
            return 0
        if platform == goal:
            return chain_to(nodes, goal)
        x, y = middle_of(sky, platform)
        for other in range(len(sky.offset)):
            other_x, other_y = middle_of(sky, other)
            cost = cost_of(nodes, platform) + math.hypot(other_x - x, other_y - y) + 1
            if improves(nodes, other, cost) and leads_to(sky, platform, other):
                offer(nodes, other, cost, 0.0, platform, NONE)


@helper
def crawl_costs(sky: Sky, cell: int) -> None:
    """Put into `sky.search.costs` the length of the crawl between a tile and each other of its platform."""
    begin(sky.search, 1.0)
    seed(sky.search, cell, 0.0)
    settle_all(sky.search, sky.atlas, walls_blocked())


@helper
def find_jump(sky: Sky, cell: int, target: int, onward_x: float, onward_y: float) -> tuple[int, int, float, float]:
    """The fine search: the rim tiles to leave and land on, soonest toward a point, and the seconds to crawl and fly.

    Both platforms are taken where they will be when the crawl is over. The tiles are NONE if no jump will do.
    """
    crawl_costs(sky, cell)
    source = sky.owner[cell]
    best = (NONE, NONE, 0.0, 0.0)
    least = math.inf
    for i in range(sky.rim_start[source], sky.rim_start[source + 1]):
        crawl = sky.search.costs[cell_at(sky.atlas, sky.rim[i, 0], sky.rim[i, 1])] / sky.crawl_speed
        x, y = centre_of(sky, source, float(sky.rim[i, 0]), float(sky.rim[i, 1]), crawl)
        for j in range(sky.rim_start[target], sky.rim_start[target + 1]):
            now_x, now_y = centre_of(sky, target, float(sky.rim[j, 0]), float(sky.rim[j, 1]), 0.0)
            on_foot = crawl + math.hypot(onward_x - now_x, onward_y - now_y) / sky.crawl_speed
            if on_foot < least:
                gap_x, gap_y = now_x + crawl * sky.velocity[target, 0] - x, now_y + crawl * sky.velocity[target, 1] - y
                flight = aim(sky, source, target, gap_x, gap_y)[0]
                if on_foot + flight < least:
                    best = (i, j, crawl, flight)
                    least = on_foot + flight
    return best


@kernel
def find_links(sky: Sky) -> None:
    for source in range(len(sky.offset)):
        for target in range(len(sky.offset)):
            leads_to(sky, source, target)


chain_between = kernel(find_chain)
jump_between = kernel(find_jump)
