"""The seven overlays: their colours, their legends with live figures, and the one that numpy draws."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from assets_code import defenders, effects, palette
from assets_code.palette import Colour
from engine.crowd.bodies import BEHAVIOURS
from engine.crowd.decisions.weighted_choice import CHOICES
from engine.kernels import NONE
from engine.siege.fight import Fight
from engine.siege.state import COMMANDER
from engine.siege.transitions import Ally, Enemy
from game.render.atlas import Atlas
from game.render.lines import outlined_path, segments
from game.render.sprites import Sprites, sprites, tint
from game.siege.drawing import Kit

_RAW = (255, 140, 30)
_SMOOTH = (60, 240, 255)
_REPLANNED = (255, 60, 230)
_WAITING = (255, 236, 40)
_BOOKED = (255, 255, 255)
_ENEMY_BADGES = {
    Enemy.MARCH: ("chevrons", palette.STEEL),
    Enemy.DECIDE: ("question", _WAITING),
    Enemy.ATTACK: ("swords", (232, 56, 52)),
    Enemy.REPOSITION: ("curve", _REPLANNED),
    Enemy.RETREAT: ("back", (60, 130, 255)),
    Enemy.REGROUP: ("plus", palette.GOOD),
    Enemy.BESIEGE: ("hammer", _RAW),
}
_ALLY_BADGES = {
    Ally.FOLLOW: ("chevrons", palette.WHITE),
    Ally.ENGAGE: ("swords", defenders.ROYAL),
    Ally.GUARD: ("shield", _SMOOTH),
}
_ROLL_TICKS = 45
_MOST_ROLLS = 8
_MOST_ROUTES = 6
_STATE_CHOSEN = np.array([Enemy.ATTACK, Enemy.REPOSITION, Enemy.RETREAT, NONE])

Legend = list[tuple[Colour | None, str]]


def new_kit(frame: Callable[..., int]) -> Kit:
    """`frame` is an atlas's."""

    def badges(looks: dict[Enemy, tuple[str, Colour]] | dict[Ally, tuple[str, Colour]]) -> np.ndarray:
        return np.array([frame(defenders.badge_image, *look) for look in looks.values()], np.int32)

    return Kit(
        enemy_badges=badges(_ENEMY_BADGES),
        ally_badges=badges(_ALLY_BADGES),
        commander=frame(defenders.commander_image),
        archer=frame(defenders.archer_image),
        arrow=frame(defenders.arrow_image),
        flag=frame(effects.spawn_flag_image, 64, defenders.ROYAL),
        forces=np.array([tint(palette.FORCE_COLOURS.get(name, palette.WHITE)) for name in BEHAVIOURS], np.int64),
        royal=tint(palette.BRASS),
        raw=tint(_RAW),
        smooth=tint(_SMOOTH),
        replanned=tint(_REPLANNED),
        waiting=tint(_WAITING),
        booked=tint(_BOOKED),
    )


def _paths(fight: Fight) -> Legend:
    return [
        (_RAW, "raw cells"),
        (_SMOOTH, "smoothed"),
        (_REPLANNED, f"stuck and replanned: {fight.siege.bodies.replans}"),
        (None, f"The Commander's last A* expanded {fight.path_service.expanded:,} cells"),
    ]


def _clusters(fight: Fight) -> Legend:
    finder = fight.path_service
    path_requests = fight.siege.path_requests
    work = f"{finder.planned} routes planned, {finder.cache_hits} shared, {finder.legs} legs refined"
    return [
        (palette.CREAM, "entrances"),
        (_RAW, "legs not yet refined"),
        (None, f"{work}, {path_requests.asked - path_requests.served} queued"),
    ]


def _forces(fight: Fight) -> Legend:
    movement = "Kinematic: these set the velocity outright" if fight.siege.bodies.kinematic else ""
    return [
        *((colour, name) for name, colour in palette.FORCE_COLOURS.items()),
        (palette.INK, "velocity"),
        (None, movement),
    ]


def _states(fight: Fight) -> Legend:
    siege = fight.siege
    legend = Legend()
    for machine, badges in ((siege.enemies, _ENEMY_BADGES), (siege.allies, _ALLY_BADGES)):
        counts = np.bincount(machine.state[siege.bodies.active] + 1, minlength=len(badges) + 1)[1:].tolist()
        legend += [(colour, f"{state.name.lower()} {counts[state]}") for state, (_, colour) in badges.items()]
    decisions = siege.decisions
    odds = [""] * 3 if decisions.predictable else [f" ({weight:.0%})" for weight in decisions.weights]
    chosen = ", ".join(f"{name}{odd} {count}" for name, odd, count in zip(CHOICES, odds, decisions.counts, strict=True))
    return [*legend, (None, f"{'By rule' if decisions.predictable else 'Dice'}: {chosen}")]


