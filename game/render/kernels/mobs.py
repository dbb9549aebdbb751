"""Spreads the units that share a cell into a mob. It changes only where they are drawn.

Each unit has a body, which moves as the unit does. Bodies push each other apart, slide along walls, and are pulled
back when they stray from their mob. A unit that is alone is therefore drawn where it truly is.
"""

import math

from engine.crowd.wall_collision import (
    cell_under,
    centre_of,
    clear_of_walls,
    is_open,
    length_of,
    move_and_slide,
    raycast,
)
from engine.grid.graph import Graph, cell_at
from engine.kernels import NONE, Bools, Bundle, Floats, Ints, helper, inlined, ints, kernel, unsigned
from engine.sim.site import Site, size_of, target_at
from engine.sim.site import centre_of as centre_of_target
from engine.sim.world import World
from game.render.kernels.figures import ABSENT, FALLEN, HOPPING, MIN_ANIMATED_ZOOM, STRIKING, Figures, scatter
from game.render.kernels.flood import Flood, new_flood, reaches, start_flood
from game.render.kernels.sprite_buffer import View, in_view
from game.render.kernels.weapons import shoots

SPACING_CELLS = 0.95
"""Bodies that are nearer than this push each other apart. It is under 1, so they are in neighbouring cells."""
_RADIUS_PER_ROOT_UNIT = 0.48 * SPACING_CELLS
"""A disc packed with n bodies has a radius of this times the square root of n."""
_GOLDEN_ANGLE_RADIANS = 2.39996
_WALL_MARGIN_CELLS = 0.34
_PLACES_TRIED = 8
_PLACES_PER_UNIT = 3
"""Walls may take two thirds of the room round a mob that is being placed. If they take more, its bodies overlap."""
_MAX_JUMP_CELLS = 3.0
"""A unit that is further than this from where it last was has been moved by a seek, and its body is placed anew."""
_MAX_DETOUR_STEPS = 14
"""A body whose way back is this many steps longer than its mob is wide has been cut off, and is placed anew."""

_PUSH_SHARE = 0.22
"""The share of an overlap that a body gives way in a step."""
_MAX_PUSH_SHARES = 1.3
"""The shares of all of a body's overlaps add up to no more than this, or a crush would tremble."""
_MAX_PUSHERS_PER_CELL = 10
"""This bounds the work where a mob has no room to spread."""
_INERTIA = 0.55

_LEASH_SHARE = 1.3
"""A body may stray by this share of its mob's radius, since walls take some of the room."""
_ATTACKING_LEASH_SHARE = 1.6
"""At a wall, only half of the room is left."""
_STEPS_PER_CELL = 1.5
"""A flood goes across and down, so it takes up to this many steps for each cell of a straight line."""
_LEASH_PULL_PER_SECOND = 3.0
_MAX_PULL_SHARE = 0.5
_MARCHING_PULL_CELLS = 0.014
_ATTACKING_PULL_CELLS = 0.036
"""These keep a mob together, and press it against its target. They are for one step, as the pushes are."""
_MAX_OWN_SPEED_CELLS_PER_S = 5.0
_DETOUR_SPEED_SHARE = 1.25
"""A body that has to go round a wall catches up at this share of its unit's speed."""
_RADIUS_EASING_PER_SECOND = 1.0
"""A mob that crosses into the next cell counts as two for a moment. Its radius shrinks too slowly to show that."""
_SURROUNDING_RADIUS_CELLS = 1.0
"""A mob of this radius gathers round its target. A smaller one keeps nearer to the cell that it attacks from."""
_STRIKING_REACH_CELLS = 1.3
_MIN_WALKING_CELLS_PER_S = 0.9
_MIN_TURNING_CELLS = 0.25
_SHRINKING_PER_CELL = 0.05
_MIN_SIZE_SHARE = 0.86
"""The wider a mob is, the smaller its figures are, so that more than their helmets can be seen."""
_MAX_ALWAYS_STEERED = 2000
_STEPS_PER_TURN = 4
"""In a larger battle, a body that is not seen from close by is steered in only one of this many steps."""
_MAX_BODIES = 16_000
"""In a still larger one, only a sample of this size has bodies, besides the units that are seen from close by."""
_GOLDEN_RATIO = 0.618034


class Mobs(Bundle):
    """The bodies, in the rows of their units."""

    x: Floats
    y: Floats
    last_x: Floats
    last_y: Floats
    drift_x: Floats
    drift_y: Floats
    """How far a body moved in the last step because it was pushed and pulled."""
    true_x: Floats
    true_y: Floats
    """Where its unit was in the last step."""
    radius: Floats
    """The radius of its mob."""
    is_placed: Bools

    stacked_in: Ints
    listed_in: Ints
    """The cells that a unit and its body were in when the step began."""
    next_in_stack: Ints
    next_in_cell: Ints
    first_in_stack: Ints
    first_in_cell: Ints
    """Each cell has two linked lists: the units that are truly in it, and the bodies. Between steps both are empty."""
    flood: Flood
    steps: int = 0


