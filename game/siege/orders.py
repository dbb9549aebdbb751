"""Turns the pointer and the abilities' keys into orders during a wave."""

import math

from game.siege.session import Session
from game.ui.map_area import Pointer

_RESEND_COMMANDER_CELLS = 1.5
"""While the button is held, the Commander is sent again each time that the pointer has moved this far."""


class Orders:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.pointer: tuple[float, float] | None = None
        """Where the pointer is on the map."""
        self.aiming: str | None = None
        """The ability that the next click on the map will use."""
        self._last_goal: tuple[float, float] | None = None

    def use_ability(self, name: str) -> None:
        """Use an ability at the pointer. If it must be aimed and the pointer is off the map, wait for a click."""
        abilities = self._session.fight.abilities
        if not self._session.is_wave_running or not abilities.is_ready(name):
            return
        must_wait = abilities.by_name[name].reach > 0 and self.pointer is None
        self.aiming = name if must_wait and self.aiming != name else None
        if not must_wait:
            abilities.use(name, self.pointer)

    def follow(self, pointer: Pointer) -> None:
        self.pointer = pointer.place
        if pointer.pressed and self.aiming:
            self.use_ability(self.aiming)
            self.aiming = None
            self._last_goal = None
        elif pointer.pressed or (pointer.held and self._has_moved_on(pointer.place)):
            self._last_goal = pointer.place
            self._session.fight.send_commander(*pointer.place)

    def _has_moved_on(self, place: tuple[float, float]) -> bool:
        return self._last_goal is not None and math.dist(place, self._last_goal) >= _RESEND_COMMANDER_CELLS
