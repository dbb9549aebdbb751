"""The wheels, built for this system and installed as a user would. The first run downloads the linker."""

import os
import subprocess
import sys
import zipfile

import extension
import pytest
import wheels
from folders import ROOT
from linking import uv
from systems import SYSTEMS, this_system

from engine.kernels.jit.catalogue import find_kernels
from tests.support.surface import public_packages

# The first test also compiles every kernel for the wheels' processor, and downloads the linker.
pytestmark = [pytest.mark.xdist_group("wheels"), pytest.mark.timeout(1800)]

ENGINE_HASHES = """
import hashlib, sys
import numpy as np
import engine
from engine.battle import Battle, planner_names
from engine.crowd import Crowd
from engine.scenario import editing, load
from engine.scenario.generators import FAMILIES, generate

scenarios = [load("under-the-guns"), *(generate(family, 3) for family in FAMILIES if family != "plain")]
for scenario in scenarios:
    for planner in planner_names():
        for stacking in (True, False):
            print(Battle(editing.set_stacking(scenario, stacking), planner).run(40).state_hash)
grid = engine.NavGrid(np.random.default_rng(0).uniform(1, 3, (64, 64)))
crowd = Crowd(grid)
units = crowd.add(np.random.default_rng(1).uniform(1, 20, (200, 2)))
crowd.travel(units, (60, 60))
crowd.wander(units[::2])
for _ in range(200):
    crowd.step(1 / 30)
print(hashlib.sha256(crowd.positions.tobytes()).hexdigest(), grid.find_path((0, 0), (63, 63), "hpa").cost.hex())
"""
HASHES = f"""{ENGINE_HASHES}
from engine.challenges.catalogue import built_in
from engine.challenges.replay import replay
from engine.siege.campaign import new_campaign
from engine.siege.maps import river_map
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import play
campaign = new_campaign(river_map(), "hard", 0)
print(play(SCRIPTS["sensible"](campaign.map), campaign).state_hash)
print(replay(built_in("two-fronts"), built_in("two-fronts").solution).state_hash)
print("llvmlite" in sys.modules)
"""
IMPORT_EVERYTHING = """
import importlib, pkgutil
import engine
for module in pkgutil.walk_packages(engine.__path__, "engine."):
    print(importlib.import_module(module.name).__name__)
"""
TEN_LINE_GAME = """
import numpy as np
import engine
from engine.battle import Battle
from engine.scenario import load
engine.warm_up()
walls = np.zeros((20, 20))
walls[:18, 10] = 100
path = engine.NavGrid(np.ones((20, 20)), wall_hp=walls).find_path((5, 2), (15, 2), speed=2.5, dps=50)
print(path.cost, path.breaks, Battle(load("l-corner")).run().outcome)
"""


def output(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def megabytes(files):
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    return {
        product.name: wheels.build_wheel(product, this_system(), folder) for product in (wheels.GAME, wheels.ENGINE)
    }


def new_python(venv, *install_arguments):
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, *install_arguments)
    return venv / ("Scripts" if sys.platform == "win32" else "bin") / "python"


@pytest.fixture(scope="module")
def engine_python(built, tmp_path_factory):
    """A Python with the engine's wheel, PyInstaller, and nothing else."""
    return new_python(tmp_path_factory.mktemp("venv"), built["breachline-engine"], "pyinstaller")


def test_the_extension_and_the_cached_kernels_give_the_same_state_hashes(built, engine_python, tmp_path):
    python = new_python(tmp_path / "venv", "--no-deps", built["breachline"], *wheels.ENGINE.libraries)
    *ahead, ahead_needs_llvm = output(python, "-c", HASHES, cwd=tmp_path).split()
    *cached, cached_needs_llvm = output(sys.executable, "-c", HASHES, cwd=ROOT).split()
    assert ahead == cached and len(set(ahead)) > 50
    assert (ahead_needs_llvm, cached_needs_llvm) == ("False", "True")
    assert output(engine_python, "-c", ENGINE_HASHES, cwd=tmp_path).split() == cached[:-2]


def test_every_module_of_the_engines_wheel_imports_and_finds_its_kernels(engine_python, tmp_path):
    modules = output(engine_python, "-c", IMPORT_EVERYTHING, cwd=tmp_path).split()
    assert {package.__name__ for package in public_packages()} <= {"engine", *modules}


def test_a_ten_line_game_freezes_with_no_options(engine_python, tmp_path):
    (tmp_path / "tiny.py").write_text(TEN_LINE_GAME)
    output(engine_python, "-m", "PyInstaller", "--log-level=ERROR", "tiny.py", cwd=tmp_path)
    assert output(tmp_path / "dist" / "tiny" / "tiny", cwd=tmp_path) == "6.0 [(10, 2)] won\n"


def test_the_engine_installs_small_with_no_game_and_no_compiler(built, tmp_path):
    uv(
        "pip",
        "install",
        "--python",
        sys.executable,
        "--compile-bytecode",
        "--target",
        tmp_path,
        built["breachline-engine"],
    )
    names = {path.name.split("-")[0] for path in tmp_path.glob("*.dist-info")}
    assert names == {"breachline_engine", "msgspec", "numpy", "tomli_w"} and not (tmp_path / "game").exists()
    assert megabytes(file for file in tmp_path.rglob("*") if "numpy" not in file.relative_to(tmp_path).parts[0]) < 5


def test_the_games_wheel_holds_every_kernel_and_no_trace_of_the_compiler_or_the_builder(built):
    with zipfile.ZipFile(built["breachline"]) as wheel:
        names = wheel.namelist()
        (library,) = (wheel.read(name) for name in names if name.endswith((".so", ".pyd")))
        (metadata,) = (wheel.read(name).decode() for name in names if name.endswith("METADATA"))
    assert all(listed.kernel.function.symbol.encode() in library for listed in find_kernels(["engine", "game"]))
    assert not [name for name in names if "/jit/" in name or "/compiler/" in name]
    assert "Requires-Dist: arcade" in metadata and "Requires-Dist: numba" not in metadata
    assert str(ROOT).encode() not in library and b"site-packages" not in library


def test_the_games_wheel_holds_every_data_file_and_the_predrawn_pictures(built):
    data = {file.relative_to(ROOT).as_posix() for file in (ROOT / "engine").rglob("*.toml")}
    assert {"engine/challenges/levels/citadel.toml", "engine/scenario/maps/castle.toml"} <= data
    with zipfile.ZipFile(built["breachline"]) as wheel:
        assert data | {"assets_code/predrawn.pickle.gz"} <= set(wheel.namelist())


@pytest.mark.parametrize(
    ("system", "start", "place", "machine"),
    [
        ("linux-x86_64", b"\x7fELF", 18, b"\x3e\x00"),
        ("linux-aarch64", b"\x7fELF", 18, b"\xb7\x00"),
        ("windows-x86_64", b"MZ", 120, b"PE\0\0\x64\x86"),
        ("macos-arm64", b"\xcf\xfa\xed\xfe", 4, b"\x0c\x00\x00\x01"),
    ],
)
def test_a_few_kernels_link_for_each_system(tmp_path, system, start, place, machine):
    (tmp_path / "engine" / "kernels").mkdir(parents=True)
    library = extension.build_extension(["engine.grid"], SYSTEMS[system], tmp_path).read_bytes()
    assert library.startswith(start) and library[place:].startswith(machine) and b"PyInit__compiled" in library
