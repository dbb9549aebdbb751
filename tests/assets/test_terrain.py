"""The terrain image: patches, shores and the direction of planks."""

import numpy as np
import pytest

from assets_code.terrain import REACH_CELLS, terrain_image

STYLES = [
    ("tufts", (139, 190, 96)),
    ("waves", (84, 160, 214)),
    ("planks", (196, 152, 98)),
    ("trees", (66, 136, 74)),
    ("puddles", (134, 100, 68)),
    ("boulders", (124, 120, 122)),
    ("novel", (214, 190, 134)),
    ("stakes", (186, 130, 74)),
]
WAVES, PLANKS, NOVEL, STAKES = 1, 2, 6, 7


def pixels(kinds, px=16):
    return np.asarray(terrain_image(kinds, STYLES, px)).astype(int)


@pytest.mark.parametrize("px", [1, 2, 7, 12])
def test_patches_keep_the_picture_equal_to_a_full_redraw(px):
    rng = np.random.default_rng(px)
    kinds = rng.choice([0, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, 7], (13, 17)).astype(np.uint8)
    image = terrain_image(kinds, STYLES, px).copy()
    assert image.size == (17 * px, 13 * px)
    for x, y, kind in rng.integers(0, (17, 13, len(STYLES)), (25, 3)).tolist():
        kinds[y, x] = kind
        left, top = max(x - REACH_CELLS, 0), max(y - REACH_CELLS, 0)
        rect = left, top, min(x + 1 + REACH_CELLS, 17) - left, min(y + 1 + REACH_CELLS, 13) - top
        image.paste(terrain_image(kinds, STYLES, px, rect), (left * px, top * px))
        assert image.tobytes() == terrain_image(kinds, STYLES, px).tobytes()
    assert np.asarray(image)[..., 3].min() == 255


@pytest.mark.parametrize(("length", "breadth"), [(1, 1), (4, 1), (1, 3), (2, 5)])
def test_planks_lie_across_the_way_over_a_river(length, breadth):
    kinds = np.zeros((9, 8), int)
    kinds[:, 2 : 2 + length] = WAVES
    kinds[2 : 2 + breadth, 2 : 2 + length] = PLANKS
    for picture in (pixels(kinds), pixels(kinds.T).swapaxes(0, 1)):
        for row in range(2, 2 + breadth):
            middle = picture[row * 16 + 5 : row * 16 + 11, 32 : 32 + 16 * length]
            assert abs(np.diff(middle, axis=1)).mean() > 2 * abs(np.diff(middle, axis=0)).mean()


def test_a_lake_has_a_shore_and_no_seams():
    kinds = np.zeros((5, 5), int)
    kinds[1:4, 1:4] = WAVES
    picture = pixels(kinds, 32)
    assert abs(picture[80, 32:40, :3] - STYLES[WAVES][1]).max() > 100
    assert abs(picture[32:128, 63] - picture[32:128, 64]).max() < 24


def test_walls_stand_on_the_backdrop_and_unknown_patterns_are_speckled():
    assert np.array_equal(pixels(np.full((3, 3), STAKES)), pixels(np.zeros((3, 3), int)))
    speckled = terrain_image(np.ones((3, 3), int), [STYLES[0], ("speckles", STYLES[NOVEL][1])], 16)
    novel = pixels(np.full((3, 3), NOVEL))
    assert novel.std(axis=(0, 1)).max() > 1
    assert abs(novel - np.asarray(speckled)).mean() < 3


@pytest.mark.parametrize("rect", [(-1, 0, 2, 2), (2, 2, 2, 1), (0, 0, 0, 1)])
def test_a_rectangle_off_the_map_is_refused(rect):
    with pytest.raises(ValueError, match="3x3 map"):
        terrain_image(np.zeros((3, 3), int), STYLES, 8, rect)
