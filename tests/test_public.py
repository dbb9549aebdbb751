"""What users may rely on: the names in docs/public.txt, and the files that released versions have saved."""

import builtins
import re
import shutil
import subprocess
import sys

import pytest

from engine.scenario import Building, BuildingType, Deployment, Edit, Spawn, Terrain, UnitType, WallHp, load
from engine.scenario import Settings as BattleSettings
from game.sandbox.autosave import Recovery
from game.settings import HOME_VARIABLE, load_settings
from game.siege.saves import SiegeSaves
from tests.support import surface
from tests.support.marks import CAN_DRAW_HEADLESS
from tests.support.samples import SAVED

LISTED = surface.LISTING.read_text(encoding="utf-8").splitlines()
ADVICE = "If the change is meant, run: uv run python -m tests.support.surface"
NEEDS_NO_IMPORT = {
    *("Callable", "Future", "IntEnum", "Iterable", "Iterator", "Literal", "Mapping", "PathLike", "Self", "Sequence"),
    *("ArrayLike", "NDArray", "Bools", "Bytes", "Floats", "FloatTable", "Ints", "IntTable", "Longs"),  # numpy's arrays
    *("Method", "Point", "Rule"),  # aliases of plain values
    *dir(builtins),
}


def test_the_names_and_signatures_are_as_listed():
    assert list(surface.library_lines()) == [line for line in LISTED if line.startswith("engine")], ADVICE


def test_the_flags_are_as_listed():
    listed = [line for line in LISTED if line.startswith("breachline") and " --json: " not in line]
    assert list(surface.flag_lines()) == listed, ADVICE


@pytest.mark.parametrize("command", surface.json_commands())
def test_the_json_keys_are_as_listed(command):
    if command == "profile" and not CAN_DRAW_HEADLESS:
        pytest.skip("needs OpenGL")
    listed = [line for line in LISTED if line.startswith(f"breachline {command} ") and " --json: " in line]
    assert list(surface.json_lines(command)) == listed, ADVICE


def test_every_type_in_a_public_signature_is_public():
    exported = {name for package in surface.public_packages() for name in package.__all__}
    signatures = " ".join(re.sub(r"^[\w.]+", "", line) for line in surface.library_lines())
    assert set(re.findall(r"\b[A-Z][a-z]\w*", signatures)) - NEEDS_NO_IMPORT <= exported


def test_a_game_with_its_own_game_package_can_use_all_of_the_library(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/__init__.py").touch()
    imports = "".join(f"from {package.__name__} import *\n" for package in surface.public_packages())
    loaded = "import sys; print(sorted(m for m in sys.modules if m.startswith(('game', 'arcade', 'pyglet', 'typer'))))"
    (tmp_path / "game/main.py").write_text(imports + loaded)
    done = subprocess.run([sys.executable, "-m", "game.main"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("['game']\n", "")


@pytest.fixture
def home_of_1_0(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(shutil.copytree(SAVED / "1.0", tmp_path / "home")))


def test_a_scenario_saved_by_1_0():
    scenario = load(SAVED / "1.0/scenario.toml")
    assert (scenario.name, scenario.stacking, scenario.rows[2]) == ("Rivière fort", False, ".ss.==..2...2.")
    assert scenario.buildings == (Building("mortar", 10, 1), Building("depot", 9, 3, 150))
    assert scenario.deployments == (Deployment("sapper", 1, 2), Deployment("heavy", 2, 4, 3, 4))
    assert (scenario.spawns, scenario.wall_hp) == ((Spawn(1, 2),), (WallHp(8, 2, 90),))
    assert (scenario.edits[1], scenario.terrain) == (Edit(4, 5, 4, "="), {"s": Terrain("sand", 1.5)})
    assert scenario.settings == BattleSettings(40, 4, 8, 1.5, 0.5)
    assert scenario.unit_types["sapper"] == UnitType(3, 250, 70)
    assert scenario.building_types["mortar"] == BuildingType(2, 700, 5, 15)


def test_settings_saved_by_1_0(home_of_1_0, caplog):
    its = load_settings()
    assert (its.width, its.height, its.volume, its.recent_files) == (1280, 720, 0.25, ["maps/Rivière fort.toml"])
    assert its.fullscreen and its.muted and its.debug and its.profiler and its.hint_seen
    assert not (its.vsync or its.dock_open or caplog.text)


def test_unsaved_work_left_by_1_0(home_of_1_0):
    (scenario,) = map(load, Recovery().orphaned_copies())
    assert (scenario.rows[0], scenario.deployments) == ("...2..", (Deployment("heavy", 0, 1, time=1.5),))


def test_a_siege_saved_by_1_0():
    files = SiegeSaves(SAVED / "1.0")
    game = files.campaign
    assert (files.warnings, files.best_scores) == ([], {"easy": 8120, "hard": 2450})
    assert (game.level, game.seed, game.wave, game.gold, game.score) == ("normal", 7, 2, 124, 650)
    assert game.commander_cell == (51, 16)
    assert [(ruin.x, ruin.y, ruin.letter) for ruin in game.ruins] == [(47, 14, "2")]
    assert (game.map.rows[13][47], game.original_map.rows[13][47], game.map.buildings[1].type) == ("2", ".", "cannon")
