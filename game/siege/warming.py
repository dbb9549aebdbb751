"""Compiles or loads every kernel that Siege uses. It needs no window."""

from collections.abc import Callable

import numpy as np

from engine.kernels import ints
from engine.siege.warming import warm_fight, warm_level
from game.render.kernels.figures import new_figures
from game.render.kernels.sheet import View, new_sheet
from game.render.warming import blank_art
from game.siege.drawing import dress, put_over, put_under
from game.siege.overlays import new_kit


def _drawing() -> None:
    field, kit = warm_fight().field, new_kit(lambda *_picture: 0)
    figures = new_figures(0, np.zeros(len(field.bodies.x)), 0)
    dress(figures, field, kit, ints(len(field.world.schedule.type_hp)))
    for put in (put_under, put_over):
        put(new_sheet(), blank_art(), View(), figures, field, kit, 0)


STEPS: dict[str, Callable[[], object]] = {
    "The field": warm_fight,
    "The crowd and its minds": lambda: warm_level("easy"),
    "The squad planner": lambda: warm_level("normal"),
    "The army planner": lambda: warm_level("hard"),
    "The overlays": _drawing,
}
