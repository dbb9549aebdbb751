"""Replays a battle off screen and saves it as an animated GIF."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from assets_code import palette
from engine.battle import Match
from engine.scenario.atomic_write import replacing
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND
from game.render.camera import Box, Camera
from game.render.offscreen import Offscreen
from game.render.render_context import RenderContext
from game.render.scene import Scene
from game.sandbox import messages
from game.ui.plurals import counted
from game.ui.theme import BOLD_FONT

_FRAME_MS = 80
_LAST_FRAME_MS = 2500
_MAX_FRAMES = 300
"""A battle that would need more frames is played faster."""
_CLOSING_FRAMES = 12
"""These extra frames at the end let the last effects play out."""
_GAP_PX = 8
_CAPTION_HEIGHT_PX = 34
_TICKS_BETWEEN_REPORTS = 15
_DRY_RUN_FRACTION = 0.1
"""The part of the progress bar that is given to playing the battle once to find its length."""


class Recording:
    """Draws two planners' battles side by side, with captions, into a GIF."""

    def __init__(
        self,
        stage: RenderContext,
        scenario: Scenario,
        planners: Sequence[str],
        width_px: int = 1000,
        speed: float = 2.0,
        max_seconds: float = 120,
    ) -> None:
        self._speed = speed
        self._max_ticks = round(max_seconds * TICKS_PER_SECOND)
        self._match = Match(scenario, planners)
        self._camera = Camera()
        width = (width_px - 3 * _GAP_PX) // 2
        height = min(max(round(width * scenario.height / scenario.width), 60), width)
        self._boxes = [Box(_GAP_PX + side * (width + _GAP_PX), _CAPTION_HEIGHT_PX, width, height) for side in range(2)]
        self._camera.frame(scenario.width, scenario.height, self._boxes[0])
        self._size = (width_px, height + 2 * _CAPTION_HEIGHT_PX)
        self._target = Offscreen(stage, self._size)
        self._scenes = [Scene(stage) for _ in planners]
        for scene in self._scenes:
            scene.shakes = False  # A shaken frame would share nothing with the one before, and bloat the file.
        self._font = ImageFont.truetype(BOLD_FONT, min(16, width_px // 52))

    def write(self, path: Path) -> Iterator[float]:
        """Record in small steps, yielding the fraction that is done. The file is not touched until the end."""
        match = self._match
        while not match.finished and match.tick < self._max_ticks:
            match.step()
            if match.tick % _TICKS_BETWEEN_REPORTS == 0:
                yield _DRY_RUN_FRACTION * match.tick / self._max_ticks
        end = match.tick
        last = self._render_frame(0, jumps=1)
        match.reset()
        ticks_per_frame = max(self._speed * TICKS_PER_SECOND * _FRAME_MS / 1e3, end / _MAX_FRAMES)
        colours = self._shared_palette(self._render_frame(0), last)
        frames = []
        count = math.ceil(end / ticks_per_frame) + _CLOSING_FRAMES
        for index in range(count):
            while match.tick < min(round(index * ticks_per_frame), end):
                match.step()
            frames.append(self._render_frame(_FRAME_MS / 1e3).quantize(palette=colours, dither=Image.Dither.NONE))
            yield _DRY_RUN_FRACTION + (1 - _DRY_RUN_FRACTION) * index / count
        encoded = io.BytesIO()
        durations = [_FRAME_MS] * (count - 1) + [_LAST_FRAME_MS]
        frames[0].save(
            encoded, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=True
        )
        with replacing(path) as temporary:
            temporary.write_bytes(encoded.getvalue())

    def _shared_palette(self, first: Image.Image, last: Image.Image) -> Image.Image:
        """Choose one palette for all frames, so that the GIF stores again only what has moved."""
        both = Image.new("RGB", (first.width, 2 * first.height))
        both.paste(first)
        both.paste(last, (0, first.height))
        return both.quantize(250, Image.Quantize.MAXCOVERAGE, kmeans=1)

    def _render_frame(self, seconds: float, jumps: int = 0) -> Image.Image:
        for scene, battle in zip(self._scenes, self._match.battles, strict=True):
            scene.update(battle.world, battle.scenario, self._camera, 1.0, seconds, jumps)
        image = self._target.picture(self._camera, zip(self._scenes, self._boxes, strict=True))
        self._caption(ImageDraw.Draw(image))
        return image

    def _caption(self, draw: ImageDraw.ImageDraw) -> None:
        battles = self._match.battles
        middle = _CAPTION_HEIGHT_PX / 2
        width, height = self._size
        for battle, box in zip(battles, self._boxes, strict=True):
            broken = counted(battle.world.site.walls_destroyed, "wall")
            lost = battle.world.troops.count - battle.world.troops.alive
            colour = palette.GOOD if battle.outcome == "won" else palette.TEXT
            draw.text((box.left + 2, middle), battle.planner_name, palette.ACCENT, self._font, "lm")
            status = f"{broken} broken   {messages.format_seconds(battle.seconds)}"
            if lost > 0:
                status = f"{lost:,} lost   {status}"
            draw.text((box.right - 24, middle), status, colour, self._font, "rm")
        footer = messages.result_banner(battles) or self._match.scenario.name.replace("\n", " ")
        draw.text((width / 2, height - middle), footer, palette.TEXT, self._font, "mm")
