import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from assets_code.palette import ROUTE_WALK
from engine.battle import Battle
from engine.scenario import load, save
from engine.scenario.generators import city, generate
from game.sandbox import messages


def test_it_plays_to_a_banner_and_decoration_and_debug_change_no_hash(start):
    player = start()
    player.press("d")
    player.finish()
    for battle in player.session.battles:
        alone = Battle(load("l-corner"), battle.planner_name)
        while alone.tick < battle.tick:
            alone.step()
        assert battle.result() == alone.result()
    assert len(player.tab.panels[0].scene.effects.rubble) > 0
    assert " wins by " in messages.result_banner(player.session.battles)
    player.drag(player.cell(8, 12))
    assert [(wave.x, wave.y, wave.time) for wave in player.session.scenario.deployments[3:]] == [(8, 12, 0)]
    assert player.session.running


def test_draw_a_map_drop_toggle_scrub_save_and_reopen(start, tmp_path):
    player = start("blank")
    session = player.session
    cell = player.cell
    assert [battle.outcome for battle in session.battles] == [None, None]
    player.click("Walls", "Line")
    player.drag(cell(10, 2), cell(10, 12))
    assert [row[10] for row in session.scenario.rows[2:13]] == ["2"] * 11
    player.press("ctrl+z")
    assert session.scenario == load("blank")
    player.press("ctrl+y")
    player.press("5")
    player.drag(cell(15, 7, side=1))
    player.press("8")
    player.drag(cell(10, 7))
    player.enter("40")
    assert [(wall.x, wall.y, wall.hp) for wall in session.scenario.wall_hp] == [(10, 7, 40)]
    player.press("1")
    player.drag(cell(3, 6), cell(3, 8))
    assert [battle.world.troops.alive for battle in session.battles] == [3, 3]
    player.click("stacking", "debug")
    player.wait(8, 0.25)
    assert not session.battles[1].world.stacking
    assert player.tab.panels[1].tracker.sentence.startswith("It is breaking 1 wall to reach tower 2, ")
    end = session.timeline.tick
    player.drag(player.at("timeline", 0.1))
    assert 0 < session.timeline.tick < end <= session.timeline.end
    player.press("ctrl+s")
    player.enter(str(tmp_path / "my ##map"))
    drawn = session.scenario
    assert load(tmp_path / "my ##map.toml") == drawn
    player.click("maps", "L corner")
    assert session.scenario == load("l-corner")
    player.press("ctrl+o")
    player.enter("my ##map.toml")
    assert session.scenario == drawn


def test_unsaved_work_survives_a_bad_file_a_close_and_a_crash(start, tmp_path):
    player = start(size=(700, 700))
    player.press("3")
    player.drag(player.cell(8, 8))
    drawn = player.session.scenario
    (tmp_path / "bad.toml").write_text("format = ")
    player.send("on_file_drop", 0, 0, [str(tmp_path / "bad.toml")])
    player.wait(3)
    assert player.dialogs.title == "That file cannot be opened"
    player.press("enter")
    player.send("on_close")
    player.wait(3)
    assert player.dialogs.title == "Save your changes?"
    player.click("Cancel")
    player.tab.close()  # as after a fault
    player = start()
    player.wait()
    player.click("Restore")
    assert player.session.scenario == drawn != load("l-corner")


def test_live_brush_copy_paste_sliders_and_camera(start):
    player = start()
    session = player.session
    cell = player.cell
    player.press("0")
    player.drag(cell(9, 5), cell(9, 9))
    assert len(session.scenario.edits) == 5
    assert session.restarts == 0
    player.press("9")
    player.drag(cell(14, 5), cell(14, 7))
    player.press("ctrl+c")
    player.press("ctrl+v")
    player.drag(cell(24, 11))
    assert [row[24] for row in session.scenario.rows[10:13]] == ["2"] * 3
    player.click("page Rules")
    player.drag(player.at("Radius", 0.9))
    assert session.scenario.settings.squad_radius > 15
    player.click("page Log", "planner 0", "solo")
    assert session.battles[0].planner_name == "solo"
    under = cell(20, 8)
    before = np.asarray(player.window.screenshot())
    player.move(under)
    player.send("on_mouse_scroll", 0, 0, 0, 3)
    player.wait()
    assert np.allclose(cell(20, 8), under, atol=2)
    player.drag(under, (under[0] - 60, under[1]), button=4)
    assert np.allclose(cell(20, 8), (under[0] - 60, under[1]), atol=2)
    assert (np.asarray(player.window.screenshot())[200:400, 800:1300] != before[200:400, 800:1300]).mean() > 0.2


