"""Square sprites for particles and overlays. Most are white, so that a tint gives them any colour."""

from functools import lru_cache

import numpy as np
from PIL import Image

from assets_code.canvas import Canvas
from assets_code.palette import ACCENT, BLAST, CREAM, FLAME, INK, SOIL, SPARK, STEEL, WHITE, Colour, darker, heat_ramp
from assets_code.predrawn import predrawn
from assets_code.shapes import arc, box, cloud, moved, oval, path, softened, star


@lru_cache(maxsize=8)
@predrawn
def spark_image(px: int = 32) -> Image.Image:
    """A four-pointed glint in a faint glow."""
    canvas = Canvas(px)
    canvas.shadow(oval(0.5, 0.5, 0.22), 0.6, 0.09, WHITE)
    canvas.fill(star(0.5, 0.5, 0.46, 0.14, 4), WHITE)
    return canvas.image()


@lru_cache(maxsize=8)
@predrawn
def dust_image(px: int = 48) -> Image.Image:
    """A puff of round billows."""
    canvas = Canvas(px)
    billows = ((0.48, 0.35, 0.23), (0.27, 0.54, 0.19), (0.72, 0.51, 0.2), (0.5, 0.62, 0.22))
    for x, y, radius in billows:
        canvas.fill(oval(x, y + 0.03, radius), (222, 222, 222))
    for x, y, radius in billows:
        canvas.fill(oval(x - 0.015, y - 0.01, radius * 0.88), WHITE)
    return canvas.image()


@lru_cache(maxsize=8)
@predrawn
def dot_image(px: int = 32) -> Image.Image:
    """A disc with a dark rim, which shows on any ground."""
    canvas = Canvas(px)
    canvas.fill(oval(0.5, 0.5, 0.49), INK)
    canvas.fill(oval(0.5, 0.5, 0.38), WHITE)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def head_image(px: int = 32) -> Image.Image:
    """A ball lit from the upper left, for a unit seen from afar. Its shaded side makes a crowd look grainy."""
    canvas = Canvas(px)
    canvas.fill(oval(0.5, 0.5, 0.49), (168, 160, 168))
    canvas.fill(oval(0.42, 0.4, 0.36), WHITE)
    return canvas.image()


@lru_cache(maxsize=32)
@predrawn
def ring_image(px: int = 128, thickness: float = 0.12) -> Image.Image:
    """A ring that reaches the image's edge, `thickness` of its radius wide."""
    y, x = np.mgrid[:px, :px] + 0.5 - px / 2
    distance = np.hypot(x, y)
    outer = px / 2 - 0.5
    cover = np.clip(outer - distance + 0.5, 0, 1)
    if thickness < 1:
        cover -= np.clip(outer * (1 - thickness) - distance + 0.5, 0, 1)
    image = Image.new("RGBA", (px, px), WHITE)
    image.putalpha(Image.fromarray((cover * 255).round().astype(np.uint8)))
    return image


@lru_cache(maxsize=1)
def shock_wave_image(px: int = 192) -> Image.Image:
    """A ring with a hard front, which fades away towards its middle."""
    y, x = np.mgrid[:px, :px] + 0.5 - px / 2
    inside_px = px / 2 - 0.5 - np.hypot(x, y)
    cover = np.clip(inside_px, 0, 1) * np.clip(1.15 - inside_px / (0.2 * px), 0, 1) ** 2
    image = Image.new("RGBA", (px, px), WHITE)
    image.putalpha(Image.fromarray((cover * 255).round().astype(np.uint8)))
    return image


def disc_image(px: int = 64) -> Image.Image:
    """A filled circle that reaches the image's edge."""
    return ring_image(px, 1.0)


@lru_cache(maxsize=8)
@predrawn
def cross_image(px: int = 48) -> Image.Image:
    """The X on a wall that a route breaks, inked so that it shows on any material."""
    canvas = Canvas(px)
    for colour, width in ((INK, 0.29), (WHITE, 0.17)):
        canvas.line(path(0.22, 0.22, 0.78, 0.78), colour, width)
        canvas.line(path(0.78, 0.22, 0.22, 0.78), colour, width)
    return canvas.image()


