"""Walls, buildings, units and effects: what the window relies on, and what a player must be able to tell apart."""

import os
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest

from assets_code import buildings, damage, effects, gates, icon, palette, units, walls
from assets_code.weapon_layout import Weapon

GREY = (150, 150, 150)


def silhouette(image):
    return np.asarray(image)[..., 3] > 200


def seen(image):
    """Premultiplied pixels, in which the colour of clear ones does not count."""
    return np.asarray(image.convert("RGBa")).astype(int)


def test_the_art_is_the_same_in_every_process():
    script = (
        "import zlib; from assets_code import buildings, motifs, sounds, units;"
        "images = units.unit_image('wizard'), buildings.building_image('hq', 3, 3, 16),"
        " motifs.motif('trees', (60, 130, 70), 1, 24);"
        "print([zlib.crc32(i.tobytes()) for i in images], zlib.crc32(sounds.collapse_wav()))"
    )
    root = Path(__file__).parents[2]
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=root, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("17", "42")
    )
    assert first == second


@pytest.mark.parametrize("pattern", walls.POST_PATTERNS)
def test_joins_line_up_at_the_edges(pattern):
    def solid(mask):
        return silhouette(walls.wall_image(pattern, GREY, mask))

    for leaving, arriving in (
        (solid(walls.EAST)[:, -1], solid(walls.WEST)[:, 0]),
        (solid(walls.SOUTH)[-1], solid(walls.NORTH)[0]),
    ):
        assert leaving.sum() > 12
        assert (leaving != arriving).sum() <= 2
    alone = solid(0)
    assert not alone[[0, -1]].any() and not alone[:, [0, -1]].any()


def test_join_masks_point_at_standing_neighbours():
    masks = walls.join_masks(np.array([[1, 1], [0, 1]]))
    assert (masks[0, 0], masks[0, 1], masks[1, 1]) == (walls.EAST, walls.WEST | walls.SOUTH, walls.NORTH)


def test_materials_differ_in_silhouette():
    shapes = [silhouette(walls.wall_image(pattern, GREY, 0)) for pattern in walls.POST_PATTERNS]
    assert all((a ^ b).sum() > 0.07 * (a | b).sum() for a, b in combinations(shapes, 2))


def test_characters_differ_in_silhouette():
    shapes = [silhouette(units.unit_image(name)) for name in ("fast", "balanced", "heavy", "wizard")]
    shapes += [silhouette(units.unit_image("wizard", weapon=weapon)) for weapon in list(Weapon)[1:]]
    assert all((a ^ b).sum() > 0.2 * (a | b).sum() for a, b in combinations(shapes, 2))


@pytest.mark.parametrize("weapon", Weapon)
@pytest.mark.parametrize("name", ["fast", "balanced", "grunt", "wizard"])
def test_in_team_colours_an_attacker_has_red_and_no_blue(name, weapon):
    pixels = seen(units.unit_image(name, weapon=weapon, teams=True))[..., :3]
    assert (abs(pixels - palette.ATTACKER_RED).max(axis=2) < 45).sum() > 150
    assert (abs(pixels - palette.DEFENDER_BLUE).max(axis=2) < 60).sum() == 0


@pytest.mark.parametrize("name", ["hq", "depot", "mine", "farm", buildings.MOUNT, buildings.PIT])
def test_in_team_colours_a_building_has_blue_and_no_red(name):
    pixels = seen(buildings.building_image(name, 2, teams=True))[..., :3]
    assert (abs(pixels - palette.DEFENDER_BLUE).max(axis=2) < 45).sum() > 150
    assert (abs(pixels - palette.ATTACKER_RED).max(axis=2) < 45).sum() == 0


@pytest.mark.parametrize("north_south", [False, True])
def test_doors_bar_the_middle_of_a_gate_until_they_open(north_south):
    assert silhouette(gates.doors_image(GREY, north_south))[24:40, 24:40].all()
    assert not silhouette(gates.doors_image(GREY, north_south, 0, gates.OPENING_STEPS))[24:40, 24:40].any()


def test_unknown_names_are_drawn():
    assert walls.wall_image("hedges", GREY, 5) == walls.wall_image("blocks", GREY, 5)
    assert units.unit_colour("wizard") != units.unit_colour("archer")
    assert buildings.building_image("mortar", 2, shoots=True) == buildings.building_image("cannon", 2)
    assert buildings.building_image("palace", 40).size == (512, 512)


def test_an_unknown_stage_is_refused():
    with pytest.raises(ValueError, match="stage"):
        damage.crack_image(4)


def test_cracks_grow_and_stay_on_every_post():
    cracks = [silhouette(damage.crack_image(stage)) for stage in range(4)]
    assert not cracks[0].any()
    assert all(later.sum() > 1.3 * earlier.sum() for earlier, later in pairwise(cracks))
    for pattern in walls.POST_PATTERNS:
        assert silhouette(walls.wall_image(pattern, GREY, 0))[cracks[-1]].mean() > 0.97


@pytest.mark.parametrize(
    ("name", "size"),
    [("depot", 1), ("tower", 2), ("hq", 3), ("cannon", 2), (buildings.PIT, 2), ("mine", 2), ("farm", 3), ("inn", 5)],
)
def test_building_stages_differ_even_when_small(name, size):
    images = [
        *(buildings.building_image(name, size, stage, 16) for stage in range(4)),
        buildings.ruin_image(name, size, 16),
    ]
    assert {image.size for image in images} == {(16 * size, 16 * size)}
    assert all((abs(seen(a) - seen(b)).max(axis=2) > 30).mean() > 0.005 for a, b in pairwise(images))


@pytest.mark.parametrize("draw", [effects.spark_image, effects.dust_image, effects.ring_image, effects.disc_image])
def test_white_sprites_have_no_dark_fringe(draw):
    pixels = np.asarray(draw(48))
    assert pixels[..., :3].min() > 200
    assert pixels[0, 0, 3] == 0 and pixels[..., 3].max() == 255


@pytest.mark.parametrize("px", [1, 16, 33, 256])
def test_sprites_come_at_any_size(px):
    for image in (
        icon.icon_image(px),
        units.shadow_image(px),
        effects.cross_image(px),
        effects.attack_marker_image(px),
        effects.spawn_flag_image(px),
        damage.debris_image(GREY, px),
        damage.rubble_image(1, px),
    ):
        assert (image.mode, image.size) == ("RGBA", (px, px))
