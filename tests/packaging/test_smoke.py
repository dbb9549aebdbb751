import os
import sys

import pytest
import smoke
from PIL import Image


@pytest.mark.parametrize(
    "code", ["print('ready'); raise SystemExit(3)", "print('other')", "print('ready', 'Traceback in a thread')"]
)
def test_a_wrong_status_or_answer_fails(tmp_path, code):
    with pytest.raises(smoke.SmokeFailure):
        smoke.Program([sys.executable, "-c", code], tmp_path, os.environ).run(says="ready")


def test_a_newly_compiled_kernel_fails(tmp_path):
    (tmp_path / "shipped.nbc").touch()
    before = smoke.stamps(tmp_path)
    smoke.check_untouched(tmp_path, before)
    (tmp_path / "fresh.nbc").touch()
    with pytest.raises(smoke.SmokeFailure, match=r"fresh\.nbc"):
        smoke.check_untouched(tmp_path, before)


def test_a_blank_frame_fails(tmp_path):
    Image.new("RGB", (64, 64), "navy").save(tmp_path / "frame.png")
    with pytest.raises(smoke.SmokeFailure, match="blank"):
        smoke.check_drawn(tmp_path / "frame.png")
