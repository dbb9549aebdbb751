"""Compiles or loads every kernel that rendering uses. It needs no window."""

from typing import Any

import numpy as np

from engine.kernels import ints
from engine.scenario import editing
from engine.sim.danger import danger_map
from engine.sim.world import new_world
from game.render.kernels.air import Chunks, Watch, put_chunks, stir
from game.render.kernels.figures import new_figures
from game.render.kernels.marks import new_marks, put_marks
from game.render.kernels.sheet import Art, View, new_sheet
from game.render.kernels.site import Works, put_range, put_ranges, put_shots, put_site, turn_barrels
from game.render.particles import Particles
from game.render.units import Cast, Stacks


def blank_art() -> Art:
    """For where there is no atlas: every frame and tint is 0."""
    fields: dict[str, Any] = {
        name: 0 if hint in (int, float) else np.zeros(8, hint.__metadata__[0])
        for name, hint in Art.__annotations__.items()
    }
    return Art(**fields)


def warm_up() -> None:
    world, art, view, sheet, cast = new_world(editing.blank(4, 4)), blank_art(), View(zoom=20.0), new_sheet(), Cast()
    works = Works(ints((0, 1)), np.zeros(0, np.bool_), np.zeros(0))
    cast.fill(world, ints(0), new_figures(0, 0.0, 0.0))
    cast.footing(art, view)
    cast.bodies(art, view)
    Stacks().find(world, view)
    put_site(sheet, art, view, world, works, True)
    turn_barrels(view, world, works, cast.figures, 0.0)
    put_shots(sheet, art, view, world, works, cast.figures)
    put_range(sheet, art, view, 0.0, 0.0, 1.0)
    put_ranges(sheet, art, view, world.site)
    put_marks(sheet, art, view, world, cast.figures, new_marks([], []))
    particles = Particles(np.random.default_rng(0))
    particles.burst((0, 0), 1, 0, 0, 1, 1)
    particles.advance(0)
    stir(particles.motes, art, world, Watch(np.zeros(len(world.site.kind), np.uint8)), 0.0)
    put_chunks(sheet, Chunks(np.zeros(0), np.zeros(0), np.zeros(0), ints(0), np.zeros(0, np.int64)), 0.0)
    danger_map(world.site)
