"""Weapons, projectiles, mortars and their marks, read back as rows of sprites."""

import dataclasses
import math

import numpy as np
import pytest

from assets_code import buildings
from assets_code.weapon_layout import Weapon
from engine.battle import Battle
from engine.kernels import ints
from engine.scenario import BUILDING_TYPES, UNIT_TYPES, BuildingType, UnitType, editing
from game.render.kernels.figures import STRIKING, new_figures
from game.render.kernels.marks import new_marks, put_marks, put_zones
from game.render.kernels.projectiles import put_missiles
from game.render.kernels.ranges import put_ranges, standing_guns
from game.render.kernels.site import Blows, BuildingSprites, put_shots, put_site
from game.render.kernels.sprite_buffer import new_sprite_buffer
from game.render.kernels.troops import Armament, arm_figures
from game.render.looks import building_look, weapon_of
from game.render.units import UnitRenderer
from tests.render import test_kernels
from tests.render.test_kernels import ANGLE, FRAME, UNIT, WIDTH, X, Y, of, view

ARROW, STONE, SHELL, BLAST, DISC, DOT, TAG, WHEEL, BODY = range(20, 29)
FRAMES = {"arrow": ARROW, "stone": STONE, "shell": SHELL, "blast": BLAST, "disc": DISC, "dot": DOT, "wheel": WHEEL}
WEAPON_FRAMES = np.arange(30, 34, dtype=np.int32)
ART = dataclasses.replace(
    test_kernels.ART, **FRAMES, optional_tag=TAG, tag_aspect=4.0, weapons=WEAPON_FRAMES, loaded_weapons=WEAPON_FRAMES
)
MOMENTS = np.arange(0, 4, 0.02).tolist()
STILL = BuildingSprites(ints((2, 5)), np.ones(2, bool), np.zeros(2))


def played(scenario, ticks):
    """A world after some ticks, and its armed figures."""
    battle = Battle(scenario, "classic")
    for _ in range(ticks):
        battle.step()
    weapons = np.array([weapon_of(*item) for item in scenario.unit_types.items()], np.uint8)
    cast = UnitRenderer()
    cast.fill(battle.world, ints(len(weapons), UNIT))
    arm_figures(cast.figures, battle.world, Armament(weapons, ints(len(weapons), BODY)))
    return battle.world, cast


def against(building, unit, x, y=10, count=1):
    """The building's top-left cell is (20, 10)."""
    return editing.deploy(editing.place_building(editing.blank(40, 30), building, 20, 10), unit, x, y, count=count)


def drawn(kernel, *arguments, **changes):
    return new_sprite_buffer().collect(kernel, ART, view(**changes), *arguments)


@pytest.mark.parametrize(
    ("name", "unit_type", "weapon"),
    [
        ("archer", UNIT_TYPES["archer"], Weapon.BOW),
        ("sapper", UNIT_TYPES["sapper"], Weapon.PICK),
        ("catapult", UNIT_TYPES["catapult"], Weapon.CATAPULT),
        ("sapper", UnitType(3, 90, 60, wall_dps=30), Weapon.PICK),
        ("archer", UnitType(3, 20, 50), Weapon.BLADE),
        ("fast", UnitType(4, 20, 60, range=4), Weapon.BOW),
        ("ram", UnitType(1, 0, 60, wall_dps=9), Weapon.PICK),
        ("bombard", UnitType(3, 5, 60, range=6, wall_dps=90), Weapon.CATAPULT),
        ("knife", UnitType(3, 50, 60, wall_dps=0), Weapon.BLADE),
    ],
)
def test_a_unit_looks_like_what_it_does(name, unit_type, weapon):
    assert weapon_of(name, unit_type) == weapon


def test_a_gun_looks_like_a_mortar_only_if_it_acts_like_one():
    assert building_look("mortar", BUILDING_TYPES["mortar"]) == buildings.MORTAR
    assert building_look("bomber", BuildingType(1, 9, 5, 5, splash=1)) == buildings.MORTAR
    assert building_look("mortar", BuildingType(2, 700, 5, 15), without_gun=True) == buildings.MOUNT
    assert building_look("tower", BuildingType(2, 9, 5, 5, splash=1)) == "tower"


