"""The tutorial's game: its rules, its window, and the page that quotes it."""

import pickle
import re
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from game.display import NoOpenGL, starting_opengl

DOCS = Path(__file__).parents[2] / "docs"
PROGRAM = DOCS / "examples" / "colony_raid.py"
FRAME = 1 / 60
WEST_CAMP = (2, 9)
RING = [(x, y) for x in range(12, 19) for y in range(6, 13) if x in (12, 18) or y in (6, 12)]
PLAY_IN_THE_WINDOW = """
import arcade, numpy as np
from colony_raid import GRASS, SWORDSMAN, TILE, WALLS_TO_BUILD, Game

def pixel(x, y):
    return int((x + 0.5) * TILE), int((y + 0.5) * TILE)

def send(event, *arguments):
    game.dispatch_event(event, *arguments)
    game.dispatch_events()

def count_pixels(colour):
    game.on_draw()
    return (np.asarray(arcade.get_image())[..., :3] == colour[:3]).all(axis=2).sum()

game = Game()
send("on_mouse_press", *pixel(11, 0), arcade.MOUSE_BUTTON_LEFT, 0)
send("on_mouse_drag", *pixel(11, 25), 0, 25 * TILE, arcade.MOUSE_BUTTON_LEFT, 0)
assert np.argwhere(game.colony.grid.wall_hp).tolist() == [[y, 11] for y in range(19)]
game.on_draw()
assert arcade.get_pixel(*pixel(11, 5)) == arcade.color.SILVER[:3]
assert arcade.get_pixel(*pixel(10, 5)) == GRASS
assert 0 < game.label.left < game.label.right < game.width

red_before_the_wave = count_pixels(arcade.color.CORAL_RED)
for _ in range(17 * 60):
    game.on_fixed_update(1 / 60)
assert count_pixels(arcade.color.CORAL_RED) > red_before_the_wave + 200

game.colony.send_wave(40 * [SWORDSMAN], (25, 9))
for _ in range(30 * 60):
    game.on_fixed_update(1 / 60)
game.on_draw()
assert "fallen" in game.label.text

send("on_key_press", arcade.key.R, 0)
assert game.colony.walls_left == WALLS_TO_BUILD and game.colony.buildings
"""


@pytest.fixture(scope="module")
def program():
    try:
        with starting_opengl():
            import arcade  # noqa: F401
    except NoOpenGL as error:
        pytest.skip(str(error))
    return SimpleNamespace(**runpy.run_path(str(PROGRAM)))


@pytest.fixture
def colony(program):
    return program.Colony()


def build(colony, cells):
    for cell in cells:
        colony.build_wall(cell)


def walk_to_a_building(colony):
    """Let the raiders come, with the tower silent, until one hits a building. Returns the cells that they stood on."""
    untouched = dict(colony.buildings)
    visited = set()
    for _ in range(30 * 60):
        colony.move_raiders(FRAME)
        cells = {(int(raider.position.x), int(raider.position.y)) for raider in colony.raiders.values()}
        assert not any(colony.grid.wall_hp_at(cell) for cell in cells)
        visited |= cells
        if colony.buildings != untouched:
            return visited
    pytest.fail("no raider reached a building")


def play(colony, walls=()):
    """A whole game, in which the player builds these walls and looks for gaps in them every two seconds."""
    for frame in range(180 * 60):
        if frame % 120 == 0:
            build(colony, walls)
        colony.update(FRAME)
        if "Press R" in colony.status():
            break
    return colony.status()


def test_raiders_go_round_a_short_wall(program, colony):
    wall = [(9, y) for y in range(7, 12)]
    build(colony, wall)
    colony.send_wave(4 * [program.SWORDSMAN], WEST_CAMP)
    walk_to_a_building(colony)
    assert [colony.grid.wall_hp_at(cell) for cell in wall] == [program.WALL_HP] * len(wall)


