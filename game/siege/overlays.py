"""The seven overlays: their colours, their legends with live figures, and the sprites of the Clusters overlay."""

from collections.abc import Callable, Iterable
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
from game.siege.art import SiegeArt
from game.siege.overlay_drawing import BUSY_BIN_UNITS, CROWDED_BIN_UNITS

_ORANGE = (255, 140, 30)
_CYAN = (60, 240, 255)
_MAGENTA = (255, 60, 230)
_YELLOW = (255, 236, 40)
_WHITE = (255, 255, 255)
_RED = (232, 56, 52)
_BLUE = (60, 130, 255)
_ENEMY_BADGES = {
    Enemy.MARCH: ("chevrons", palette.STEEL),
    Enemy.DECIDE: ("question", _YELLOW),
    Enemy.ATTACK: ("swords", _RED),
    Enemy.REPOSITION: ("curve", _MAGENTA),
    Enemy.RETREAT: ("back", _BLUE),
    Enemy.REGROUP: ("plus", palette.GOOD),
    Enemy.BESIEGE: ("hammer", _ORANGE),
}
_ALLY_BADGES = {
    Ally.FOLLOW: ("chevrons", palette.WHITE),
    Ally.ENGAGE: ("swords", defenders.ROYAL),
    Ally.GUARD: ("shield", _CYAN),
}
"""Each state's symbol and colour, in the order of the states' numbers."""
_DECISION_LABEL_TICKS = 45
_MAX_DECISION_LABELS = 8
_MAX_COARSE_ROUTES = 6
_STATE_AFTER_CHOICE = np.array([Enemy.ATTACK, Enemy.REPOSITION, Enemy.RETREAT])

Legend = list[tuple[Colour | None, str]]
"""Each entry is a text, with or without a swatch of colour."""


def new_siege_art(atlas: Atlas) -> SiegeArt:
    def badge_frames(badges: Iterable[tuple[str, Colour]]) -> np.ndarray:
        return np.array([atlas.frame(defenders.badge_image, symbol, colour) for symbol, colour in badges], np.int32)

    return SiegeArt(
        enemy_badges=badge_frames(_ENEMY_BADGES.values()),
        ally_badges=badge_frames(_ALLY_BADGES.values()),
        commander=atlas.frame(defenders.commander_image),
        archer=atlas.frame(defenders.archer_image),
        flag=atlas.frame(effects.spawn_flag_image, 64, defenders.ROYAL),
        force_tints=np.array([tint(palette.FORCE_COLOURS.get(name, palette.WHITE)) for name in BEHAVIOURS], np.int64),
        raw_path_tint=tint(_ORANGE),
        smoothed_path_tint=tint(_CYAN),
        replanned_tint=tint(_MAGENTA),
        queueing_tint=tint(_YELLOW),
        reserved_tint=tint(_WHITE),
    )


def _paths_legend(fight: Fight) -> Legend:
    return [
        (_ORANGE, "raw cells"),
        (_CYAN, "smoothed"),
        (_MAGENTA, f"stuck and replanned: {fight.siege.bodies.replans}"),
        (None, f"The Commander's last A* expanded {fight.path_service.commander_cells_expanded:,} cells"),
    ]


def _clusters_legend(fight: Fight) -> Legend:
    service = fight.path_service
    requests = fight.siege.path_requests
    queued = requests.queue_tail - requests.queue_head
    routes = f"{service.routes_planned} routes planned, {service.cache_hits} shared"
    return [
        (palette.CREAM, "entrances"),
        (_ORANGE, "legs not yet refined"),
        (None, f"{routes}, {service.legs_refined} legs refined, {queued} queued"),
    ]


def _forces_legend(fight: Fight) -> Legend:
    legend: Legend = [(colour, name) for name, colour in palette.FORCE_COLOURS.items()]
    legend.append((palette.INK, "velocity"))
    if fight.siege.bodies.kinematic:
        legend.append((None, "Kinematic: these set the velocity outright"))
    return legend


def _states_legend(fight: Fight) -> Legend:
    siege = fight.siege
    legend: Legend = []
    for machine, badges in ((siege.enemy_machine, _ENEMY_BADGES), (siege.ally_machine, _ALLY_BADGES)):
        states = machine.state[siege.bodies.active]
        counts = np.bincount(states[states != NONE], minlength=len(badges))
        legend += [(colour, f"{state.name.lower()} {counts[state]}") for state, (_, colour) in badges.items()]
    decisions = siege.decisions
    tallies = [
        f"{name} {count}" if decisions.predictable else f"{name} ({weight:.0%}) {count}"
        for name, weight, count in zip(CHOICES, decisions.weights, decisions.counts, strict=True)
    ]
    method = "By rule" if decisions.predictable else "Dice"
    legend.append((None, f"{method}: {', '.join(tallies)}"))
    return legend