@pytest.mark.parametrize(("unit", "x", "frame", "min_rise"), [("archer", 15, ARROW, 0.7), ("catapult", 11, STONE, 2.5)])
def test_a_missile_arcs_from_its_shooter_to_the_target(unit, x, frame, min_rise):
    _, cast = played(against("depot", unit, x), 3)
    rows = np.concatenate([of(drawn(put_missiles, cast.figures, seconds=at), frame) for at in MOMENTS])
    assert rows[rows[:, X].argmin(), X] == pytest.approx(x + 0.5, abs=0.3)
    assert rows[rows[:, X].argmax(), :2] == pytest.approx((20.5, 10.5), abs=0.3)
    assert 10.5 - rows[:, Y].min() > min_rise


def test_a_shooter_that_walks_shoots_nothing():
    _, cast = played(against("depot", "archer", 2), 3)
    assert not any(len(drawn(put_missiles, cast.figures, seconds=at)) for at in MOMENTS)


def test_a_great_volley_is_sampled():
    figures = new_figures(UNIT, np.linspace(1, 9, 10_000), 5, pose=STRIKING, weapon=Weapon.BOW, aim_x=12, aim_y=5)
    rows = drawn(put_missiles, figures)
    assert 50 < len(of(rows, ARROW)) <= 300
    assert len(rows) < 1000


@pytest.mark.parametrize(("unit", "x", "weapon"), [("sapper", 19, Weapon.PICK), ("catapult", 11, Weapon.CATAPULT)])
def test_a_weapon_swings_while_its_body_hardly_turns(unit, x, weapon):
    _, cast = played(against("depot", unit, x), 3)
    rows = np.concatenate([cast.body_sprites(ART, view(seconds=at)).copy() for at in MOMENTS])
    assert np.ptp(of(rows, WEAPON_FRAMES[weapon])[:, ANGLE]) > 1.2 > 2 * np.ptp(of(rows, BODY)[:, ANGLE])
    assert UNIT not in rows[:, FRAME]


def test_a_catapults_wheels_turn_only_while_it_rolls():
    for x, is_rolling in ((2, True), (11, False)):
        _, cast = played(against("depot", "catapult", x), 3)
        angles = [of(cast.body_sprites(ART, view(seconds=at)), WHEEL)[0, ANGLE] for at in MOMENTS]
        assert (np.ptp(angles) > math.pi) == is_rolling


@pytest.mark.parametrize("splash", [0.2, 1.5, 6])
def test_a_shell_bursts_over_its_true_radius(splash):
    scenario = editing.change_building_type(against("mortar", "heavy", 12, count=3), "mortar", splash=splash)
    world, cast = played(editing.deploy(scenario, "heavy", 13, 10), 3)
    sprites = BuildingSprites(ints((1, 5)), np.ones(1, bool), np.zeros(1))
    rows = np.concatenate([drawn(put_shots, world, sprites, cast.figures, seconds=at) for at in MOMENTS])
    bursts = of(rows, BLAST)
    assert world.site.buildings.aim[0] == 3
    assert bursts[:, WIDTH].max() == pytest.approx(2 * splash)
    assert bursts[0, :2] == pytest.approx((world.troops.x[3], world.troops.y[3]))
    assert of(rows, SHELL)[:, Y].min() < 8


def test_a_dead_zone_has_a_ring_and_the_debug_view_shades_it_and_the_splash():
    world, cast = played(against("mortar", "heavy", 12), 3)
    rings = drawn(put_ranges, world.site, standing_guns(world.site), 0, right=60, bottom=60)
    assert set(np.hypot(rings[:, X] - 21, rings[:, Y] - 11).round(1).tolist()) == {4, 11}
    zones = of(drawn(put_zones, world, cast.figures), DISC)[:, [X, Y, WIDTH]]
    assert zones == pytest.approx(np.array([(21, 11, 8), (world.troops.x[0], world.troops.y[0], 3)]))


def test_the_debug_view_dots_the_open_cells_in_range():
    world, cast = played(editing.paint(against("depot", "archer", 2), [(18, 10)], "~"), 3)
    dots = of(drawn(put_marks, world, cast.figures, new_marks([], [], unit=0)), DOT)
    in_range = {(x, y) for x in range(40) for y in range(30) if math.hypot(x - 20, y - 10) <= 5}
    assert {(int(x), int(y)) for x, y in dots[:, :2].tolist()} == in_range - {(18, 10), (20, 10)}


def test_only_an_optional_building_is_tagged():
    world, _ = played(editing.place_building(against("depot", "fast", 2), "tower", 5, 20, required=False), 0)
    [tag] = of(drawn(put_site, world, STILL, Blows.zeros(len(world.site.kind))), TAG)
    assert tag[:2] == pytest.approx((6, 22), abs=0.3)
