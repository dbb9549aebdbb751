"""One set of colours for the art and the interface, as RGB from 0 to 255."""

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]

INK: Colour = (52, 38, 52)
"""Every outline and shadow: a warm plum, which is softer than black."""
WHITE: Colour = (255, 255, 255)
CREAM: Colour = (255, 244, 218)

# The interface: cream text on dusk-coloured panels, so that the bright map is what draws the eye.
BACKGROUND: Colour = (43, 35, 48)
PANEL: Colour = (62, 50, 64)
PANEL_LIGHT: Colour = (80, 65, 78)
BORDER: Colour = (120, 96, 100)
BUTTON: Colour = (106, 80, 88)
BUTTON_HOVER: Colour = (132, 98, 98)
BUTTON_ACTIVE: Colour = (160, 94, 52)
ACCENT: Colour = (255, 190, 72)
TEXT: Colour = CREAM
TEXT_DIM: Colour = (204, 186, 178)
TEXT_ON_ACCENT: Colour = INK
GOOD: Colour = (120, 220, 160)
WARNING: Colour = (255, 214, 102)
BAD: Colour = (255, 136, 116)
DEATH: Colour = (255, 140, 220)
INFO: Colour = (128, 198, 250)

# What things are made of.
TIMBER: Colour = (178, 122, 72)
MASONRY: Colour = (226, 212, 188)
PAVING: Colour = (184, 170, 148)
STEEL: Colour = (172, 186, 204)
GUNMETAL: Colour = (88, 94, 118)
BRASS: Colour = (250, 200, 70)
ROOF_RED: Colour = (226, 88, 68)
ROOF_BLUE: Colour = (74, 134, 216)
SAND: Colour = (236, 216, 158)
SOIL: Colour = (122, 98, 72)
FLAME: Colour = (255, 128, 44)
BLAST: Colour = (255, 72, 28)
SPARK: Colour = (255, 226, 130)
DUST: Colour = (232, 218, 192)

# The two sides of Siege. They differ in lightness too, since the defenders also wear white and the attackers iron.
ATTACKER_RED: Colour = (226, 52, 48)
DEFENDER_BLUE: Colour = (48, 108, 236)

# Blue against orange survives every common kind of colour blindness.
ROUTE_WALK: Colour = (150, 228, 255)
ROUTE_BREAK: Colour = (255, 110, 30)

GROUP_COLOURS: tuple[Colour, ...] = (
    (230, 159, 0),
    (86, 180, 233),
    (240, 228, 66),
    (0, 114, 178),
    (213, 94, 0),
    (204, 121, 167),
    (255, 255, 255),
    (100, 50, 255),
    (0, 158, 115),
    (160, 40, 100),
    (170, 240, 220),
    (110, 90, 30),
)
"""Okabe and Ito's colour-blind-safe set, extended with colours that stand apart from it in lightness."""

FORCE_COLOURS: dict[str, Colour] = {
    "avoid": (255, 70, 60),
    "separate": (255, 236, 40),
    "flee": (255, 60, 230),
    "evade": (255, 170, 200),
    "seek": (96, 200, 255),
    "arrive": (255, 150, 30),
    "pursue": (150, 30, 60),
    "path": (60, 240, 255),
    "formation": (140, 90, 255),
    "wander": (30, 110, 255),
}
"""For the arrows of the steering behaviours."""

_HEAT_STOPS = ((255, 246, 170), (253, 184, 84), (236, 110, 88), (178, 56, 122), (102, 36, 132), (36, 24, 84))


def heat_ramp(steps: int = 256) -> NDArray[np.uint8]:
    """`steps` x RGB from pale yellow to indigo. Lightness only falls, so it reads without telling hues apart."""
    along = np.linspace(0, len(_HEAT_STOPS) - 1, steps)
    channels = [np.interp(along, np.arange(len(_HEAT_STOPS)), stops) for stops in np.array(_HEAT_STOPS).T]
    return np.stack(channels, axis=1).round().astype(np.uint8)


def group_colour(index: int) -> Colour:
    """The colour of a squad or path group; they repeat once all are in use."""
    return GROUP_COLOURS[index % len(GROUP_COLOURS)]


def ink_on(fill: Colour) -> Colour:
    """The colour for text on a fill."""
    return INK if 0.3 * fill[0] + 0.6 * fill[1] + 0.1 * fill[2] > 125 else WHITE


def mix(start: Colour, end: Colour, share: float) -> Colour:
    """The colour `share` of the way from `start` to `end`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def lighter(colour: Colour, share: float) -> Colour:
    """Towards warm sunlight, which keeps a highlight from looking chalky."""
    return mix(colour, (255, 252, 230), share)


def darker(colour: Colour, share: float) -> Colour:
    """Towards the ink, so that every shade belongs with the outlines."""
    return mix(colour, INK, share)
