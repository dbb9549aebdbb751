"""Sprites that Siege lays on its map: camps, ruins, and the marks of the preview, the debrief and the abilities."""

import numpy as np

from assets_code import damage, defenders, effects, palette
from engine.grid.graph import xy_of
from engine.grid.kinds import DEFAULT
from engine.kernels import Floats
from engine.scenario import Scenario
from engine.siege.construction import is_near_bridge, is_near_camp
from engine.siege.debrief import Debrief
from engine.siege.fight import Fight
from engine.siege.map_queries import Cell
from engine.siege.wave_preview import WavePreview
from engine.sim.events import Event
from game.render.atlas import Atlas
from game.render.kernels.scenery import FLAG_FRAMES_PER_SECOND
from game.render.lines import dashed_circle, outlined_path, segments
from game.render.sprite_set import RUINED, building_frame
from game.render.sprites import Sprites, faded, sprites, tint
from game.siege.orders import Orders

_TENT_SIZE_CELLS = 3.0
_TENT_FLAG_CELLS = 1.2
_TENT_OFFSET_CELLS = 0.8
_TENT_MIN_X_CELLS = 1.3
"""A tent stands above and to the left of its camp, so that it hides no enemy, but it stays on the map."""
_MARCHING_SEGMENT_CELLS = 1.0
"""A shorter segment of a trail is fainter, so that milling about at a wall does not hide the way there."""
_TRAIL_DASH_SHARE = 0.6
"""Only this share of each segment of a trail is drawn, which makes the trail dashed."""


def _tent_centres(fight: Fight) -> tuple[Floats, Floats]:
    x, y = np.array([(camp.x, camp.y) for camp in fight.scenario.spawns]).T + 0.5 - _TENT_OFFSET_CELLS
    return np.maximum(x, _TENT_MIN_X_CELLS), y


def tents(atlas: Atlas, fight: Fight) -> Sprites:
    return sprites(atlas.frame(defenders.camp_image), *_tent_centres(fight), _TENT_SIZE_CELLS)


def tent_flags(atlas: Atlas, fight: Fight, seconds: float) -> Sprites:
    """A waving flag on each tent."""
    x, y = _tent_centres(fight)
    y += (defenders.CAMP_PEAK_SHARE - 0.5) * _TENT_SIZE_CELLS
    first = int(seconds * FLAG_FRAMES_PER_SECOND)
    frames = [
        atlas.frame(effects.waving_flag_image, palette.ATTACKER_RED, (first + camp) % effects.FLAG_FRAMES)
        for camp in range(len(x))
    ]
    right, down = (0.5 - np.array(effects.FLAG_FOOT)) * _TENT_FLAG_CELLS
    return sprites(frames, x + right, y + down, _TENT_FLAG_CELLS)


def ruins(atlas: Atlas, fight: Fight) -> list[Sprites]:
    """What fell in earlier waves, and has not been rebuilt."""
    campaign = fight.campaign
    kinds = campaign.map.kinds()
    frames = [atlas.frame(damage.debris_image, kinds[ruin.letter].colour) for ruin in campaign.ruins]
    x, y = np.array([(ruin.x, ruin.y) for ruin in campaign.ruins]).reshape(-1, 2).T + 0.5
    parts = [sprites(frames, x, y)] if frames else []
    for wreck in campaign.wrecks:
        size = campaign.map.building_types[wreck.type].size
        frame = building_frame(atlas, campaign.map, wreck.type, RUINED)
        parts.append(sprites(frame, wreck.x + size / 2, wreck.y + size / 2, size))
    return parts


def clearance_marks(atlas: Atlas, scenario: Scenario) -> Sprites:
    """A faint cross on each cell of open ground that is too near a camp or a bridge to build on."""
    cells = [
        (x, y)
        for y, row in enumerate(scenario.rows)
        for x, letter in enumerate(row)
        if letter == DEFAULT.letter and (is_near_camp(scenario, (x, y)) or is_near_bridge(scenario, (x, y)))
    ]
    x, y = np.array(cells).reshape(-1, 2).T + 0.5
    return sprites(atlas.frame(effects.cross_image), x, y, 0.4, colour=tint(palette.INK, 0.16))


def preview_trails(atlas: Atlas, preview: WavePreview) -> Sprites:
    trails = preview.trails()
    starts = trails[:, :2]
    ends = starts + _TRAIL_DASH_SHARE * (trails[:, 2:] - starts)
    lengths = np.hypot(*(trails[:, 2:] - starts).T)
    alpha = 0.85 * np.minimum(lengths / _MARCHING_SEGMENT_CELLS, 1) ** 2
    return segments(atlas, starts, ends, 0.14, faded(tint(palette.ATTACKER_RED), alpha))


def preview_crosses(atlas: Atlas, preview: WavePreview) -> list[Sprites]:
    """A cross on each wall and building that the attackers destroy."""
    scenario = preview.fight.scenario
    size_by_corner = {
        (building.x, building.y): scenario.building_types[building.type].size for building in scenario.buildings
    }
    parts = []
    for _, (x, y) in preview.fight.falls(Event.WALL_FELL) + preview.fight.falls(Event.BUILDING_FELL):
        size = size_by_corner.get((x, y), 1)
        cross = atlas.frame(effects.cross_image)
        parts.append(sprites(cross, x + size / 2, y + size / 2, 0.7 + size / 2, colour=tint(palette.ROUTE_BREAK)))
    return parts


def debrief_ways(atlas: Atlas, debrief: Debrief) -> list[Sprites]:
    """The way through the entry, the next best way, and a ring round the entry."""

    def way(cells: list[Cell], width: float, colour: palette.Colour) -> list[Sprites]:
        return outlined_path(atlas, np.array(cells) + 0.5, width, tint(colour)) if len(cells) > 1 else []

    x, y = debrief.cell
    ring = atlas.frame(effects.ring_image)
    return [
        *way(debrief.other_route, 0.14, palette.WHITE),
        *way(debrief.route, 0.26, palette.ROOF_RED),
        sprites(ring, x + 0.5, y + 0.5, 3.7, colour=tint(palette.INK)),
        sprites(ring, x + 0.5, y + 0.5, 3.5, colour=tint(palette.ACCENT)),
    ]


def ability_marks(atlas: Atlas, fight: Fight, orders: Orders) -> list[Sprites]:
    """A ring where each aimed ability that is ready would fall, and one round each gun whose fire is boosted."""
    abilities = fight.abilities
    parts = []
    for name, ability in abilities.by_name.items():
        if ability.reach and orders.pointer and abilities.is_ready(name):
            colour = tint(palette.WHITE, 0.9 if orders.aiming == name else 0.45)
            parts.append(
                dashed_circle(atlas, *abilities.centre_for(name, orders.pointer), ability.radius, 0.08, colour)
            )
    boosted = abilities.boosted_guns()
    if len(boosted):
        site = fight.world.site
        x, y = xy_of(site.graph, site.buildings.cell[boosted])
        size = site.buildings.size[boosted]
        ring = atlas.frame(effects.ring_image)
        parts.append(sprites(ring, x + size / 2, y + size / 2, 1.3 * size, colour=tint(palette.BRASS)))
    return parts