def _reservations(fight: Fight) -> Legend:
    siege = fight.siege
    waiting = np.count_nonzero(siege.bodies.waiting & siege.bodies.active)
    return [
        (_BOOKED, f"slots booked: {siege.gates.queue.sum()}"),
        (_WAITING, f"queueing: {waiting}"),
        (None, f"{siege.diverted} chose another bridge or breach to save a wait"),
    ]


def _danger(fight: Fight) -> Legend:
    low, high = (tuple(palette.heat_ramp(5)[step].tolist()) for step in (1, 4))
    heeded = "The army planner weighs it" if fight.siege.terms.wary else "Only Hard's planner weighs it"
    most = fight.siege.danger.max()
    return (
        [(low, "some fire"), (high, f"{most:g} damage a second"), (None, heeded)]
        if most
        else [(None, "No cannon stands")]
    )


def _hash(fight: Fight) -> Legend:
    bodies = fight.siege.bodies
    checks = f"{bodies.present} units: {bodies.checks:,} checks a tick, against {bodies.checks + bodies.checks_saved:,}"
    return [
        (palette.ROUTE_WALK, "1–2"),
        (palette.WARNING, "3–5"),
        (palette.ROUTE_BREAK, "6 or more in a bin"),
        (None, f"{checks} by brute force"),
    ]


class Overlay(NamedTuple):
    name: str
    tip: str
    legend: Callable[[Fight], Legend]


OVERLAYS = (
    Overlay("Paths", "Raw and smoothed paths", _paths),
    Overlay("Clusters", "HPA* clusters, entrances and routes", _clusters),
    Overlay("Forces", "Steering forces", _forces),
    Overlay("States", "States and rolls of the dice", _states),
    Overlay("Slots", "Reservations at bridges and breaches", _reservations),
    Overlay("Danger", "Danger from cannons", _danger),
    Overlay("Hash", "The spatial hash", _hash),
)
CLUSTERS = 1 << 1
DANGER = 1 << 5


def rolls(fight: Fight) -> list[tuple[float, float, str]]:
    """Labels (x, y, words) for the latest decisions."""
    siege = fight.siege
    decisions = siege.decisions
    machine = siege.enemies
    fresh = siege.bodies.active & (machine.ticks < _ROLL_TICKS) & (decisions.choice != NONE)
    units = np.flatnonzero(fresh & (machine.state == _STATE_CHOSEN[decisions.choice]))[:_MOST_ROLLS].tolist()
    how = ["rule" if np.isnan(decisions.roll[unit]) else f"{decisions.roll[unit]:.2f}" for unit in units]
    return [
        (siege.bodies.x[unit], siege.bodies.y[unit], f"{roll} {CHOICES[decisions.choice[unit]]}")
        for unit, roll in zip(units, how, strict=True)
    ]


def cluster_sprites(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """The borders and the entrances. They change only with the map."""
    hierarchy = fight.grid.hierarchy
    boxes = hierarchy.boxes + 0.5
    x, y = np.asarray(hierarchy.entrances).reshape(-1, 2).T + 0.5
    borders = [segments(atlas, boxes[:, :2], boxes[:, end], 0.1, tint(palette.CREAM, 0.8)) for end in ([2, 1], [0, 3])]
    return [*borders, sprites(atlas.frame(effects.dot_image), x, y, 0.65, colour=tint(palette.CREAM))]


def route_sprites(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """A few of the errands under way, from entrance to entrance."""
    siege = fight.siege
    parts = list[Sprites]()
    going = (siege.path_requests.goal != NONE) & ~siege.path_requests.fresh
    going[COMMANDER] = False
    for body in np.flatnonzero(going)[:_MOST_ROUTES].tolist():
        stops = (
            np.array([(siege.bodies.x[body] - 0.5, siege.bodies.y[body] - 0.5), *fight.path_service.ahead[body]]) + 0.5
        )
        parts += outlined_path(atlas, stops[:2], 0.12, tint(_SMOOTH))
        parts.append(segments(atlas, stops[1:-1], stops[2:], 0.12, tint(_RAW)))
    return parts
