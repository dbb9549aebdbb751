import shutil
import subprocess
import sys
from pathlib import Path

import PIL
import pytest
from slimming import slim


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux libraries are slimmed")
def test_libraries_that_were_patched_to_find_one_another_shrink_and_still_work(tmp_path):
    for name in ("PIL", "pillow.libs"):
        shutil.copytree(Path(PIL.__file__).parents[1] / name, tmp_path / name)
    libraries = list(tmp_path.rglob("*.so*"))
    before = sum(file.stat().st_size for file in libraries)
    for file in libraries:
        slim(file)
    assert sum(file.stat().st_size for file in libraries) < 0.9 * before
    script = "from PIL import Image, _imagingft; print(Image.core.__file__, Image.new('L', (4, 4), 7).histogram()[7])"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(str(tmp_path)) and done.stdout.endswith(" 16\n")


def test_another_kind_of_file_is_left_alone(tmp_path):
    (file := tmp_path / "notes.sorted").write_text("words")
    slim(file)
    assert file.read_text() == "words"
