"""The rendering kernels, read back as rows of sprites. They need no window."""

import dataclasses
import math
from collections import Counter

import numpy as np
import pytest

from assets_code.damage import STAGE_THRESHOLDS
from engine.battle import Battle
from engine.kernels import ints
from engine.scenario import editing
from game.render.kernels.figures import FALLEN, new_figures
from game.render.kernels.marks import new_marks, put_marks
from game.render.kernels.ranges import put_ranges, standing_guns
from game.render.kernels.site import BuildingSprites, put_shots, turn_barrels
from game.render.kernels.sprite_buffer import (
    LINE_OVERLAP,
    STROKE_WIDTH_SCALE,
    Art,
    View,
    damage_stage,
    new_sprite_buffer,
)
from game.render.particles import Particles
from game.render.rubble import MAX_RUBBLE_PIECES, Rubble
from game.render.units import StackFinder, UnitRenderer

X, Y, WIDTH, HEIGHT, ANGLE, FRAME = range(6)
SOLID, STROKE, SHADOW, SKULL, GRAVE, FLASH, CROSS, RING, UNIT = range(1, 10)
FRAMES = {"solid": SOLID, "stroke": STROKE, "shadow": SHADOW, "skull": SKULL, "grave": GRAVE, "flash": FLASH}
BLANK = {
    name: 0 if hint in (int, float) else np.zeros(8, hint.__metadata__[0]) for name, hint in Art.__annotations__.items()
}
ART = dataclasses.replace(Art(**BLANK), **FRAMES, cross=CROSS, ring=RING, unit_size_cells=1.0, feet_fraction=0.78)


def view(**changes):
    return View(**{"right": 40, "bottom": 30, "zoom": 20.0, **changes})


def of(rows, frame):
    return rows[rows[:, FRAME] == frame]


def under_fire(seconds):
    """A fast unit has 60 hit points, and dies after two seconds in range of the cannon centred on (21, 11)."""
    scenario = editing.place_building(editing.blank(40, 30), "cannon", 20, 10)
    battle = Battle(editing.deploy(scenario, "fast", 20, 15), "classic")
    cast = UnitRenderer()
    for _ in range(round(30 * seconds)):
        battle.step()
    cast.fill(battle.world, ints(3, UNIT))
    return battle, cast


def test_any_arrays_are_blended_culled_and_drawn_from_back_to_front():
    x, y = np.random.default_rng(1).uniform(0, 60, (2, 900))
    cast = UnitRenderer()
    cast.use(new_figures(UNIT, x, y, last_x=x - 2))
    rows = cast.body_sprites(ART, view(blend=0.25))
    seen = (x >= 1.5) & (x <= 41.5) & (y <= 30)
    assert np.sort(of(rows, UNIT)[:, X]) == pytest.approx(np.sort(x[seen] - 1.5), abs=1e-4)
    assert np.diff(of(rows, UNIT)[:, Y]).min() > -0.02
    assert len(of(rows, SHADOW)) == seen.sum()


def test_from_afar_each_unit_in_sight_is_a_dot_and_the_rims_lie_under_all_of_them():
    cast = UnitRenderer()
    loners = np.arange(10) * 3.0
    cast.use(new_figures(UNIT, [*loners, *[20] * 5000], [2] * 10 + [20] * 5000))
    rims, dots = np.split(cast.body_sprites(ART, view(zoom=2.0)), 2)
    assert rims[:, :2].tolist() == dots[:, :2].tolist() == [*([x, 2] for x in loners), [20, 20]]
    assert (rims[:, WIDTH] > dots[:, WIDTH]).all()


@pytest.mark.parametrize(("stacked", "drawn"), [(2000, 2000), (50_000, 1)])
def test_from_close_by_only_a_great_crowd_is_thinned(stacked, drawn):
    cast = UnitRenderer()
    cast.use(new_figures(UNIT, [*range(10), *[20] * stacked], [2] * 10 + [20] * stacked))
    assert len(of(cast.body_sprites(ART, view()), UNIT)) == 10 + drawn


def test_figures_have_their_own_size_and_health():
    cast = UnitRenderer()
    cast.use(new_figures(UNIT, [3, 5], 4, size=[1, 2], health=[1, 0.25]))
    rows = cast.body_sprites(ART, view(seconds=1.0))
    assert sorted(of(rows, UNIT)[:, WIDTH]) == [1, 2]
    assert of(rows, SOLID)[1::2, WIDTH] == pytest.approx([1.6 * 0.25])