@lru_cache(maxsize=8)
@predrawn
def attack_marker_image(px: int = 48) -> Image.Image:
    """A place to attack from: a diamond, so that nobody takes it for a squad's ring."""
    canvas = Canvas(px)
    diamond = softened(path(0.5, 0.07, 0.93, 0.5, 0.5, 0.93, 0.07, 0.5), 2, 0.1)
    canvas.fill(diamond, INK, grow=0.06)
    canvas.fill(diamond, WHITE)
    canvas.fill(oval(0.5, 0.5, 0.1), INK)
    return canvas.image()


@lru_cache(maxsize=16)
@predrawn
def spawn_flag_image(px: int = 64, colour: Colour = ACCENT) -> Image.Image:
    """One cell with a flag on a landing pad. Pass white for a flag to tint."""
    canvas = Canvas(px)
    canvas.fill(oval(0.46, 0.77, 0.36, 0.16), colour, 0.4)
    canvas.line(oval(0.46, 0.77, 0.36, 0.16), CREAM, 0.045)
    canvas.shadow(oval(0.44, 0.79, 0.13, 0.05), 0.5, 0.02)
    cloth = path(
        0.42, 0.17, 0.56, 0.13, 0.72, 0.19, 0.9, 0.17, 0.8, 0.33, 0.9, 0.49, 0.72, 0.51, 0.56, 0.45, 0.42, 0.49
    )
    canvas.solid(cloth, colour)
    canvas.rod(path(0.4, 0.14, 0.4, 0.76), darker(CREAM, 0.1), 0.045)
    canvas.solid(oval(0.4, 0.11, 0.05), colour, 0.9, 0)
    return canvas.image()


FLAG_FRAMES = 6
FLAG_FOOT = (0.14, 0.94)
"""Where the foot of the pole is in a waving flag's image, in shares of its width."""


@lru_cache(maxsize=32)
@predrawn
def waving_flag_image(colour: Colour, frame: int, px: int = 48) -> Image.Image:
    """A pennant on a pole. Its frames make a loop, in which a wave runs from the pole to the tip."""
    canvas = Canvas(px, outline=0.04)
    along = np.linspace(0, 1, 9)
    foot_x, foot_y = FLAG_FOOT
    x = foot_x + 0.78 * along
    y = 0.33 + 0.09 * np.sqrt(along) * np.sin(2 * np.pi * (1.1 * along - frame / FLAG_FRAMES))
    half = 0.2 - 0.15 * along
    canvas.solid(np.concatenate([np.stack([x, y - half], axis=1), np.stack([x, y + half], axis=1)[::-1]]), colour)
    canvas.rod(path(foot_x, 0.1, foot_x, foot_y - 0.04), CREAM, 0.05)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def ripple_image(px: int = 48) -> Image.Image:
    """The crest of a small wave."""
    canvas = Canvas(px)
    for x in (0.3, 0.7):
        canvas.line(arc(x, 0.44, 0.2, 0.11, 10, 170), WHITE, 0.08)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def stroke_image() -> Image.Image:
    """A band with clear margins above and below. Stretched along a line, it gives the line smooth edges."""
    image = Image.new("RGBA", (32, 16))
    image.paste((*WHITE, 255), (0, 2, 32, 14))
    return image


