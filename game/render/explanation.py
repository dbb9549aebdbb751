"""Sprites for a planner's explanation: routes, squads, attack positions and wall hit points."""

import numpy as np

from assets_code import effects, palette
from engine.grid.graph import unpad
from engine.grid.kinds import BREAKABLE
from engine.kernels import NONE
from engine.planners.protocol import Candidate, Cell, Explanation
from engine.sim.troops import DEAD
from engine.sim.world import World
from game.render import lines, units
from game.render.atlas import Atlas
from game.render.camera import Camera
from game.render.sprites import Sprites, sprites, tint

_MOST_RINGS = 2000
_MOST_BARS = 600
_LEAST_BAR_ZOOM = 26.0
"""Whole walls show their bars only from close by, where the bars do not hide them."""


def _line_width(camera: Camera) -> float:
    return max(0.15, 2.5 / camera.zoom)


def route_sprites(
    atlas: Atlas, camera: Camera, route: list[Cell], walls: list[Cell], start: tuple[float, float] | None = None
) -> list[Sprites]:
    """Blue where it walks and orange where it breaks, with an X on each wall."""
    broken, width = set(walls), _line_width(camera)
    points = np.array(route, float).reshape(-1, 2) + 0.5
    at_wall = np.array([cell in broken for cell in route], bool)
    if start is not None:
        points, at_wall = np.vstack([start, points]), np.append(False, at_wall)
    colour = np.where(at_wall[:-1] | at_wall[1:], tint(palette.ROUTE_BREAK), tint(palette.ROUTE_WALK))
    x, y = np.array(walls, float).reshape(-1, 2).T + 0.5
    cross = sprites(atlas.frame(effects.cross_image), x, y, width * 6.5, colour=tint(palette.ROUTE_BREAK))
    return [*lines.inked_path(atlas, points, width, colour), cross]


def position_sprites(atlas: Atlas, plan: Candidate) -> Sprites:
    x, y = np.array([cell for stage in plan.positions for cell in stage], float).reshape(-1, 2).T + 0.5
    return sprites(atlas.frame(effects.attack_marker_image), x, y, 0.5, colour=tint(palette.CREAM))


def wall_bar_sprites(world: World, camera: Camera, walls: list[Cell]) -> list[Sprites]:
    """Bars on the walls of a route, or from close by on every wall."""
    site, cells = world.site, camera.visible()
    x, y = np.array(walls, int).reshape(-1, 2).T
    if camera.zoom >= _LEAST_BAR_ZOOM:
        y, x = np.nonzero(unpad(site.graph, site.graph.access)[cells.index] == BREAKABLE)
        x, y = x[:_MOST_BARS] + cells.left, y[:_MOST_BARS] + cells.top
    hp, full = unpad(site.graph, site.graph.hp)[y, x], unpad(site.graph, site.full_hp)[y, x]
    stands = hp > 0
    return lines.health_bars(x[stands] + 0.5, y[stands] - 0.05, 0.8, hp[stands] / full[stands])


def ring_sprites(atlas: Atlas, world: World, blend: float) -> Sprites:
    """A ring under each unit that shares a plan, in its group's colour."""
    troops = world.troops
    ids = np.flatnonzero((troops.group[: troops.landed] != NONE) & (troops.state[: troops.landed] > DEAD))
    ids = ids[:: 1 + len(ids) // _MOST_RINGS]
    x, y = units.places(world, ids, blend)
    colour = units.group_tints(troops.group[ids])
    return sprites(atlas.frame(effects.ring_image, 64, 0.24), x, y + units.FEET_BELOW_CELLS, 1.15, 0.7, colour)


def followed_sprites(
    atlas: Atlas, world: World, camera: Camera, explanation: Explanation, blend: float, squad_radius: float
) -> list[Sprites]:
    """The followed unit's marker and squad radius, and what is left of its route."""
    troops, unit, graph = world.troops, explanation.unit, world.site.graph
    x, y = (float(along[0]) for along in units.places(world, np.array([unit]), blend))
    row, column = divmod(int(troops.to[unit]), graph.stride)
    route, ahead, hp = explanation.route, (column - 1, row - 1), unpad(graph, graph.hp)
    route = route[route.index(ahead) :] if ahead in route else route
    walls = [(wall_x, wall_y) for wall_x, wall_y in explanation.breaks if hp[wall_y, wall_x] > 0]
    span = max(1.5, 14 / camera.zoom)
    ring = atlas.frame(effects.ring_image, 64, 0.24)
    parts = route_sprites(atlas, camera, route, walls, (x, y))
    parts.append(sprites(ring, x, y + units.FEET_BELOW_CELLS, span * 1.12, span * 0.74, tint(palette.INK)))
    parts.append(sprites(ring, x, y + units.FEET_BELOW_CELLS, span, span * 0.64))
    if troops.group[unit] != NONE and not explanation.agenda and squad_radius < max(graph.width, graph.height):
        parts.append(
            lines.dashed_circle(atlas, x, y, squad_radius, _line_width(camera) * 0.55, tint(palette.WHITE, 0.85))
        )
    return parts
