"""Pins a release: its public names, and one of every kind of file that it saves.

`uv run python -m tests.support.pins` writes them for the version in pyproject.toml. Bring docs/public.txt up to date
first. Run it as often as you like before that version is released, and never after.
"""

import importlib.metadata
import os
import shutil
import sys
import tomllib

from msgspec.structs import asdict, replace
from PIL import Image

from engine.battle import Battle
from engine.challenges.catalogue import built_in
from engine.challenges.model import Attempt, Challenge, Dial, Level, Order, Piece, Zone
from engine.challenges.progress import Progress, Record
from engine.challenges.replay import replay
from engine.challenges.writing import dumps_level
from engine.scenario import Building, BuildingType, Deployment, Scenario, UnitType, save
from engine.sharing.checking import finish_of
from engine.sharing.codes import encode
from engine.sharing.model import Finish, SharedLevel, SharedMap
from engine.siege import construction, saves
from engine.siege.campaign import Ruin, new_campaign
from engine.siege.maps import river_map
from engine.siege.upgrades import choose_upgrade, offered_upgrades
from game.settings import HOME_VARIABLE, Settings, save_settings
from tests.support import surface
from tests.support.samples import SAVED

_BASE = Scenario(
    rows=("......2.....", "......2.....", "............", "......2.....", "......2....."),
    name="Rivière fort",
    buildings=(Building("depot", 11, 0), Building("mortar", 9, 3, required=False)),
    deployments=(Deployment("archer", 0, 0, 2), Deployment("ram", 0, 4, time=1.5)),
)
SCENARIO = replace(
    _BASE,
    unit_types=_BASE.unit_types | {"ram": UnitType(2, 40, 900, range=1.5, wall_dps=300)},
    building_types=_BASE.building_types | {"mortar": BuildingType(2, 500, 6, 5, min_range=2, splash=1)},
)
HOLD = Level(
    "hold",
    SCENARIO,
    Challenge(
        "hold",
        hint="Shut it.",
        guided=True,
        time_limit=60,
        zones=(Zone(4, 0, 4, 5),),
        budget=20,
        prices={"stone": 2},
        stars=(5, 6, 7),
        dial=Dial(6, 0, 1, 2, least=100, most=500, step=50, price=1),
    ),
    Attempt(pieces=(Piece("stone", 6, 2),), strength=200),
)
STORM = Level(
    "storm",
    SCENARIO,
    Challenge("storm", zones=(Zone(0, 0, 2, 5),)),
    Attempt(landings=((1, 1), (1, 3)), orders=(Order(1, ((11, 0),)), Order(2, ((6, 3), (11, 0)), tick=50))),
)
"""These three are what the pinned files must read as, so a release may add others but never change them."""
BUILT_IN_LEVEL = "mind-the-gap"


def _unusual_settings():
    """Nothing has its default, so a value that is not read would show."""
    switches = {name: not value for name, value in asdict(Settings()).items() if type(value) is bool}
    others = {"volume": 0.25, "music_volume": 0.75, "shown_panels": "right", "last_tab": "Siege"}
    return Settings(1280, 720, recent_files=["maps/Rivière.toml"], **others, **switches)


def _siege_game():
    game = replace(new_campaign(river_map(), "hard", 11, map_kind="river", endless=True), wave=1)
    game = choose_upgrade(game, offered_upgrades(game)[0])
    game = construction.build_gun(game, "mortar", (34, 10))
    game = construction.pour_tar(construction.build_gate(game, (32, 14)), [(31, 14)])
    fallen = {"ruins": (Ruin(32, 15, "2"),), "wrecks": (Building("cannon", 34, 17),)}
    return replace(game, gold=124, score=650, kills=22, ticks=1817, is_ranked=False, **fallen)


def _result_of(level, attempt):
    result = replay(level, attempt)
    return SharedLevel(level, attempt, (Finish(result.outcome, result.ticks),))


def _write_codes(folder):
    from game.sharing.card import save_card

    planners = ("classic", "army")
    battles = [Battle(SCENARIO, planner) for planner in planners]
    for battle in battles:
        battle.run()
    shared = {
        "map": SharedMap(SCENARIO),
        "map-result": SharedMap(SCENARIO, planners, tuple(map(finish_of, battles))),
        "hold-base": SharedLevel(HOLD, HOLD.solution),
        "hold-result": _result_of(HOLD, HOLD.solution),
        "storm-result": _result_of(STORM, STORM.solution),
        "built-in-result": _result_of(built_in(BUILT_IN_LEVEL), Attempt()),
    }
    for name, each in shared.items():
        _write(folder / f"{name}.txt", encode(each) + "\n")
    save_card(Image.new("RGB", (1, 1)), encode(shared["hold-result"]), folder / "card.png")


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _write_saved_files(folder):
    (folder / "recovery").mkdir(parents=True)
    save(SCENARIO, folder / "scenario.toml")
    save(replace(SCENARIO, stacking=False), folder / "recovery/5d0c1e7a9b21.toml")
    for level in (HOLD, STORM):
        _write(folder / f"{level.id}.toml", dumps_level(level))
    os.environ[HOME_VARIABLE] = str(folder)
    save_settings(_unusual_settings())
    progress = Progress(folder)
    progress.add(BUILT_IN_LEVEL, Record("hold", 3, None, HOLD.solution))
    progress.add("daily-2027-01-02", Record("storm", 2, 456, STORM.solution))
    game = _siege_game()
    saves.save_game(game, folder / "siege-game.json")
    saves.save_scores({game.level: 2450, game.record_key: 9100}, folder / "siege-scores.json")
    _write_codes(folder / "codes")


def pin():
    version = tomllib.loads((surface.ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    if importlib.metadata.version("breachline") != version:
        sys.exit(f"Codes name the installed version, which is not {version}. Run `uv sync` first.")
    release = version.rpartition(".")[0]
    shutil.copyfile(surface.LISTING, SAVED / f"public/{release}.txt")
    shutil.rmtree(SAVED / release, ignore_errors=True)
    _write_saved_files(SAVED / release)


if __name__ == "__main__":
    pin()
