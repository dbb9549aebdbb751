"""The small pictures of enemies and tools that the interface shows."""

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from assets_code import defenders, terrain, walls
from engine.grid.kinds import DEFAULT, CellKind
from engine.siege.campaign import Campaign
from game.render.type_pictures import building_picture, unit_picture
from game.siege.tools import Tool, Use
from game.ui.pictures import Pictures

_PICTURE_PX = 64


def _patch_image(kind: CellKind) -> Image.Image:
    """One cell of a kind of ground, in the middle of plain ground."""
    styles = [(DEFAULT.pattern, DEFAULT.colour), (kind.pattern, kind.colour)]
    return terrain.terrain_image(np.pad(np.ones((1, 1), np.uint8), 1), styles, _PICTURE_PX, (1, 1, 1, 1))


def enemy_picture(pictures: Pictures, campaign: Campaign, name: str) -> imgui.ImTextureRef:
    return pictures.of(unit_picture, name, campaign.rulebook.enemies[name].unit_type(), _PICTURE_PX, True)


def tool_picture(pictures: Pictures, campaign: Campaign, tool: Tool) -> imgui.ImTextureRef:
    if tool.use is Use.TAR and tool.kind:
        return pictures.of(_patch_image, tool.kind)
    if tool.kind:
        return pictures.of(walls.wall_image, tool.kind.pattern, tool.kind.colour, 0)
    if tool.use is Use.GUN:
        return pictures.of(
            building_picture, tool.name, campaign.original_map.building_types[tool.name], _PICTURE_PX, True
        )
    return pictures.of(defenders.commander_image if tool.use is Use.COMMANDER else defenders.coin_image)
