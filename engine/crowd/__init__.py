"""Crowds: steering, neighbours, formations and chokepoints, as array kernels that know nothing of battles.

Start with `Crowd`. To write kernels of your own, start with `engine.crowd.bodies`.
"""

from engine.crowd.bodies import BEHAVIOURS
from engine.crowd.crowd import Crowd
from engine.crowd.formations import SHAPES

__all__ = ["BEHAVIOURS", "SHAPES", "Crowd"]
