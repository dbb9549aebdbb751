"""Draws the pictures of the first screens into the file that is given. wheels.py runs it in a process of its own."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from assets_code import predrawn
from assets_code.icon import icon_image
from assets_code.terrain import terrain_image
from engine.challenges.catalogue import LEVEL_IDS
from engine.scenario import load
from game.challenges.thumbnails import thumbnail
from game.launch import FIRST_MAP
from game.render.sprite_set import SpriteSet
from game.render.type_pictures import unit_picture

_CELL_PX = (16, 32, 64)
"""The ground's levels of detail, from a small window to a dense screen."""
_ICON_PX = (32, 64)
_UNIT_BUTTON_PX = (40, 52)


class _AtlasWithoutTexture:
    def frame(self, draw: Callable[..., object], *arguments: object) -> int:
        draw(*arguments)
        return 0


def draw_sandbox() -> None:
    scenario = load(FIRST_MAP)
    sprite_set = SpriteSet(cast(Any, _AtlasWithoutTexture()), scenario)
    for px in _CELL_PX:
        terrain_image(sprite_set.kind_ids, sprite_set.styles, px)
    for px in _ICON_PX:
        icon_image(px)
    for px in _UNIT_BUTTON_PX:
        for name, unit_type in scenario.unit_types.items():
            unit_picture(name, unit_type, px)


def draw_list_of_levels() -> None:
    for level_id in LEVEL_IDS:
        thumbnail(level_id)


if __name__ == "__main__":
    with predrawn.recording(Path(sys.argv[1])):
        draw_sandbox()
        draw_list_of_levels()
