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


def test_a_file_written_to_the_programs_folder_fails(tmp_path):
    (tmp_path / "shipped.txt").touch()
    before = smoke.stamps(tmp_path)
    smoke.check_untouched(tmp_path, before)
    (tmp_path / "fresh.txt").touch()
    with pytest.raises(smoke.SmokeFailure, match=r"fresh\.txt"):
        smoke.check_untouched(tmp_path, before)


def test_a_blank_frame_fails():
    with pytest.raises(smoke.SmokeFailure, match="blank"):
        smoke.check_drawn(Image.new("RGB", (64, 64), "navy"), "the frame")
