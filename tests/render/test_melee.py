"""Blows, bars, heroes, gates and area effects, read back as rows of sprites."""

import dataclasses

import numpy as np
import pytest

from engine.battle import Battle
from engine.grid.graph import cell_at
from engine.kernels import ints
from engine.scenario import editing
from game.render.area_effects import AreaEffects
from game.render.kernels.figures import ATTACKER, DEFENDER, HERO, STRIKING, new_figures, note_wounds
from game.render.kernels.gates import Gates, put_doors
from game.render.kernels.sprite_buffer import new_sprite_buffer
from game.render.shake import Shake
from game.render.units import UnitRenderer
from tests.render.test_kernels import ART, FRAME, SOLID, UNIT, WIDTH, X, Y, of, view


class Atlas:
    def frame(self, draw, *arguments):
        return 50 if draw.__name__ == "arrow_image" else 0


def cast_of(*arguments, **columns):
    cast = UnitRenderer()
    cast.use(new_figures(*arguments, **columns))
    return cast


def bars(cast, seconds, **changes):
    return len(of(cast.body_sprites(ART, view(seconds=seconds, **changes)), SOLID)) // 2


def test_a_blow_winds_up_slowly_and_lands_fast():
    cast = cast_of(UNIT, [5], 5, pose=STRIKING, facing_x=1)
    x = np.array([of(cast.body_sprites(ART, view(seconds=at)), UNIT)[0, X] for at in np.arange(0, 2, 0.01).tolist()])
    assert x.min() < 4.9 and x.max() > 5.3
    assert np.diff(x).max() > 3 * -np.diff(x).min()


def test_steady_damage_shows_as_separate_flashes_that_knock_a_unit_back():
    cast = cast_of(UNIT, [5], 5, facing_x=1)
    bodies = []
    for tick in range(60):
        cast.figures.health[0] -= 0.01
        note_wounds(cast.figures, tick / 30)
        rows = cast.body_sprites(ART, view(seconds=tick / 30))
        bodies.append(rows[rows[:, FRAME] >= UNIT][0])
    is_flashing = np.array(bodies)[:, FRAME] > UNIT
    assert 3 <= (np.diff(is_flashing.astype(int)) == -1).sum() <= 5
    assert (np.array(bodies)[is_flashing, X] < 5).all()


def test_in_a_crowd_only_defenders_and_a_few_of_the_freshly_wounded_have_bars():
    roles = [ATTACKER] * 40 + [DEFENDER] * 3
    cast = cast_of(UNIT, np.linspace(1, 30, 43), 5, role=roles, size=[0.8] * 20 + [1] * 23, health=0.5)
    note_wounds(cast.figures, 10.0)
    assert (bars(cast, 11.0), bars(cast, 20.0), bars(cast, 20.0, shows_every_bar=True)) == (3 + 7, 3, 23)


@pytest.mark.parametrize("zoom", [2.0, 20.0])
def test_a_hero_in_a_great_crowd_is_drawn_in_the_top_layer(zoom):
    cast = cast_of([UNIT] * 4000 + [77], [5] * 4001, 5, role=[ATTACKER] * 4000 + [HERO])
    assert 77 not in cast.body_sprites(ART, view(zoom=zoom))[:, FRAME]
    assert len(of(cast.hero_sprites(ART, view(zoom=zoom)), 77)) == 1


@pytest.mark.parametrize(("role", "health", "frame"), [(ATTACKER, 1, 0), (ATTACKER, 0.4, 2), (DEFENDER, 1, 5)])
def test_a_gate_shows_its_damage_and_opens_only_for_a_defender(role, health, frame):
    site = Battle(editing.paint(editing.blank(8, 8), [(4, 4)], "1")).world.site
    cell = cell_at(site.graph, 4, 4)
    site.graph.hp[cell] *= health
    gates = Gates(ints(1, cell), np.arange(6, dtype=np.int32)[None], np.zeros(1))
    art = dataclasses.replace(ART, damage_thresholds=np.array([0.75, 0.5, 0.25]))
    figures = new_figures(UNIT, [3.5], 4.5, role=role)
    assert new_sprite_buffer().collect(put_doors, art, view(), site, gates, figures, 1.0)[0, FRAME] == frame


def test_a_shock_wave_grows_to_its_radius_and_ends():
    effects = AreaEffects(Atlas())
    effects.add_shock_wave(5, 5, 3, (255, 255, 255))
    widths = [parts[0][0, WIDTH] for _ in range(60) if (parts := effects.advance(1 / 60))]
    assert len(widths) < 40 and (np.diff(widths) >= 0).all() and widths[-1] == pytest.approx(6, abs=0.01)


def test_a_volley_falls_from_above_and_lands_in_its_circle():
    effects = AreaEffects(Atlas())
    effects.add_volley(20, 20, 3, 0.6)
    falling = effects.advance(0.3)[1]
    landed = effects.advance(0.6)[1]
    assert falling[:, Y].mean() < 17
    assert len(landed) > 30 and np.hypot(landed[:, X] - 20, landed[:, Y] - 20).max() < 3.5
    assert effects.advance(3) == []


def test_a_run_of_collapses_shakes_the_view_only_now_and_then():
    shake = Shake()
    offsets = []
    for _ in range(600):
        shake.add_collapse(1)
        shake.advance(1 / 60)
        offsets.append(shake.offset_px(1.0))
    assert 3 <= np.abs(offsets).max() <= 9
    assert np.any(offsets, axis=1).mean() < 0.25
