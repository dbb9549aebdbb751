"""Lanes. Where two dense groups meet, no swerve round one body helps, so each whole group bears to its right."""

from engine.crowd.bodies import NO_TICKET, WALKING, Bodies, is_much_heavier
from engine.crowd.settling import are_mates
from engine.crowd.wall_collision import direction_of
from engine.kernels import inlined

_ALIGNED_COSINE = 0.7
"""Two directions count as the same, or as opposite, within about 45 degrees."""
_KEEP_RIGHT_S = 0.5
"""A body bears right for this long after it last faced another."""
_FADE_S = 0.05
"""Each body behind it does so for this much less than the one before."""
_KEEP_RIGHT_SHARE = 0.5
"""The share of its force with which it does."""
_AFTER_YIELDING_S = 2.0


@inlined
def _keep_right(bodies: Bodies, body: int, oncoming: int) -> None:
    if not is_much_heavier(bodies, body, oncoming):
        bodies.keep_right_until_s[body] = bodies.time_s + _KEEP_RIGHT_S


@inlined
def _warn(bodies: Bodies, leader: int, follower: int) -> None:
    until_s = bodies.keep_right_until_s[leader] - _FADE_S
    bodies.keep_right_until_s[follower] = max(bodies.keep_right_until_s[follower], until_s)


@inlined
def form_lanes(bodies: Bodies) -> None:
    """Have bodies that are face to face keep right, and pass the word to those behind them."""
    pairs = bodies.pairs
    for pair in range(pairs.count):
        first, second = pairs.first[pair], pairs.second[pair]
        if bodies.state[first] != WALKING or bodies.state[second] != WALKING:
            continue
        x, y = direction_of(bodies.wish_x[first], bodies.wish_y[first])
        other_x, other_y = direction_of(bodies.wish_x[second], bodies.wish_y[second])
        cosine = x * other_x + y * other_y
        toward = pairs.normal_x[pair] * x + pairs.normal_y[pair] * y
        other_toward = -pairs.normal_x[pair] * other_x - pairs.normal_y[pair] * other_y
        is_face_to_face = cosine < -_ALIGNED_COSINE and (toward + other_toward) / 2 > _ALIGNED_COSINE
        if cosine > _ALIGNED_COSINE and toward > 0:
            _warn(bodies, second, first)
        elif cosine > _ALIGNED_COSINE:
            _warn(bodies, first, second)
        elif is_face_to_face and bodies.team[first] == bodies.team[second] and not are_mates(bodies, first, second):
            _keep_right(bodies, first, second)
            _keep_right(bodies, second, first)


@inlined
def lane_push(bodies: Bodies, body: int) -> tuple[float, float]:
    """The force with which a body bears right, as a share of its budget. Bodies that take turns need no lanes."""
    takes_turns = bodies.ticket[body] != NO_TICKET or bodies.time_s < bodies.yield_until_s[body] + _AFTER_YIELDING_S
    if bodies.keep_right_until_s[body] <= bodies.time_s or takes_turns:
        return 0.0, 0.0
    x, y = direction_of(bodies.wish_x[body], bodies.wish_y[body])
    return -y * _KEEP_RIGHT_SHARE, x * _KEEP_RIGHT_SHARE
