"""The map as one side sees it: the walls that are its doors are open ground."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from engine.nav.maps.map_state import MapState

Side: TypeAlias = int | str


def checked_side(side: Side) -> Side:
    if not isinstance(side, int | np.integer | str):
        raise ValueError(f"a side must be a whole number or a string, not {side!r}")
    return side


class OpenDoors:
    """Builds a side's map and keeps it in step with the original. `doors` is the original's, and says whose each is."""

    def __init__(self, original: MapState, doors: Mapping[int, Side], sides: frozenset[Side]) -> None:
        self._original = original
        self._doors = doors
        self._sides = sides
        hp = original.graph.hp.copy()
        hp[[cell for cell, side in doors.items() if side in sides]] = 0
        factors = original.factors_on_map(original.factor_table()) if original.has_step_factors else None
        self.map = MapState(original.layout, original.on_map(original.graph.cost), original.on_map(hp), factors)

    def apply_edit(self, edited: int) -> None:
        original = self._original
        hp = 0.0 if self._doors.get(edited) in self._sides else original.graph.hp.item(edited)
        self.map.set_cell(edited, original.graph.cost.item(edited), hp)
        if original.has_step_factors or self.map.has_step_factors:
            self.map.set_factors(edited, original.factor_table()[edited])