def new_mobs(rows: int, cells: int) -> Mobs:
    return Mobs.zeros(rows, first_in_stack=ints(cells, NONE), first_in_cell=ints(cells, NONE), flood=new_flood(cells))


@inlined
def _melee_target(world: World, figures: Figures, row: int) -> int:
    """Return the standing wall or building that a unit is hitting by touch, or NONE."""
    if figures.pose[row] != STRIKING or shoots(figures.weapon[row]):
        return NONE
    return target_at(world.site, world.troops.hit[row])


@inlined
def _mob_centre(site: Site, mobs: Mobs, figures: Figures, row: int, target: int) -> tuple[float, float]:
    x, y = figures.x[row], figures.y[row]
    if target == NONE:
        return x, y
    target_x, target_y = centre_of_target(site, target)
    share = min(mobs.radius[row] / _SURROUNDING_RADIUS_CELLS, 1.0) ** 2
    return x + share * (target_x - x), y + share * (target_y - y)


@helper
def _place(mobs: Mobs, graph: Graph, figures: Figures, row: int, place: int, places: int) -> int:
    """Put a body on the first free place from number `place` on, and return the next number.

    The places lie in a spiral like a sunflower's seeds. The flood must have started from the unit's cell.
    """
    is_free = False
    x = y = 0.0
    for _ in range(_PLACES_TRIED):
        distance = _RADIUS_PER_ROOT_UNIT * math.sqrt(place % places)
        x = figures.x[row] + distance * math.cos(place * _GOLDEN_ANGLE_RADIANS)
        y = figures.y[row] + distance * math.sin(place * _GOLDEN_ANGLE_RADIANS)
        place += 1
        cell = cell_under(graph, x, y)
        is_free = is_open(graph, cell) and reaches(mobs.flood, graph, cell, int(2 * distance) + 2)
        if is_free:
            break
    if not is_free:
        x, y = centre_of(graph, mobs.flood.queue[row % mobs.flood.count])
        offset_x, offset_y = scatter(row)
        x, y = x + 0.6 * offset_x, y + 0.6 * offset_y
    mobs.x[row], mobs.y[row] = x, y
    mobs.last_x[row], mobs.last_y[row] = x, y
    mobs.drift_x[row], mobs.drift_y[row] = 0.0, 0.0
    mobs.true_x[row], mobs.true_y[row] = figures.x[row], figures.y[row]
    mobs.is_placed[row] = True
    return place


@inlined
def _push_from_cell(mobs: Mobs, row: int, cell: int) -> tuple[float, float, int]:
    """Return the sum of a body's overlaps with the bodies in a cell, and their number."""
    x, y = mobs.last_x[row], mobs.last_y[row]
    push_x = push_y = 0.0
    overlaps = 0
    other = mobs.first_in_cell[unsigned(cell)]
    for _ in range(_MAX_PUSHERS_PER_CELL):
        if other == NONE:
            break
        away_x, away_y = x - mobs.last_x[unsigned(other)], y - mobs.last_y[unsigned(other)]
        squared = away_x * away_x + away_y * away_y
        if squared < SPACING_CELLS**2 and other != row:
            if squared > 0:
                share = SPACING_CELLS / math.sqrt(squared) - 1
            else:
                away_x, away_y = scatter(row)
                share = 1.0
            push_x += share * away_x
            push_y += share * away_y
            overlaps += 1
        other = mobs.next_in_cell[unsigned(other)]
    return push_x, push_y, overlaps


@helper
def _push(mobs: Mobs, graph: Graph, row: int) -> tuple[float, float]:
    """Return how far its neighbours push a body."""
    x, y = mobs.last_x[row], mobs.last_y[row]
    push_x = push_y = 0.0
    overlaps = 0
    for near_y in range(math.floor(y - SPACING_CELLS), math.floor(y + SPACING_CELLS) + 1):
        for near_x in range(math.floor(x - SPACING_CELLS), math.floor(x + SPACING_CELLS) + 1):
            more_x, more_y, more = _push_from_cell(mobs, row, cell_at(graph, near_x, near_y))
            push_x += more_x
            push_y += more_y
            overlaps += more
    share = min(_PUSH_SHARE, _MAX_PUSH_SHARES / max(overlaps, 1))
    return share * push_x, share * push_y


@inlined
def _sees(site: Site, x: float, y: float, dx: float, dy: float, target: int) -> bool:
    """Return whether a line is free of walls, at least until it meets the target."""
    share = raycast(site.graph, x, y, dx, dy, math.inf)[0]
    if share > 1:
        return True
    share += 1e-6
    return target != NONE and target_at(site, cell_under(site.graph, x + share * dx, y + share * dy)) == target


