"""The card: a picture of a base and its result, to post where a code alone would say nothing."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from assets_code import palette
from assets_code.icon import icon_image
from assets_code.palette import Colour
from engine.challenges.hold import Plot
from engine.challenges.model import HOLD, MAX_STARS
from engine.challenges.storm import landed
from engine.scenario import Scenario
from engine.scenario.atomic_write import replacing
from engine.sharing.model import Shared, SharedMap
from engine.sim.world import new_world
from game.render.camera import Box, Camera
from game.render.offscreen import Offscreen
from game.render.render_context import RenderContext
from game.render.scene import Scene
from game.sharing import messages
from game.ui import icons, theme, widgets

SIZE = (1200, 630)
"""The size at which chat programs and social sites show a picture whole."""
_MAP_AREA = Box(24, 24, 740, 582)
_TEXT_LEFT = 796
_TEXT_WIDTH = 380
_TITLE_LINES = 3


def draw_card(stage: RenderContext, shared: Shared, stars: int | None) -> Image.Image:
    """Draw the base as the battle begins, with its name and any result. `stars` is None if there are none to show."""
    card = _draw_map(stage, _base_of(shared))
    draw = ImageDraw.Draw(card)
    top = _write(draw, messages.describe_kind(shared).upper(), 40, 22, palette.INFO)
    top = _write(draw, widgets.printable(shared.name), top + 4, 44, palette.ACCENT, _TITLE_LINES)
    top = _write(draw, messages.describe_forces(shared), top + 6, 20, palette.TEXT_DIM) + 28
    if stars is not None:
        font = ImageFont.truetype(theme.ICON_FONT, 68)
        for index in range(MAX_STARS):
            colour = palette.ACCENT if index < stars else palette.BUTTON
            draw.text((_TEXT_LEFT + 88 * index, top), icons.STAR, colour, font)
        top += 96
    lines = messages.describe_finishes(shared, shared.finishes)
    for line in lines or ["Can you beat it?"]:
        top = _write(draw, line, top, 30 if len(lines) > 1 else 38, palette.TEXT, max_lines=2) + 10
    icon = icon_image(56)
    card.paste(icon, (_TEXT_LEFT, SIZE[1] - 80), icon)
    draw.text(
        (_TEXT_LEFT + 68, SIZE[1] - 52), "Breachline", palette.TEXT, ImageFont.truetype(theme.BOLD_FONT, 32), "lm"
    )
    return card


def save_card(card: Image.Image, code: str, path: Path) -> None:
    """Write a PNG with the code as its comment, so that the game can open the picture. It may raise `OSError`."""
    comment = PngInfo()
    comment.add_text("Comment", code)
    encoded = io.BytesIO()
    card.save(encoded, "PNG", pnginfo=comment)
    with replacing(path) as temporary:
        temporary.write_bytes(encoded.getvalue())


def _base_of(shared: Shared) -> Scenario:
    if isinstance(shared, SharedMap):
        return shared.scenario
    if shared.level.kind == HOLD:
        return Plot(shared.level).built(shared.attempt)
    return landed(shared.level, shared.attempt.landings) if shared.attempt.landings else shared.level.scenario


def _draw_map(stage: RenderContext, scenario: Scenario) -> Image.Image:
    """A blank card with the map on its left."""
    area = _MAP_AREA
    zoom = min(area.width / scenario.width, area.height / scenario.height)
    width = max(round(zoom * scenario.width), 1)
    height = max(round(zoom * scenario.height), 1)
    box = Box(area.left + (area.width - width) // 2, area.top + (area.height - height) // 2, width, height)
    camera = Camera()
    camera.frame(scenario.width, scenario.height, box)
    scene = Scene(stage)
    scene.update(new_world(scenario), scenario, camera, 1.0, 0.0)
    return Offscreen(stage, SIZE).picture(camera, [(scene, box)])


def _write(draw: ImageDraw.ImageDraw, text: str, top: int, size: int, colour: Colour, max_lines: int = 1) -> int:
    """Write in the right-hand column, and return where the text ends."""
    font = ImageFont.truetype(theme.BOLD_FONT, size)
    for line in _wrapped(text, font, max_lines):
        draw.text((_TEXT_LEFT, top), line, colour, font)
        top += round(1.2 * size)
    return top


def _wrapped(text: str, font: ImageFont.FreeTypeFont, max_lines: int) -> list[str]:
    """Break lines at spaces if possible. What does not fit ends in an ellipsis."""
    lines: list[str] = []
    while font.getlength(text) > _TEXT_WIDTH:
        fitting = max(count for count in range(len(text)) if font.getlength(f"{text[:count]}…") <= _TEXT_WIDTH)
        if len(lines) == max_lines - 1:
            return [*lines, f"{text[:fitting]}…"]
        space = text.rfind(" ", 1, fitting + 1)
        end = space if space > 0 else max(fitting, 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return [*lines, text]
