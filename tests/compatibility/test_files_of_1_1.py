"""Every kind of file that release 1.1 saves opens whole. `tests/support/pins.py` made them."""

import json
import shutil

import msgspec
import pytest
from msgspec.structs import replace

from engine.challenges.catalogue import load_level
from engine.challenges.progress import Progress, Record
from engine.scenario import load
from engine.sharing.checking import ResultCheck, Verdict
from engine.sharing.files import read_code_file
from engine.siege import saves
from engine.siege.construction import tar_cells
from game.file_check import check_file
from game.sandbox.autosave import Recovery
from game.settings import HOME_VARIABLE, load_settings
from game.siege.saves import SiegeSaves
from tests.support.pins import BUILT_IN_LEVEL, HOLD, SCENARIO, STORM
from tests.support.samples import SAVED

FILES = SAVED / "1.1"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    return shutil.copytree(FILES, tmp_path / "home")


def keys_of(path):
    return json.loads(path.read_text("utf-8"))


def test_every_file_is_sound_and_every_kind_is_there():
    results = [check_file(str(path)) for path in FILES.rglob("*.*")]
    assert [result.error for result in results if result.error] == []
    kinds = {"scenario", "level", "settings", "challenge-progress", "siege-game", "siege-scores", "code"}
    assert {result.kind for result in results} == kinds


def test_maps_and_levels(home):
    assert load(home / "scenario.toml") == SCENARIO
    assert list(map(load, Recovery().orphaned_copies())) == [replace(SCENARIO, stacking=False)]
    assert [load_level(home / name) for name in ("hold.toml", "storm.toml")] == [HOLD, STORM]


def test_settings(home, caplog):
    settings = load_settings()
    assert (settings.width, settings.shown_panels, settings.fullscreen, caplog.text) == (1280, "right", True, "")
    assert keys_of(home / "settings.json").items() <= msgspec.to_builtins(settings).items()


def test_progress(home):
    progress = Progress(home)
    assert progress.warnings == []
    assert progress.records == {
        BUILT_IN_LEVEL: Record("hold", 3, None, HOLD.solution),
        "daily-2027-01-02": Record("storm", 2, 456, STORM.solution),
    }


def test_siege(home):
    files = SiegeSaves(home)
    game = files.campaign
    assert (files.warnings, files.best_scores) == ([], {"hard": 2450, "river hard endless": 9100})
    assert (game.level, game.seed, game.wave, game.gold, game.score) == ("hard", 11, 1, 124, 650)
    assert (game.record_key, game.is_ranked, game.upgrades) == ("river hard endless", False, ("plate armour",))
    assert (game.gates, tar_cells(game), game.map.buildings[-1].type) == (((32, 14),), [(31, 14)], "mortar")
    assert [(fallen.x, fallen.y) for fallen in (*game.ruins, *game.wrecks)] == [(32, 15), (34, 17)]
    saves.save_game(game, home / "again.json")
    again = keys_of(home / "again.json")
    assert (keys_of(home / "siege-game.json") | {"format": again["format"]}).items() <= again.items()


def test_codes_of_bases():
    assert read_code_file(FILES / "codes/map.txt").scenario == SCENARIO
    shared = read_code_file(FILES / "codes/hold-base.txt")
    assert (shared.level.scenario, shared.attempt) == (SCENARIO, HOLD.solution)
    assert shared.level.challenge == replace(HOLD.challenge, guided=False)


@pytest.mark.parametrize(
    "name", ["map-result.txt", "hold-result.txt", "storm-result.txt", "built-in-result.txt", "card.png"]
)
def test_a_true_result_is_never_called_false(name):
    """It is confirmed for as long as battles go as they did, and after that it is put down to its release."""
    shared = read_code_file(FILES / "codes" / name)
    check = ResultCheck(shared)
    assert list(check.steps()) and shared.finishes
    assert check.verdict is not Verdict.WRONG
