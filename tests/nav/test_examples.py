import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
CHASE = """
import horde
game = horde.Horde()
for _ in range(400):
    game.on_update(0.05)
game.on_draw()
print((game.units // horde.TILE == (24, 16)).all())
"""


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=EXAMPLES, capture_output=True, text=True, check=True).stdout


def test_only_the_ogre_breaks_through():
    scout, ogre = python("breaking_walls.py").splitlines()
    assert scout.endswith("broken: 0")
    assert ogre == "The ogre arrives after 12.0 s. Walls broken: 1"


def test_the_hex_army_uses_both_forts():
    said = python("hex_army.py")
    assert "(4, 9) goes to (1, 1)" in said
    assert "(15, 0) goes to (18, 10)" in said


@pytest.mark.skipif(not (os.environ.get("DISPLAY") or os.environ.get("CI")), reason="needs OpenGL")
def test_the_horde_reaches_its_goal():
    assert python("-c", CHASE) == "True\n"


def test_importing_the_engine_loads_nothing_heavy():
    assert python("-c", "import engine, sys; print({'numpy', 'numba', 'arcade'} & set(sys.modules))") == "set()\n"