@helper
def _steer(mobs: Mobs, world: World, figures: Figures, row: int, seconds: float, turns: int) -> bool:
    """Move a body on by `seconds`, with the pull of `turns` steps. Returns False if it is cut off from its unit."""
    site = world.site
    graph = site.graph
    x, y = mobs.x[row], mobs.y[row]
    target = _melee_target(world, figures, row)
    centre_x, centre_y = _mob_centre(site, mobs, figures, row, target)
    step_x, step_y = figures.x[row] - mobs.true_x[row], figures.y[row] - mobs.true_y[row]
    to_x, to_y = centre_x - step_x - x, centre_y - step_y - y
    radius = mobs.radius[row]
    distance = max(length_of(to_x, to_y), 1e-9)
    leash = _LEASH_SHARE * radius
    if target != NONE:
        leash = _ATTACKING_LEASH_SHARE * radius + min(radius, size_of(site, target) / 2)
    if _sees(site, x, y, centre_x - x, centre_y - y, target):
        steady_pull = _MARCHING_PULL_CELLS if target == NONE else _ATTACKING_PULL_CELLS
        steady_pull *= min(distance, 1.0) / max(radius / 2, 1.0)
        strayed = distance - leash
    else:
        cell = cell_under(graph, x, y)
        if not reaches(mobs.flood, graph, cell, int(2 * leash) + _MAX_DETOUR_STEPS):
            return False
        next_x, next_y = centre_of(graph, mobs.flood.parent[cell])
        to_x, to_y = next_x - x, next_y - y
        distance = max(length_of(to_x, to_y), 1e-9)
        steady_pull = _MARCHING_PULL_CELLS
        strayed = mobs.flood.steps[cell] - _STEPS_PER_CELL * leash
        catching_up = turns * _DETOUR_SPEED_SHARE * length_of(step_x, step_y) / distance
        step_x, step_y = catching_up * to_x, catching_up * to_y
    speed = min(_LEASH_PULL_PER_SECOND * max(strayed, 0.0), _MAX_OWN_SPEED_CELLS_PER_S)
    pull = min((steady_pull + speed * turns * seconds) / distance, _MAX_PULL_SHARE)
    push_x, push_y = _push(mobs, graph, row)
    mobs.drift_x[row] += (1 - _INERTIA) * (push_x + pull * to_x - mobs.drift_x[row])
    mobs.drift_y[row] += (1 - _INERTIA) * (push_y + pull * to_y - mobs.drift_y[row])
    end_x, end_y = clear_of_walls(
        graph, x + step_x + mobs.drift_x[row], y + step_y + mobs.drift_y[row], _WALL_MARGIN_CELLS
    )
    mobs.x[row], mobs.y[row] = move_and_slide(graph, x, y, end_x - x, end_y - y)
    mobs.true_x[row], mobs.true_y[row] = figures.x[row], figures.y[row]
    return True


@inlined
def _is_watched(view: View, x: float, y: float) -> bool:
    return view.zoom >= MIN_ANIMATED_ZOOM and in_view(view, x, y)


@inlined
def _move(mobs: Mobs, world: World, view: View, figures: Figures, row: int, seconds: float) -> bool:
    """Steer a body if it is its turn, or else carry it along. Returns False if it has been cut off from its unit."""
    x, y = mobs.x[row], mobs.y[row]
    is_watched = figures.count <= _MAX_ALWAYS_STEERED or _is_watched(view, x, y)
    turns = 1 if is_watched else _STEPS_PER_TURN
    if is_watched or (row + mobs.steps) % _STEPS_PER_TURN == 0:
        return _steer(mobs, world, figures, row, seconds, turns)
    step_x, step_y = figures.x[row] - mobs.true_x[row], figures.y[row] - mobs.true_y[row]
    mobs.x[row], mobs.y[row] = move_and_slide(world.site.graph, x, y, step_x, step_y)
    mobs.true_x[row], mobs.true_y[row] = figures.x[row], figures.y[row]
    return True


@helper
def _move_stack(mobs: Mobs, world: World, view: View, figures: Figures, cell: int, seconds: float) -> None:
    """Move the bodies of the units that are truly in a cell, and place those that have none."""
    graph = world.site.graph
    units = 0
    placed = 0
    row = mobs.first_in_stack[cell]
    while row != NONE:
        units += 1
        placed += mobs.is_placed[row]
        row = mobs.next_in_stack[row]
    radius = _RADIUS_PER_ROOT_UNIT * math.sqrt(units - 1)
    kept_share = max(1 - _RADIUS_EASING_PER_SECOND * seconds, 0.0)
    start_flood(mobs.flood, cell)
    next_place = placed
    row = mobs.first_in_stack[cell]
    while row != NONE:
        mobs.radius[row] = max(radius, kept_share * mobs.radius[row] if mobs.is_placed[row] else 0.0)
        if not mobs.is_placed[row] or (seconds > 0 and not _move(mobs, world, view, figures, row, seconds)):
            next_place = _place(mobs, graph, figures, row, next_place, _PLACES_PER_UNIT * units)
        row = mobs.next_in_stack[row]
    mobs.first_in_stack[cell] = NONE


