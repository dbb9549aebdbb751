import os
import shutil

import package
from systems import LINUX_X86


def test_the_archive_unpacks_to_a_program_that_can_be_run(tmp_path, monkeypatch):
    folder = tmp_path / "breachline"
    folder.mkdir()
    (folder / "breachline").touch(0o755)
    monkeypatch.setattr(package, "DIST", tmp_path)
    shutil.unpack_archive(package._archive(folder, LINUX_X86), tmp_path / "out")
    assert os.access(tmp_path / "out" / "breachline" / "breachline", os.X_OK)