def test_raiders_break_a_long_wall_though_there_is_a_way_round(program, colony):
    wall = [(11, y) for y in range(18)] + [(x, 17) for x in range(1, 11)]
    build(colony, wall)
    assert colony.grid.find_path((9, 5), (12, 9)) is not None
    colony.send_wave(4 * [program.SWORDSMAN], (9, 5))
    visited = walk_to_a_building(colony)
    breaches = {cell for cell in wall if not colony.grid.wall_hp_at(cell)}
    assert len(breaches) == 1
    assert breaches <= visited


def test_raiders_go_round_a_wall_that_is_built_across_their_route(program, colony):
    colony.send_wave(4 * [program.SWORDSMAN], WEST_CAMP)
    for _ in range(60):
        colony.move_raiders(FRAME)
    wall = [(9, y) for y in range(7, 12)]
    assert set(wall) & set(map(tuple, colony.raid.routes(list(colony.raiders)).cells.tolist()))
    build(colony, wall)
    walk_to_a_building(colony)
    assert [colony.grid.wall_hp_at(cell) for cell in wall] == [program.WALL_HP] * len(wall)


def test_an_archer_shoots_over_a_ring(program, colony):
    build(colony, RING)
    colony.send_wave([program.ARCHER], WEST_CAMP)
    walk_to_a_building(colony)
    assert [colony.grid.wall_hp_at(cell) for cell in RING] == [program.WALL_HP] * len(RING)


def test_a_sapper_opens_a_ring_sooner_than_swordsmen_could(program, colony):
    build(colony, RING)
    colony.send_wave(3 * [program.SWORDSMAN] + [program.SAPPER], WEST_CAMP)
    for _ in range(9 * 60):  # The walk takes over 3 s, and three swordsmen would need nearly 7 s more.
        colony.move_raiders(FRAME)
    assert not all(colony.grid.wall_hp_at(cell) for cell in RING)


def test_a_wall_needs_a_free_cell_and_is_paid_for_once(program, colony):
    colony.send_wave([program.SWORDSMAN], WEST_CAMP)
    under_the_raider = (3, 9)
    build(colony, [(-1, 0), (0, program.HEIGHT), program.TOWER, under_the_raider, (5, 5), (5, 5)])
    assert np.argwhere(colony.grid.wall_hp).tolist() == [[5, 5]]
    assert colony.walls_left == program.WALLS_TO_BUILD - 1
    build(colony, [(x, y) for x in range(program.WIDTH) for y in (0, 1)])
    assert np.count_nonzero(colony.grid.wall_hp) == program.WALLS_TO_BUILD


def test_a_player_who_builds_nothing_loses(colony):
    assert play(colony).startswith("The colony has fallen")
    assert colony.raid.units.tolist() == list(colony.raiders)


def test_a_player_who_keeps_a_ring_closed_wins(colony):
    assert play(colony, RING).startswith("The colony stands")
    assert len(colony.raid.units) == 0


def test_the_grid_and_the_raid_are_saved_together(program, colony):
    colony.send_wave(4 * [program.SWORDSMAN], WEST_CAMP)
    colony.move_raiders(FRAME)
    colony.grid, colony.raid = pickle.loads(pickle.dumps((colony.grid, colony.raid)))
    build(colony, RING)
    walk_to_a_building(colony)
    assert not all(colony.grid.wall_hp_at(cell) for cell in RING)


def test_the_window_builds_draws_ends_and_restarts(display):
    """In a process of its own, since arcade keeps one window and one clock."""
    subprocess.run([sys.executable, "-c", PLAY_IN_THE_WINDOW], cwd=PROGRAM.parent, check=True)


def test_the_page_quotes_the_program_as_it_is():
    source = PROGRAM.read_text(encoding="utf-8")
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    excerpts = re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert excerpts
    for excerpt in excerpts:
        assert any("\n" + textwrap.indent(excerpt, " " * depth) in source for depth in (0, 4, 8)), excerpt
    assert len(source.splitlines()) < 200