def _slots_legend(fight: Fight) -> Legend:
    siege = fight.siege
    queueing = np.count_nonzero(siege.bodies.waiting & siege.bodies.active)
    return [
        (_WHITE, f"slots booked: {siege.chokepoints.queue.sum()}"),
        (_YELLOW, f"queueing: {queueing}"),
        (None, f"{siege.diversions} chose another bridge or breach to save a wait"),
    ]


def _danger_legend(fight: Fight) -> Legend:
    max_danger = fight.siege.danger.max()
    if max_danger == 0:
        return [(None, "No gun stands")]
    ramp = palette.heat_ramp(5).tolist()
    note = "The army planner weighs it" if fight.siege.settings.avoids_fire else "Only Hard's planner weighs it"
    return [(tuple(ramp[1]), "some fire"), (tuple(ramp[-1]), f"{max_danger:g} damage a second"), (None, note)]


def _hash_legend(fight: Fight) -> Legend:
    bodies = fight.siege.bodies
    all_pairs = bodies.checks + bodies.checks_saved
    return [
        (palette.ROUTE_WALK, f"1–{BUSY_BIN_UNITS - 1}"),
        (palette.WARNING, f"{BUSY_BIN_UNITS}–{CROWDED_BIN_UNITS - 1}"),
        (palette.ROUTE_BREAK, f"{CROWDED_BIN_UNITS} or more in a bin"),
        (None, f"{bodies.present} units: {bodies.checks:,} checks a tick, against {all_pairs:,} by brute force"),
    ]


class Overlay(NamedTuple):
    name: str
    tooltip: str
    legend: Callable[[Fight], Legend]


OVERLAYS = (
    Overlay("Paths", "Raw and smoothed paths", _paths_legend),
    Overlay("Clusters", "HPA* clusters, entrances and routes", _clusters_legend),
    Overlay("Forces", "Steering forces", _forces_legend),
    Overlay("States", "States and rolls of the dice", _states_legend),
    Overlay("Slots", "Reservations at bridges and breaches", _slots_legend),
    Overlay("Danger", "Danger from guns", _danger_legend),
    Overlay("Hash", "The spatial hash", _hash_legend),
)


def decision_labels(fight: Fight) -> list[tuple[float, float, str]]:
    """Labels (x, y, text) for some of the enemies that have just chosen to attack, flank or retreat."""
    siege = fight.siege
    decisions = siege.decisions
    machine = siege.enemy_machine
    has_chosen = siege.bodies.active & (decisions.choice != NONE)
    is_acting_on_choice = machine.state == _STATE_AFTER_CHOICE[decisions.choice]
    is_recent = machine.ticks < _DECISION_LABEL_TICKS
    labels = []
    for unit in np.flatnonzero(has_chosen & is_acting_on_choice & is_recent)[:_MAX_DECISION_LABELS].tolist():
        roll = "rule" if np.isnan(decisions.roll[unit]) else f"{decisions.roll[unit]:.2f}"
        labels.append((siege.bodies.x[unit], siege.bodies.y[unit], f"{roll} {CHOICES[decisions.choice[unit]]}"))
    return labels


def cluster_sprites(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """The borders and the entrances of HPA*'s clusters. They change only when the map does."""
    hierarchy = fight.mirror.grid.hierarchy
    boxes = hierarchy.boxes + 0.5
    top_left = boxes[:, :2]
    top_right = boxes[:, [2, 1]]
    bottom_left = boxes[:, [0, 3]]
    border_tint = tint(palette.CREAM, 0.8)
    x, y = np.asarray(hierarchy.entrances).reshape(-1, 2).T + 0.5
    return [
        segments(atlas, top_left, top_right, 0.1, border_tint),
        segments(atlas, top_left, bottom_left, 0.1, border_tint),
        sprites(atlas.frame(effects.dot_image), x, y, 0.65, colour=tint(palette.CREAM)),
    ]


def coarse_route_sprites(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """A few of the HPA* routes that units are walking, from entrance to entrance. The present leg is highlighted."""
    bodies = fight.siege.bodies
    requests = fight.siege.path_requests
    has_route = (requests.goal != NONE) & ~requests.is_new
    has_route[COMMANDER] = False
    parts: list[Sprites] = []
    for unit in np.flatnonzero(has_route)[:_MAX_COARSE_ROUTES].tolist():
        stops = np.array(fight.path_service.stops_ahead[unit]) + 0.5
        present_leg = np.array([(bodies.x[unit], bodies.y[unit]), stops[0]])
        parts += outlined_path(atlas, present_leg, 0.12, tint(_CYAN))
        parts.append(segments(atlas, stops[:-1], stops[1:], 0.12, tint(_ORANGE)))
    return parts