def test_a_death_shows_a_skull_and_then_a_grave_in_its_cell():
    battle, cast = under_fire(2.5)
    _, _, _, x, y = battle.events[-1].tolist()
    assert cast.figures.pose[0] == FALLEN
    assert len(of(cast.body_sprites(ART, view(seconds=2.5)), SKULL)) == 1
    assert len(cast.body_sprites(ART, view(seconds=4.0))) == 0
    assert of(cast.ground_sprites(ART, view(seconds=4.0)), GRAVE)[:, :2].astype(int).tolist() == [[x, y]]
    assert len(cast.ground_sprites(ART, view(seconds=40.0))) == 0


def test_a_barrel_swings_to_its_unit_and_flashes_at_the_muzzle():
    battle, cast = under_fire(1)
    world = battle.world
    building_sprites = BuildingSprites(ints((1, 5)), np.ones(1, bool), np.zeros(1))
    turn_barrels(view(), world, building_sprites, cast.figures, 0.01)
    assert building_sprites.bearing[0] == pytest.approx(0.14)
    turn_barrels(view(), world, building_sprites, cast.figures, 1.0)
    bearing = math.atan2(world.troops.y[0] - 11, world.troops.x[0] - 21)
    assert building_sprites.bearing[0] == pytest.approx(bearing)
    [flash] = of(
        new_sprite_buffer().collect(put_shots, ART, view(seconds=0.82), world, building_sprites, cast.figures), FLASH
    )[-1:]
    assert math.hypot(flash[X] - 21, flash[Y] - 11) > 0.9
    assert math.atan2(flash[Y] - 11, flash[X] - 21) == pytest.approx(bearing, abs=1e-4)


def test_the_guns_range_is_one_outline_as_long_as_that_of_the_union():
    """Two circles of radius 7 whose centres are 7 apart each lose a third of their length to the other."""
    scenario = editing.place_building(editing.place_building(editing.blank(40, 30), "cannon", 14, 14), "cannon", 21, 14)
    site = Battle(scenario).world.site
    rows = new_sprite_buffer(1).collect(put_ranges, ART, view(), site, standing_guns(site), 0)
    nearest = np.minimum(np.hypot(rows[:, X] - 15, rows[:, Y] - 15), np.hypot(rows[:, X] - 22, rows[:, Y] - 15))
    assert nearest == pytest.approx(7, abs=0.02)
    lengths = rows[:, WIDTH] - LINE_OVERLAP * rows[:, HEIGHT] / STROKE_WIDTH_SCALE
    assert lengths.sum() == pytest.approx(2 * (2 / 3) * 2 * math.pi * 7, rel=0.005)


def test_a_route_crosses_only_the_walls_that_stand():
    world = Battle(editing.paint(editing.blank(8, 3), [(2, 1)], "2")).world
    marks = new_marks([(x, 1) for x in range(6)], [(2, 1), (4, 1)])
    rows = new_sprite_buffer().collect(put_marks, ART, view(), world, UnitRenderer().figures, marks)
    assert of(rows, CROSS)[:, :2].tolist() == [[2.5, 1.5]]
    assert {1, 2, 3, 4, 5} <= set(of(rows, STROKE)[:, X].tolist())


def test_the_largest_stacks_are_counted():
    scenario = editing.place_building(editing.blank(40, 30), "depot", 39, 29)
    sizes = Counter()
    for index, count in enumerate(np.random.default_rng(2).permutation(40).tolist()):
        sizes[cell := (4 * (index % 8), 4 * (index // 8))] = count + 1
        scenario = editing.deploy(scenario, "heavy", *cell, count=count + 1)
    battle = Battle(scenario, "classic")
    stacks = StackFinder()
    battle.step()
    for _ in range(2):
        assert {(int(x), int(y)): n for x, y, n in stacks.find(battle.world, view())} == dict(sizes.most_common(24))


def test_particles_and_rubble_keep_to_their_pools_and_fade():
    particles = Particles(np.random.default_rng(0))
    rubble = Rubble(np.random.default_rng(0))
    for _ in range(20):
        particles.burst([(5, 5)] * 10, 4, 1, 0xFFFFFFFF, 0.5, 0.5)
        rubble.throw(5, 5, 1, [1] * 7, 0xFFFFFFFF)
    for pool, most in ((particles, 400), (rubble, MAX_RUBBLE_PIECES)):
        rows = pool.advance(0.05)
        assert len(rows) == most
        assert 0 < np.hypot(rows[:, X] - 5, rows[:, Y] - 5).max() < 3
        pool.advance(3)
        assert len(pool.advance(0.05)) == 0


def test_damage_shows_at_three_quarters_a_half_and_a_quarter():
    art = dataclasses.replace(ART, damage_thresholds=np.array(STAGE_THRESHOLDS))
    assert [damage_stage(art, share) for share in (1, 0.76, 0.75, 0.5, 0.26, 0.25, 0)] == [0, 0, 1, 2, 2, 3, 3]