@lru_cache(maxsize=1)
@predrawn
def flash_image(px: int = 64) -> Image.Image:
    """A burst of fire, for a muzzle or a hit."""
    canvas = Canvas(px)
    for outer, inner, colour in ((0.48, 0.26, FLAME), (0.35, 0.19, SPARK), (0.19, 0.12, WHITE)):
        canvas.fill(star(0.5, 0.5, outer, inner, 7), colour)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def blast_image(px: int = 128) -> Image.Image:
    """A shell's burst: billows of fire in a pale ring, which touches the image's edge."""
    canvas = Canvas(px, outline=0.012)
    canvas.fill(oval(0.5, 0.5, 0.485), FLAME, 0.2)
    canvas.line(oval(0.5, 0.5, 0.48), SPARK, 0.022, 0.85)
    canvas.fill(star(0.5, 0.5, 0.46, 0.2, 9), SPARK, 0.8)
    for colour, distance, radius, billows in ((BLAST, 0.22, 0.125, 7), (FLAME, 0.14, 0.115, 6), (SPARK, 0.07, 0.09, 4)):
        for billow in range(billows):
            angle = 2 * np.pi * billow / billows + radius * 40
            size = radius * (0.8 + 0.3 * (billow * 0.618 % 1))
            shape = oval(0.5 + distance * np.cos(angle), 0.5 + distance * np.sin(angle), size)
            canvas.solid(shape, colour, edge=colour == BLAST, shade=0.14 * (colour != SPARK))
    canvas.fill(cloud(0.49, 0.48, 0.08, 5), WHITE)
    return canvas.image()


# The few letters that the art needs, as strokes. The baseline is at 0, and a small letter is 1 high.
_ROUND = oval(0.45, -0.5, 0.45, 0.5)
_LETTERS = {
    "o": (_ROUND,),
    "p": (_ROUND, path(0, -1, 0, 0.5)),
    "t": (path(0.25, -1.4, 0.25, -0.15, 0.5, 0), path(0, -1, 0.55, -1)),
    "i": (path(0, -1, 0, 0), path(0, -1.5, 0, -1.48)),
    "n": (path(0, -1, 0, 0), np.concatenate([arc(0.4, -0.55, 0.4, 0.45, 180, 360), path(0.8, 0)])),
    "a": (_ROUND, path(0.9, -1, 0.9, 0)),
    "l": (path(0, -1.5, 0, 0),),
}
TAG_ASPECT = 4
"""The tag of an optional building is this many times as wide as it is high."""


@lru_cache(maxsize=1)
@predrawn
def optional_tag_image(px: int = 128) -> Image.Image:
    """The word "optional" on a dark pill."""
    canvas = Canvas(px)
    canvas.fill(box(0.005, 0.005, 0.995, 1 / TAG_ASPECT - 0.005, 0.1), INK)
    letter_height = 0.094
    left = 0.095
    for letter in "optional":
        strokes = [moved(stroke * letter_height, left, 0.17) for stroke in _LETTERS[letter]]
        for stroke in strokes:
            canvas.line(stroke, CREAM, 0.025)
        left = max(float(stroke[:, 0].max()) for stroke in strokes) + 0.049
    return canvas.image().crop((0, 0, px, px // TAG_ASPECT))


@lru_cache(maxsize=1)
@predrawn
def skull_image(px: int = 48) -> Image.Image:
    canvas = Canvas(px, outline=0.06)
    jaw = path(0.68, 0.7, 0.68, 0.87, 0.32, 0.87, 0.32, 0.7)
    canvas.solid(np.concatenate([arc(0.5, 0.44, 0.37, 0.33, 140, 400), jaw]), WHITE, shade=0.06)
    for x in (0.35, 0.65):
        canvas.fill(oval(x, 0.47, 0.1, 0.11), INK)
    for x in (0.44, 0.56):
        canvas.line(path(x, 0.74, x, 0.87), INK, 0.04)
    return canvas.image()


@lru_cache(maxsize=1)
@predrawn
def grave_image(px: int = 48) -> Image.Image:
    """A headstone, where a unit fell."""
    canvas = Canvas(px, outline=0.055)
    canvas.fill(oval(0.5, 0.84, 0.44, 0.14), SOIL, 0.8)
    canvas.solid(np.concatenate([arc(0.5, 0.38, 0.27, 0.28, 180, 360), path(0.77, 0.83, 0.23, 0.83)]), STEEL)
    for bar in (box(0.46, 0.27, 0.54, 0.67), box(0.36, 0.37, 0.64, 0.45)):
        canvas.fill(bar, darker(STEEL, 0.6))
    return canvas.image()


@lru_cache(maxsize=1)
def heat_ramp_image() -> Image.Image:
    """The heat map's colours from left to right, for a legend."""
    return Image.fromarray(heat_ramp(64)[None]).convert("RGBA")