def test_help_capture_and_gif(start, home, tmp_path):
    player = start("double-layer")
    player.press("f1")
    assert player.dialogs.title == "How to play"
    player.press("escape")
    player.click("sound", "Mute (M)")
    assert player.window.settings.muted
    player.press("f3")
    player.press("f4")
    [trace] = home.glob("captures/*.json")
    assert {"frame", "planning", "drawing"} <= {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
    player.press("ctrl+e")
    player.enter(str(tmp_path / "out"))
    assert player.dialogs.title == "Recording the battle"
    while player.dialogs.is_open:
        player.wait(1)
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.n_frames > 50


def test_a_large_map_is_explained_at_once_and_shows_walls_from_close_by(start, tmp_path):
    save(city(0, 10_000), tmp_path / "large.toml")
    player = start(tmp_path / "large.toml")
    player.press("d")
    assert all(panel.tracker.explanation for panel in player.tab.panels)
    afar = player.window.screenshot().crop((100, 200, 600, 500))
    player.tab.camera.zoom_by(12)
    player.wait()
    assert player.window.screenshot().crop((100, 200, 600, 500)) != afar
    assert player.tab.panels[0].scene._static._walls.count > 100


def test_a_vast_map_is_explained_in_the_background(start, tmp_path):
    save(generate("plain", 0), tmp_path / "vast.toml")
    player = start(tmp_path / "vast.toml")
    player.wait(4)
    player.press("d")
    for _ in player.tab.panels:
        player.session.reader.wait()
        player.wait(1)
    assert all(panel.tracker.sentence for panel in player.tab.panels)


def test_profile_reports_the_frames_that_it_drew(display):
    arguments = ["profile", "--units", "20", "--frames", "12", "--debug", "--size", "700x560", "--json"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "game", *arguments]))
    assert (report["frames"], report["units"]) == (12, 20)
    assert 0 < report["cpu_ms"]["mean"] < report["frame_ms"]["mean"]


def test_pointing_at_a_candidate_draws_its_route_and_a_click_follows_a_unit(start):
    player = start()
    player.press("d")
    player.press("space")
    player.wait(3, 0.25)
    panel = player.tab.panels[1]
    area = (panel.box.left, panel.box.top, panel.box.right, panel.box.bottom)
    before = np.asarray(player.window.screenshot().crop(area))
    player.move(player.at(f"candidate 1 {len(panel.tracker.explanation.candidates) - 1}"))
    player.wait()
    pointed = np.asarray(player.window.screenshot().crop(area))
    assert (pointed == ROUTE_WALK).all(axis=2).sum() > (before == ROUTE_WALK).all(axis=2).sum() + 100
    troops = panel.battle.world.troops
    player.drag(player.cell(troops.x[2] - 0.5, troops.y[2] - 0.5, side=1))
    assert [each.tracker.explanation.unit for each in player.tab.panels] == [2, 2]


@pytest.mark.parametrize("scenario", ["l-corner", "spread-out"])
def test_in_a_small_window_every_part_of_the_why_page_fits_its_card(start, monkeypatch, scenario):
    from imgui_bundle import imgui

    player = start(scenario, size=(1024, 640))
    player.press("d")
    player.wait(20, 0.1)
    assert all(panel.tracker.explanation for panel in player.tab.panels)
    overflows = []
    end_child = imgui.end_child
    monkeypatch.setattr(imgui, "end_child", lambda: (overflows.append(imgui.get_scroll_max_y()), end_child()))
    for part in ("Decision", "Candidates", "Details"):
        player.click(f"part {part}")
        player.wait(2, 0.1)
        assert overflows[-2:] == [0, 0]
