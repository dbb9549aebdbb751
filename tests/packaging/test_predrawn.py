import gzip
import pickle
import subprocess
import sys

import numpy as np
import pytest
from folders import ROOT

from assets_code import canvas, icon, predrawn, tiles, walls


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    file = tmp_path_factory.mktemp("art") / "pictures.gz"
    subprocess.run([sys.executable, ROOT / "build" / "predraw.py", file], check=True)
    return pickle.loads(gzip.decompress(file.read_bytes()))


def test_every_stored_picture_is_the_one_that_would_be_drawn(stored):
    from assets_code import buildings, damage, effects, units, weapons

    functions = {
        name: its
        for module in (buildings, damage, effects, icon, tiles, units, walls, weapons)
        for name, its in vars(module).items()
    }
    assert len(stored) > 100
    for call, (shape, data) in stored.items():
        picture = np.asarray(eval(call, functions))
        assert (picture.shape, picture.tobytes()) == (shape, data), call


def test_a_stored_picture_is_not_drawn_and_any_other_is(stored, monkeypatch):
    drawn = icon.icon_image(64)
    monkeypatch.setattr(predrawn, "_stored", lambda: stored)
    monkeypatch.setattr(canvas.Canvas, "__init__", lambda *_, **__: 1 / 0)
    found = icon.icon_image.__wrapped__(64)
    assert (found.mode, found.tobytes()) == ("RGBA", drawn.tobytes())
    with pytest.raises(ZeroDivisionError):
        icon.icon_image.__wrapped__(65)
