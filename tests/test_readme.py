import re
from pathlib import Path

import pytest


def test_the_library_example_gives_what_its_comment_says():
    text = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names)
    assert (names["path"].cost, names["path"].breaks) == (pytest.approx(10 / 2.5 + 100 / 50), [(10, 2)])
