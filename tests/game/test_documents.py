import json
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace
from PIL import Image

from engine.scenario import load, save
from game.sandbox.document import Document

_GRID = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"


def test_an_imported_map_is_saved_beside_its_source(start, tmp_path):
    source = tmp_path / "yard.map"
    player = start()
    source.write_text(_GRID)
    player.drop(source)
    player.press("ctrl+s")
    player.wait()
    player.press("enter")
    assert load(tmp_path / "yard.toml").rows == (".#.", "...")
    assert source.read_text() == _GRID


def test_a_tiled_map_that_marks_nothing_asks_for_its_layers(start, tmp_path):
    size = {"width": 3, "height": 1}
    layers = [
        {"type": "tilelayer", "name": name, "data": data, **size}
        for name, data in (("floor", [1, 1, 1]), ("fence", [0, 1, 0]))
    ]
    tiles = {"firstgid": 1, "name": "tiles", "tilecount": 1}
    (tmp_path / "a.tmj").write_text(
        json.dumps({"type": "map", "orientation": "orthogonal", "layers": layers, "tilesets": [tiles], **size})
    )
    player = start()
    player.drop(tmp_path / "a.tmj")
    player.click("Wall 1", "Import")
    assert player.session.scenario.rows == (".1.",)


def test_playing_on_a_ready_map_is_not_unsaved_work_but_on_a_file_it_is(start, tmp_path):
    player = start()
    player.drag(player.cell(2, 2))
    player.press("s")
    played = player.session.scenario
    assert played.unit_count == load("l-corner").unit_count + 1 and played.stacking != load("l-corner").stacking
    player.click("maps", "Maze")
    assert player.session.scenario == load("maze")
    save(load("maze"), tmp_path / "mine.toml")
    player.drop(tmp_path / "mine.toml")
    player.press("s")
    player.click("maps", "L corner")
    assert player.dialogs.title == "Save your changes?"


@pytest.mark.parametrize(
    ("change", "title"),
    [({}, ("my fort", "")), ({"name": "Keep"}, ("Keep", "")), ({"description": "Mine."}, ("my fort", "Mine."))],
)
def test_a_map_saved_from_blank_keeps_only_the_title_that_the_player_gave(tmp_path, change, title):
    document = Document(replace(load("blank"), **change))
    document.save(tmp_path / "my fort.toml")
    saved = load(tmp_path / "my fort.toml")
    assert (saved.name, saved.description) == title
    assert saved == document.scenario and not document.unsaved


def test_resize_and_rename(start):
    player = start()
    player.click("file", "Resize the map…")
    player.enter("5000")
    assert (player.dialogs.title, player.session.scenario) == ("Resize the map", load("l-corner"))
    player.click("Cancel", "file", "Resize the map…")
    player.enter("40")
    assert (player.session.scenario.width, player.session.scenario.height) == (40, load("l-corner").height)
    player.click("file", "Name and description…")
    player.enter("100% ##mine")
    assert player.session.scenario.name == "100% ##mine"


def test_a_failed_save_loses_nothing_and_a_recent_file_opens_again(start, tmp_path):
    folder = tmp_path / "maps"
    player = start()
    folder.mkdir()
    save(load("maze"), folder / "maze.toml")
    player.drop(folder / "maze.toml")
    player.click("maps", "L corner", "file", "Open recent", "recent 0")
    assert player.session.scenario == load("maze")
    player.press("s")
    changed = player.session.scenario
    shutil.rmtree(folder)
    player.press("ctrl+s")
    assert player.dialogs.title == "The map was not saved"
    assert player.session.document.unsaved and player.session.scenario == changed


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\0"])
def test_a_damaged_recovery_copy_is_reported_and_can_be_discarded(start, home, content):
    (home / "recovery").mkdir(parents=True)
    (copy := home / "recovery" / "old.toml").write_bytes(content)
    player = start()
    player.wait()
    player.click("Restore")
    player.wait()
    assert player.dialogs.title == "It cannot be restored" and copy.exists()
    player.click("Discard")
    assert not copy.exists()


def test_record_writes_a_gif_of_the_width_asked_for(display, tmp_path):
    arguments = ["record", "--width", "480", "--speed", "20", "--right", "squad", "-o", str(tmp_path / "a.gif")]
    subprocess.run([sys.executable, "-m", "game", *arguments], check=True)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.width == 480 and gif.n_frames > 10
