"""Shows under the pointer what a click would do."""

import numpy as np

from assets_code import palette, units, walls
from assets_code.effects import spawn_flag_image
from assets_code.palette import Colour
from engine.scenario import Scenario, editing
from engine.scenario.editing import Cell
from engine.scenario.model import BuildingType
from game.render import lines
from game.render.atlas import SOLID, Atlas
from game.render.sprite_set import building_frame, unit_frame
from game.render.sprites import Sprites, sprites, tint
from game.render.structures import range_sprites
from game.sandbox import tools as toolbox
from game.sandbox.session import Session
from game.sandbox.tools import Tools

_GHOST = tint(palette.WHITE, 0.7)
_MAX_GHOST_CELLS = 10_000


def _highlight(atlas: Atlas, corner: Cell, opposite: Cell, colour: Colour, zoom: float) -> list[Sprites]:
    """Return a tinted, outlined rectangle that covers the cells between two corners."""
    (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
    ring = np.array([(left, top), (right + 1, top), (right + 1, bottom + 1), (left, bottom + 1), (left, top)], float)
    width = right + 1 - left
    height = bottom + 1 - top
    fill = sprites(SOLID, left + width / 2, top + height / 2, width, height, tint(colour, 0.25))
    return [fill, lines.segments(atlas, ring[:-1], ring[1:], 2 / zoom, tint(colour))]


def _region_ghost(atlas: Atlas, region: Scenario, corner: Cell) -> list[Sprites]:
    """Return a ghost of the copied region, with its top-left cell at `corner`."""
    if region.width * region.height > _MAX_GHOST_CELLS:
        return []
    ids = region.kind_ids()
    tints = np.array([tint(kind.colour, 0.85) for kind in region.kinds().values()])
    y, x = np.nonzero(ids)
    parts = [sprites(SOLID, x + corner[0] + 0.5, y + corner[1] + 0.5, colour=tints[ids[y, x]])]
    for building in region.buildings[:100]:
        parts.append(_building_ghost(atlas, region, building.type, (corner[0] + building.x, corner[1] + building.y)))
    return parts


def _building_ghost(atlas: Atlas, scenario: Scenario, type_name: str, corner: Cell) -> Sprites:
    size = scenario.building_types[type_name].size
    return sprites(
        building_frame(atlas, scenario, type_name), corner[0] + size / 2, corner[1] + size / 2, size, None, _GHOST
    )


def _range_ghost(atlas: Atlas, building_type: BuildingType, corner: Cell, zoom: float) -> list[Sprites]:
    if not building_type.shoots:
        return []
    return range_sprites(
        atlas, corner[0] + building_type.size / 2, corner[1] + building_type.size / 2, building_type, zoom
    )


def _paint_ghost(atlas: Atlas, tools: Tools, scenario: Scenario, cell: Cell, zoom: float) -> list[Sprites]:
    """Return a ghost of the cells that the stroke, line or rectangle would paint."""
    start = tools.drag_start if tools.drag_start and tools.shape != toolbox.STROKE else cell
    removes = tools.tool is toolbox.ERASE or (tools.tool is toolbox.LIVE and tools.live_removes)
    kind = scenario.kinds()[tools.terrain if tools.tool is toolbox.TERRAIN else tools.wall]
    colour = palette.BAD if removes else kind.colour
    if tools.shape == toolbox.FILLED:
        return _highlight(atlas, start, cell, colour, zoom)
    x, y = np.array(tools.shape_cells(start, cell)).T + 0.5
    if removes or tools.tool is toolbox.TERRAIN:
        ghost = sprites(SOLID, x, y, colour=tint(colour, 0.7))
    else:
        ghost = sprites(atlas.frame(walls.wall_image, kind.pattern, kind.colour, 0), x, y, colour=_GHOST)
    return [ghost, *_highlight(atlas, cell, cell, palette.WHITE, zoom)]


def preview_sprites(atlas: Atlas, tools: Tools, session: Session, cell: Cell | None, zoom: float) -> list[Sprites]:
    """Return the selection's outline, and a ghost of what the chosen tool would do at the hovered cell."""
    scenario = session.scenario
    tool = tools.tool
    parts = _highlight(atlas, *tools.selection, palette.ACCENT, zoom) if tools.selection else []
    if cell is None or tool is toolbox.FOLLOW:
        return parts
    x, y = (cell[0] + 0.5, cell[1] + 0.5)
    corner = tools.corner_for(cell)
    if tools.pasting and (region := tools.clipboard):
        opposite = (corner[0] + region.width - 1, corner[1] + region.height - 1)
        return [*_region_ghost(atlas, region, corner), *_highlight(atlas, corner, opposite, palette.ACCENT, zoom)]
    if tool.paints:
        return _paint_ghost(atlas, tools, scenario, cell, zoom)
    if tool is toolbox.BUILD:
        extent = scenario.building_types[tools.building_type].size - 1
        colour = palette.GOOD if editing.can_place(scenario, tools.building_type, *corner) else palette.BAD
        outline = _highlight(atlas, corner, (corner[0] + extent, corner[1] + extent), colour, zoom)
        range_ring = _range_ghost(atlas, scenario.building_types[tools.building_type], corner, zoom)
        return [*range_ring, _building_ghost(atlas, scenario, tools.building_type, corner), *outline]
    refused = tool in (toolbox.DROP, toolbox.SPAWN) and not session.is_open(cell)
    parts += _highlight(atlas, cell, cell, palette.BAD if refused else palette.WHITE, zoom)
    if tool is toolbox.DROP and not refused:
        frame = unit_frame(atlas, scenario, tools.unit_type)
        parts.append(sprites(frame, x, y - 0.2, units.UNIT_SPAN_CELLS, None, _GHOST))
        if range_cells := scenario.unit_types[tools.unit_type].range:
            parts.append(lines.dashed_circle(atlas, x, y, range_cells, 2 / zoom, _GHOST))
    if tool is toolbox.SPAWN and not refused:
        parts.append(sprites(atlas.frame(spawn_flag_image), x, y, colour=_GHOST))
    return parts
