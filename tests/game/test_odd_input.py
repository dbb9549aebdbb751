"""Orders of events that a player can produce and that no tool expects."""

import pytest

from engine.scenario import editing, load, save


def _type_into_slider(player, name, text):
    from pyglet.window import key

    player.send("on_key_press", key.LCTRL, 0)
    player.click(name)
    player.send("on_key_release", key.LCTRL, 0)
    player.enter(text)


def test_a_slider_takes_only_numbers(start):
    player = start()
    player.click("page Rules")
    _type_into_slider(player, "Candidates", "nan")
    assert player.session.scenario == load("l-corner")
    _type_into_slider(player, "Candidates", "3")
    assert player.session.scenario.settings.max_candidates == 3
    bench = player.visit("Lab").inner
    _type_into_slider(player, "lab search", "5")
    _type_into_slider(player, "lab search", "nan")
    assert bench.tool.search.expanded == 5


def test_a_file_dropped_on_a_dialog_waits_for_its_answer(start, tmp_path):
    save(editing.blank(3, 3), tmp_path / "a.toml")
    player = start()
    player.click("file", "Name and description…")
    player.drop(tmp_path / "a.toml")
    player.enter("Mine")
    player.wait()
    assert (player.session.scenario.name, player.session.scenario.rows) == ("Mine", load("l-corner").rows)
    assert player.dialogs.title == "Save your changes?"


@pytest.mark.parametrize("tool", "130")
def test_another_map_in_the_middle_of_a_drag_is_left_alone(start, tmp_path, tool):
    save(editing.blank(3, 3), tmp_path / "a.toml")
    player = start()
    player.press(tool)
    x, y = player.cell(24, 12)
    player.move((x, y))
    player.send("on_mouse_press", x, player.window.height - y, 1, 0)
    player.wait()
    player.session.document.save(tmp_path / "before.toml")
    player.drop(tmp_path / "a.toml")
    player.move(player.cell(1, 1))
    player.send("on_mouse_release", 0, 0, 1, 0)
    player.wait()
    assert player.session.scenario == editing.blank(3, 3)


def test_ctrl_let_go_in_the_frame_of_its_key_still_counts(start):
    from pyglet.window import key

    player = start()
    player.send("on_key_press", key.LCTRL, 0)
    player.wait(1)
    player.send("on_key_press", key.S, 0)
    player.send("on_key_release", key.LCTRL, 0)
    player.wait(3)
    assert (player.dialogs.title, player.session.scenario) == ("Save the map", load("l-corner"))
