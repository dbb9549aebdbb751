"""Crowds: steering, avoidance, neighbours, formations and chokepoints, as array kernels that know nothing of battles.

Start with `Crowd`. To write kernels of your own, start with `engine.crowd.bodies`.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = ["BEHAVIOURS", "SHAPES", "Crowd"]

if TYPE_CHECKING:
    from engine.crowd.bodies import BEHAVIOURS
    from engine.crowd.crowd import Crowd
    from engine.crowd.formations import SHAPES
else:
    # The names load when first used, since the window's first screen needs `wall_collision` and none of the rest.
    _HOMES = {"BEHAVIOURS": "bodies", "Crowd": "crowd", "SHAPES": "formations"}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'engine.crowd' has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"engine.crowd.{_HOMES[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