@helper
def _list_by_cell(mobs: Mobs, graph: Graph, view: View, figures: Figures, seconds: float) -> None:
    """Fill the cells' lists, and drop the bodies that no longer fit their units or the map."""
    is_sampled = figures.count > _MAX_BODIES
    sampled_share = _MAX_BODIES / max(figures.count, 1)
    for row in range(figures.count - 1, -1, -1):
        is_left_out = is_sampled and row * _GOLDEN_RATIO - int(row * _GOLDEN_RATIO) > sampled_share
        if is_left_out and not _is_watched(view, figures.x[row], figures.y[row]):
            mobs.is_placed[row] = False
            continue
        has_jumped = length_of(figures.x[row] - mobs.true_x[row], figures.y[row] - mobs.true_y[row]) > _MAX_JUMP_CELLS
        body_cell = cell_under(graph, mobs.x[row], mobs.y[row])
        mobs.listed_in[row] = body_cell
        if figures.pose[row] == ABSENT or has_jumped or not is_open(graph, body_cell):
            mobs.is_placed[row] = False
        if figures.pose[row] <= FALLEN:
            continue
        true_cell = cell_under(graph, figures.x[row], figures.y[row])
        mobs.stacked_in[row] = true_cell
        mobs.next_in_stack[row] = mobs.first_in_stack[true_cell]
        mobs.first_in_stack[true_cell] = row
        if mobs.is_placed[row] and seconds > 0:
            mobs.last_x[row], mobs.last_y[row] = mobs.x[row], mobs.y[row]
            mobs.next_in_cell[row] = mobs.first_in_cell[body_cell]
            mobs.first_in_cell[body_cell] = row


@kernel
def move_mobs(mobs: Mobs, world: World, view: View, figures: Figures, seconds: float) -> None:
    """Move the bodies after `seconds` of battle. `figures` must hold the attackers' true positions."""
    graph = world.site.graph
    mobs.steps += 1
    _list_by_cell(mobs, graph, view, figures, seconds)
    for row in range(figures.count):
        cell = mobs.stacked_in[row]
        if mobs.first_in_stack[cell] == row:
            _move_stack(mobs, world, view, figures, cell, seconds)
    for row in range(figures.count):
        mobs.first_in_cell[mobs.listed_in[row]] = NONE


@helper
def _turn_to_target(mobs: Mobs, site: Site, figures: Figures, row: int, target: int) -> None:
    """Turn a figure towards the target of its mob. If it is too far back to strike, it jostles instead."""
    target_x, target_y = centre_of_target(site, target)
    half = size_of(site, target) / 2
    to_x, to_y = target_x - mobs.x[row], target_y - mobs.y[row]
    distance = max(length_of(to_x, to_y), 1e-9)
    figures.facing_x[row] = to_x / distance if abs(to_x) > _MIN_TURNING_CELLS else 0.0
    figures.facing_y[row] = to_y / distance
    if max(abs(to_x), abs(to_y)) > half + _STRIKING_REACH_CELLS:
        figures.pose[row] = HOPPING


@kernel
def show_mobs(figures: Figures, mobs: Mobs, world: World, ticks: int, seconds: float) -> None:
    """Put the figures where their bodies are. The bodies' last step took `ticks`, which are `seconds` long in all."""
    for row in range(figures.count):
        if not mobs.is_placed[row]:
            continue
        moved_x, moved_y = mobs.x[row] - mobs.last_x[row], mobs.y[row] - mobs.last_y[row]
        blended_share = 0.0 if figures.pose[row] == FALLEN else 1 / ticks
        figures.x[row], figures.y[row] = mobs.x[row], mobs.y[row]
        figures.last_x[row] = mobs.x[row] - blended_share * moved_x
        figures.last_y[row] = mobs.y[row] - blended_share * moved_y
        figures.size[row] *= max(1 - _SHRINKING_PER_CELL * mobs.radius[row], _MIN_SIZE_SHARE)
        target = _melee_target(world, figures, row)
        if target != NONE:
            _turn_to_target(mobs, world.site, figures, row, target)
        elif figures.pose[row] > FALLEN and length_of(moved_x, moved_y) > _MIN_WALKING_CELLS_PER_S * seconds:
            figures.pose[row] = max(figures.pose[row], HOPPING)
