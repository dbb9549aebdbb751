"""Colours stay readable, also to colour-blind eyes."""

from itertools import combinations

import numpy as np
import pytest

from assets_code import palette

# Linear RGB as seen with full colour vision, and approximately without the long or the middle cones.
VISIONS = [
    np.eye(3),
    np.array([[0.11, 0.89, 0], [0.11, 0.89, 0], [0, 0, 1]]),
    np.array([[0.29, 0.71, 0], [0.29, 0.71, 0], [-0.02, 0.02, 1]]),
]


def linear(colours):
    return (np.array(colours) / 255) ** 2.2


def luminance(light):
    return light @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("vision", VISIONS)
def test_the_heat_ramp_only_darkens(vision):
    assert (np.diff(luminance(linear(palette.heat_ramp(32)) @ vision.T)) < 0).all()


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("colours", [palette.GROUP_COLOURS, (palette.ROUTE_WALK, palette.ROUTE_BREAK)])
def test_colours_that_carry_meaning_stay_apart(colours, vision):
    shown = 255 * (linear(colours) @ vision.T).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(shown, 2)) > 30


@pytest.mark.parametrize("behind", [palette.PANEL, palette.BUTTON, palette.BUTTON_HOVER, palette.BUTTON_ACTIVE])
def test_text_has_contrast(behind):
    assert (luminance(linear(palette.TEXT)) + 0.05) / (luminance(linear(behind)) + 0.05) > 4.5
