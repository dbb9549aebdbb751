"""Draws the doors of gates, which swing open while a defender is near."""

import math

from engine.grid.graph import xy_of
from engine.kernels import Bundle, Floats, Ints, IntTable, helper, kernel
from engine.sim.site import Site
from game.render.kernels.figures import ATTACKER, FALLEN, Figures
from game.render.kernels.sprite_buffer import UNTINTED, Art, SpriteBuffer, View, damage_stage, in_view, put

_OPEN_WITHIN_CELLS = 1.3
_SWING_SECONDS = 0.18


class Gates(Bundle):
    """The standing gates, one per row."""

    cell: Ints
    frames: IntTable
    """The doors' atlas frames: shut in each damage stage, and then further and further open."""
    opening: Floats
    """From 0 when shut to 1 when wide open."""


@helper
def _is_defender_near(figures: Figures, x: float, y: float) -> bool:
    for row in range(figures.count):
        is_defender = figures.role[row] != ATTACKER and figures.pose[row] > FALLEN
        if is_defender and math.hypot(figures.x[row] - x, figures.y[row] - y) < _OPEN_WITHIN_CELLS:
            return True
    return False


@kernel
def put_doors(
    sheet: SpriteBuffer, art: Art, view: View, site: Site, gates: Gates, figures: Figures, seconds: float
) -> None:
    """Swing the doors in view for `seconds`, and draw them."""
    last_stage = len(art.damage_thresholds)
    opening_steps = gates.frames.shape[1] - 1 - last_stage
    for gate in range(len(gates.cell)):
        cell = gates.cell[gate]
        left, top = xy_of(site.graph, cell)
        x, y = left + 0.5, top + 0.5
        if not in_view(view, x, y):
            continue
        swing = seconds / _SWING_SECONDS if _is_defender_near(figures, x, y) else -seconds / _SWING_SECONDS
        gates.opening[gate] = min(max(gates.opening[gate] + swing, 0.0), 1.0)
        step = math.ceil(gates.opening[gate] * opening_steps)
        health = site.graph.hp[cell] / site.full_hp[cell] if site.full_hp[cell] > 0 else 1.0
        column = last_stage + step if step > 0 else damage_stage(art, health)
        put(sheet, gates.frames[gate, column], x, y, 1.0, 1.0, UNTINTED, 0.0)
