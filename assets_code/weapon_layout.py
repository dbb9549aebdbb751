"""The kinds of weapon, and where their moving parts sit in a character's image, in shares of its width."""

from enum import IntEnum
from typing import NamedTuple


class Weapon(IntEnum):
    """What a character fights with, which also decides its silhouette and how it moves."""

    BLADE = 0
    BOW = 1
    PICK = 2
    CATAPULT = 3


class Grip(NamedTuple):
    """Where a weapon is held, and how far it is turned clockwise from pointing right when not in use."""

    x: float
    y: float
    rest_radians: float


BOW_GRIP = Grip(0.72, 0.6, 0.14)
PICK_GRIP = Grip(0.67, 0.7, -1.3)
CATAPULT_GRIP = Grip(0.56, 0.62, -2.74)
WHEEL_XS = (0.25, 0.75)
WHEEL_Y = 0.75
WHEEL_RADIUS = 0.115
