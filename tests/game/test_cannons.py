"""Cannons in the real window."""

import numpy as np
import pytest

from assets_code import palette
from engine.battle import Battle
from engine.scenario import load
from engine.sim.events import Event


def colour_at(player, x, y):
    return np.array(player.window.screenshot().getpixel(tuple(map(round, player.cell(x, y)))))


def pink_pixels(player, left, top, right, bottom):
    pixels = np.array(player.window.screenshot().crop(tuple(map(round, (left, top, right, bottom)))))
    return (pixels == palette.DEATH).all(axis=2).sum()


@pytest.mark.parametrize("size", [(1400, 800), (700, 800)])
def test_place_a_cannon_by_its_range_and_map_its_danger(start, size):
    player = start("blank", size)
    inside = colour_at(player, 16, 10)
    outside = colour_at(player, 19, 10)
    player.press("g")
    assert not player.tab.tools.shows_danger
    player.click("Buildings", "cannon")
    player.move(player.cell(10, 10))
    assert colour_at(player, 16, 10)[0] > inside[0] + 15
    assert (colour_at(player, 19, 10) == outside).all()
    player.drag(player.cell(10, 10))
    assert [(its.type, its.x, its.y) for its in player.session.scenario.buildings[-1:]] == [("cannon", 10, 10)]
    player.click("danger")
    assert player.tab.panels[0].danger.heat.high == 30
    assert colour_at(player, 16, 10)[1] < inside[1] - 60
    assert (colour_at(player, 19, 10) == outside).all()
    player.press("g")
    assert (colour_at(player, 16, 10) == inside).all()


def test_deaths_are_heard_counted_and_marked_and_change_no_hash(start, monkeypatch):
    player = start("under-the-guns")
    heard = set()
    monkeypatch.setattr(player.window.host.audio, "play", heard.update)
    panel = player.tab.panels[0]
    battle = player.session.battles[0]
    heading = (panel.box.left, panel.box.top - 38, panel.box.right, panel.box.top)
    assert pink_pixels(player, *heading) == pink_pixels(player, *player.places["timeline"]) == 0
    while battle.result().units_lost == 0:
        player.wait(1, 0.1)
    player.press("space")
    player.wait(12, 0.1)
    assert {"shot", "death"} <= heard
    assert pink_pixels(player, *heading) > 0
    assert pink_pixels(player, *player.places["timeline"]) > 0
    alone = Battle(load("under-the-guns"), battle.planner_name)
    assert alone.run(battle.seconds).state_hash == battle.result().state_hash
    died = int(battle.events["tick"][battle.events["event"] == Event.DIED][0])
    player.click("page Log", "step back", "step", "step", f"event 0 {died} {Event.DIED.value}")
    assert player.session.timeline.tick == died
