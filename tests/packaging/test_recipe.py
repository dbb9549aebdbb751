import re
import tomllib
from pathlib import Path

import notices
import pytest
import recipe
from folders import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from engine.challenges.catalogue import LEVEL_IDS
from engine.scenario import ready_maps
from engine.siege.rulebook import VERSION_1_0


@pytest.mark.parametrize(
    ("name", "source", "kept"),
    [
        ("libstdc++.so.6", "/lib/x86_64-linux-gnu/libstdc++.so.6", False),
        ("libX11.so.6", "/usr/lib64/libX11.so.6", False),
        ("libffi.so.8", "/lib/x86_64-linux-gnu/libffi.so.8", True),
        ("libpython3.11.so.1.0", "/usr/lib/x86_64-linux-gnu/libpython3.11.so.1.0", True),
        ("pillow.libs/libfreetype-08.so.6", "/usr/lib/python3/pillow.libs/libfreetype-08.so.6", True),
        ("_chipmunk.abi3.so", "/env/pymunk/_chipmunk.abi3.so", False),
        ("pymunk/_chipmunk.abi3.so", "/env/pymunk/_chipmunk.abi3.so", True),
        ("arcade/VERSION/VERSION", "/env/arcade/VERSION", False),
    ],
)
def test_what_is_left_out(name, source, kept):
    assert recipe.wanted((name, source, "BINARY")) is kept


def test_the_data_exists_and_holds_every_ready_map_level_and_rulebook():
    files = {name: Path(source) for name, source, _ in recipe.data_files()}
    assert all(source.is_file() for source in files.values())
    assert {f"engine/scenario/maps/{name}.toml" for name in ready_maps()} <= files.keys()
    assert {f"engine/challenges/levels/{level_id}.toml" for level_id in LEVEL_IDS} <= files.keys()
    assert f"engine/siege/rulebooks/{VERSION_1_0}.toml" in files


def test_modules_that_are_imported_late_are_named():
    assert {"game.sandbox.tab", "game.window", "engine"} <= set(recipe.hidden_modules())


def test_the_release_pins_every_dependency_within_its_bounds():
    lines = (ROOT / "build" / "constraints.txt").read_text().splitlines()
    pins = dict(match.groups() for line in lines if (match := re.match(r"([\w-]+)==(\S+)", line)))
    # The release pins an older Typer than the one installed, and that needs other libraries.
    assert notices.dependencies("breachline").keys() - notices.dependencies("typer").keys() <= pins.keys()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for needed in map(Requirement, project["project"]["dependencies"] + project["dependency-groups"]["package"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_notices_cover_indirect_libraries_and_fonts_but_not_test_tools():
    text = notices.notices()
    titles = re.findall(r"^={100}\n(\S+).*\n={100}$", text, re.MULTILINE)
    assert {"Python", "llvmlite", "pyglet", "arcade", "Roboto", "Font"} <= set(titles)
    assert "pytest" not in titles
    assert "SIL OPEN FONT LICENSE" in text and "Inconsolata" not in text
    assert "Omar Cornut" in text and "Dear ImGui Test Engine License" in text


def test_the_kept_licences_are_of_the_pinned_versions():
    pins = (ROOT / "build" / "constraints.txt").read_text().split()
    kept = ["==".join(file.stem.rsplit("-", 1)) for file in (ROOT / "build" / "licences").iterdir()]
    assert len(kept) == 1 and set(kept) <= set(pins)
