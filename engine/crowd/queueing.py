"""Keeps bodies from walking into their neighbours.

A queue that pressed on its head would wedge in a doorway like grain in a hopper. So of two bodies that go the same way,
the one behind leaves a little room, and only the one in front may push.
"""

from engine.crowd.bodies import WALKING, Bodies, is_yielding
from engine.crowd.settling import are_mates
from engine.crowd.wall_collision import clamp_length, direction_of
from engine.kernels import helper, inlined

_HEADWAY_S = 0.15
"""A body closes the gap to the one ahead no sooner than this."""
_QUEUE_GAP_SHARE = 0.04
"""The gap in a standing queue, as a share of the two radii. It shrinks to nothing at full speed."""
_CREEP_SHARE = 0.05
"""The share of its speed at which a body leans on one that is in its way. A heavier body pushes harder."""
_RIGHT_OF_WAY_SHARE = 0.5
"""The same, on one that is giving way."""
_HEAD_ON_COSINE = 0.7


@inlined
def _is_walking(bodies: Bodies, body: int) -> bool:
    return bodies.state[body] == WALKING and not is_yielding(bodies, body)


@helper
def _hold_back(bodies: Bodies, pair: tuple[int, int], normal: tuple[float, float], gap: float, seconds: float) -> None:
    """Shorten the part of the first body's move that leads along the normal, into the second."""
    body, other = pair
    normal_x, normal_y = normal
    pace = bodies.pace[body]
    leaving = max(bodies.vx[other] * normal_x + bodies.vy[other] * normal_y, 0.0)
    closing = (bodies.move_x[body] * normal_x + bodies.move_y[body] * normal_y) / seconds - leaving
    queue_gap = _QUEUE_GAP_SHARE * (bodies.radius[body] + bodies.radius[other])
    if pace == 0 or closing <= (gap - queue_gap) / _HEADWAY_S:
        return
    ahead_x, ahead_y = direction_of(bodies.drive_x[body], bodies.drive_y[body])
    other_x, other_y = direction_of(bodies.drive_x[other], bodies.drive_y[other])
    cosine = ahead_x * normal_x + ahead_y * normal_y
    other_cosine = -other_x * normal_x - other_y * normal_y
    is_head_on = min(cosine, other_cosine) > _HEAD_ON_COSINE and not are_mates(bodies, body, other)
    is_queue = _is_walking(bodies, body) and _is_walking(bodies, other) and not is_head_on
    if not is_head_on and (cosine < other_cosine or (cosine == other_cosine and body < other)):
        return
    mass, other_mass = bodies.mass[body], bodies.mass[other]
    advantage = (mass - other_mass) / (mass + other_mass) if bodies.pace[other] > 0 else 0.0
    if is_yielding(bodies, other):
        advantage = max(advantage, _RIGHT_OF_WAY_SHARE)
    if is_queue and advantage <= _CREEP_SHARE:
        allowed = (gap - queue_gap * max(1 - leaving / pace, 0.0)) / _HEADWAY_S
    else:
        allowed = max(gap, 0.0) / _HEADWAY_S + pace * max(advantage, _CREEP_SHARE)
    excess = max(closing - allowed, 0.0) * seconds
    bodies.move_x[body], bodies.move_y[body] = clamp_length(
        bodies.move_x[body] - excess * normal_x, bodies.move_y[body] - excess * normal_y, pace * seconds
    )


@inlined
def keep_distance(bodies: Bodies, seconds: float) -> None:
    """Shorten the moves that lead into a neighbour."""
    pairs = bodies.pairs
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        normal_x, normal_y = pairs.normal_x[pair], pairs.normal_y[pair]
        _hold_back(bodies, (first, second), (normal_x, normal_y), pairs.gap[pair], seconds)
        _hold_back(bodies, (second, first), (-normal_x, -normal_y), pairs.gap[pair], seconds)
