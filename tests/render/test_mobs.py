"""Where the units that share a cell are drawn."""

import numpy as np
import pytest

from engine.battle import Battle
from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.kernels import ints
from engine.scenario import editing
from engine.sim.world import state_hash
from game.render.mobs import MobSpreader
from game.render.units import UnitRenderer
from tests.render.test_kernels import UNIT, view


def siege(count, hp=1e6):
    """The hq covers (30, 13) to (32, 15). A wall of rock at x = 20 has one gap."""
    scenario = editing.paint(editing.blank(40, 30), [(20, y) for y in range(30) if y != 8], "#")
    scenario = editing.change_building_type(editing.place_building(scenario, "hq", 30, 13), "hq", hp=hp)
    return editing.deploy(scenario, "balanced", 10, 14, count=count)


def watch(scenario, ticks, ticks_per_frame=1, zoom=20.0):
    """Returns the battle, and the drawn and the true positions as arrays [frame, unit, axis]."""
    battle = Battle(scenario, "classic")
    cast, mobs = UnitRenderer(), MobSpreader()
    drawn, true = [], []
    for _ in range(ticks // ticks_per_frame):
        for _ in range(ticks_per_frame):
            battle.step()
        cast.fill(battle.world, ints(9, UNIT))
        figures = cast.figures
        true.append(np.column_stack([figures.x, figures.y])[: figures.count])
        mobs.spread(figures, battle.world, view(zoom=zoom))
        drawn.append(np.column_stack([figures.x, figures.y])[: figures.count])
    return battle, np.array(drawn), np.array(true)


def is_on_open_ground(battle, points):
    graph = battle.world.site.graph
    x, y = np.floor(points).astype(int).T
    return (x >= 0).all() and (y >= 0).all() and (unpad(graph, graph.access)[y, x] == PASSABLE).all()


def gaps(points):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.sort(distances, axis=1)[:, 1]


@pytest.fixture(scope="module")
def hundred():
    return watch(siege(100), 900)


def test_a_unit_alone_is_drawn_where_it_is():
    _, drawn, true = watch(siege(1), 450)
    assert drawn == pytest.approx(true, abs=0.02)


def test_a_mob_is_spread_out_from_the_start_and_stays_near_its_cell(hundred):
    _, drawn, true = hundred
    assert gaps(drawn[0]).min() > 0.5
    assert np.linalg.norm(drawn - true, axis=2).max() < 11


def test_a_mob_files_through_a_gap_without_a_jump(hundred):
    battle, drawn, _ = hundred
    assert is_on_open_ground(battle, np.concatenate([drawn, (drawn[1:] + drawn[:-1]) / 2]))
    assert np.linalg.norm(np.diff(drawn, axis=0), axis=2).max() < 0.4
    assert drawn[-1, :, 0].min() > 21


def test_a_mob_surrounds_its_target_and_comes_to_rest(hundred):
    _, drawn, _ = hundred
    dx, dy = (drawn[-1] - (31.5, 14.5)).T
    assert len(set((np.arctan2(dy, dx) // (np.pi / 4)).tolist())) >= 7
    assert np.median(gaps(drawn[-1])) > 0.65
    assert np.linalg.norm(np.diff(drawn[-30:], axis=0), axis=2).max() < 0.02


def test_drawing_a_mob_does_not_change_the_battle(hundred):
    unwatched = Battle(siege(100), "classic")
    for _ in range(900):
        unwatched.step()
    assert state_hash(hundred[0].world) == state_hash(unwatched.world)


@pytest.mark.parametrize(
    ("count", "ticks_per_frame", "zoom"), [(60, 6, 20.0), (60, 50, 20.0), (2500, 3, 2.0), (20_000, 8, 2.0)]
)
def test_a_mob_keeps_out_of_walls_when_hurried_sought_or_seen_from_afar(count, ticks_per_frame, zoom):
    battle, drawn, _ = watch(siege(count, hp=1e8), 450, ticks_per_frame, zoom)
    assert is_on_open_ground(battle, drawn)


def test_a_mob_with_no_room_stays_in_its_pen():
    pen = editing.rectangle((0, 27), (3, 29), filled=False)
    scenario = editing.paint(editing.place_building(editing.blank(40, 30), "hq", 30, 13), pen, "#")
    _, drawn, _ = watch(editing.deploy(scenario, "fast", 1, 28, count=300), 30)
    assert ((drawn >= (1, 28)) & (drawn <= (3, 29))).all()
