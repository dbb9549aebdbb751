"""Shadows, paths, scorch marks, water and shaking, as pixels of the real window."""

import numpy as np

from engine.scenario import editing, save


def opened(start, tmp_path):
    """A mob marches along y = 10, from x = 4 through a wall at x = 20 to a depot at x = 26. A lake is below it."""
    scenario = editing.paint(editing.blank(32, 20), [(20, y) for y in range(20)], "1")
    scenario = editing.paint(scenario, editing.rectangle((2, 16), (12, 19), filled=True), "~")
    scenario = editing.deploy(editing.place_building(scenario, "depot", 26, 10), "balanced", 4, 10, count=12)
    save(scenario, tmp_path / "march.toml")
    player = start(str(tmp_path / "march.toml"))
    player.window.settings.hint_seen = True
    return player


def pixels(player, left, top, right, bottom):
    """The left panel's pixels between the centres of two cells."""
    corners = np.round([*player.cell(left, top), *player.cell(right, bottom)]).astype(int).tolist()
    return np.asarray(player.window.screenshot().crop(corners)).astype(float)


def colour(player, x, y):
    return pixels(player, x - 0.15, y - 0.6, x + 0.15, y + 0.6).mean(axis=(0, 1))


def test_a_battle_leaves_a_path_and_a_scorch_mark_and_starting_again_removes_them(start, tmp_path):
    player = opened(start, tmp_path)
    grass, by_depot = colour(player, 12, 10), colour(player, 27, 10)
    assert colour(player, 20.6, 3).sum() < 0.85 * colour(player, 19.2, 3).sum()  # The wall's shadow falls to the right.
    player.session.timeline.clock.speed = 4.0
    while player.session.running:
        player.wait(1, 0.05)
    player.wait(30, 0.05)
    path = colour(player, 12, 10)
    assert path[0] / path[1] > grass[0] / grass[1] + 0.1
    assert player.tab.panels[0].scene.traces.traces.texels[21, 55, 1] > 20
    player.press("r")
    assert abs(colour(player, 12, 10) - grass).max() < 2 and abs(colour(player, 27, 10) - by_depot).max() < 2


def test_water_moves_while_the_battle_is_paused_and_grass_does_not(start, tmp_path):
    player = opened(start, tmp_path)
    player.press("space")
    water, grass = pixels(player, 3, 17, 11, 19), pixels(player, 3, 1, 11, 3)
    player.wait(10, 0.05)
    assert abs(pixels(player, 3, 17, 11, 19) - water).max() > 30
    assert (pixels(player, 3, 1, 11, 3) == grass).all()


def test_a_breach_shakes_the_view_unless_that_is_turned_off(start, tmp_path):
    player = opened(start, tmp_path)
    for should_shake in (True, False):
        still = pixels(player, 18, 1, 22, 3)
        while not player.session.battles[0].world.site.walls_destroyed:
            player.session.advance(0.05, False)
        has_shaken = False
        for _ in range(5):
            player.wait(1)
            has_shaken |= (pixels(player, 18, 1, 22, 3) != still).any()
        assert has_shaken == should_shake
        player.click("sound", "Shake the view at a breach", "sound")
        player.press("r")
        if not player.session.playing:
            player.press("space")
        player.wait(32, 0.05)
