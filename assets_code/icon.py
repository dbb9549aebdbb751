"""The window's icon: the heavy unit in a breach."""

from functools import lru_cache

from PIL import Image

from assets_code.canvas import Canvas, stacked
from assets_code.palette import ACCENT, MASONRY, darker, lighter
from assets_code.predrawn import predrawn
from assets_code.shapes import box, star
from assets_code.units import unit_image


@lru_cache(maxsize=16)
@predrawn
def icon_image(px: int = 256) -> Image.Image:
    """The icon, `px` pixels square, drawn afresh for each size so that small ones stay crisp."""
    back = Canvas(px, outline=0.025)
    front = Canvas(px, outline=0.022)
    back.solid(box(0.04, 0.04, 0.96, 0.96, 0.2), ACCENT, shade=0.04)
    back.fill(star(0.5, 0.5, 0.45, 0.33, 12), lighter(ACCENT, 0.55))
    for left, top in ((0.03, 0.83), (0.27, 0.83), (0.51, 0.83), (0.75, 0.83), (0.03, 0.69)):
        front.solid(box(left, top, left + 0.22, top + 0.14, 0.025), darker(MASONRY, 0.06), shade=0.2)
    hero = Image.new("RGBA", (px, px))
    side = max(1, round(px * 0.86))
    hero.paste(unit_image("heavy", side), (round(px * 0.09), round(px * 0.06)))
    return stacked(back.image(), hero, front.image())
