"""The manual's Python examples and `breachline` commands run, the commands on less work than they ask for."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from engine.planners import registry
from game.cli import main
from tests.support.marks import needs_egl
from tests.support.samples import SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FILES = {"mine.toml": ".toml", "maps/a.toml": ".toml", "dungeon.map": ".map", "town.tmx": ".tmx"}
LESS_WORK = {
    "bench": "--quick",
    "compare": "--max-seconds 0.2 --jobs 1",
    "oracle": "--maps 1",
    "profile": "--frames 2 --headless",
    "record": "--max-seconds 1 --width 480 --headless",
    "run": "--max-seconds 1",
    "siege": "--script idle --level easy --seeds 1",
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands():
    """The arguments of each one in a block or in a sentence. With none, it is the window, which has its own tests."""
    for text in PAGES.values():
        lines = "".join(blocks(text, "sh")).splitlines() + re.findall(r"`([^`\n]+)`", text)
        for line in lines:
            if found := re.fullmatch(r"(?:uv run (?:--group \w+ )?)?breachline +([^#> ][^#>]*).*", line):
                yield re.sub(r"\b(MAP|FILE)\b(\.\.\.)?", "l-corner", re.sub(r"[][]", "", found[1])).strip()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Holds the files that the manual speaks of, and has its example planner installed."""
    monkeypatch.chdir(tmp_path)
    for name in ("maps", "docs/images"):
        (tmp_path / name).mkdir(parents=True)
    for name, suffix in FILES.items():
        (tmp_path / name).write_text(SAMPLES[suffix], encoding="utf-8")
    exec(blocks(PAGES["comparing.md"], "python")[0], names := {"__name__": __name__})
    monkeypatch.setitem(registry._BUILT_IN, "weakest", names["Weakest"])


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if blocks(text, "python")])
def test_the_examples_run(folder, page):
    names = {"__name__": __name__}
    for example in blocks(PAGES[page], "python"):
        exec(compile(example, page, "exec"), names)


def shortened(command):
    name, *given = shlex.split(command)
    if name in ("play", "l-corner") or (name in ("run", "generate", "import") and not given):  # a window, or a mention
        given.append("--help")
    return [name, *given, *LESS_WORK.get(name, "").split(), *["--maps", "1"] * ("--generate" in given)]


COMMANDS = [shortened(command) for command in sorted(set(commands()))]


@pytest.mark.parametrize("arguments", [each for each in COMMANDS if "--headless" not in each], ids=" ".join)
def test_the_command_runs(folder, arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(arguments)


@needs_egl
def test_the_commands_that_draw_run(folder):
    """In a process of their own, since one draws either through EGL or on a screen."""
    drawing = [each for each in COMMANDS if "--headless" in each]
    code = f"from game.cli.app import app\nfor each in {drawing}: assert not app(each, standalone_mode=False), each"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Path("battle.gif").exists() and Path("frames.csv").exists()


def test_the_readmes_example_gives_what_its_comment_says():
    exec(blocks(PAGES["README.md"], "python")[0], names := {})
    assert (names["path"].cost, names["path"].breaks) == (pytest.approx(10 / 2.5 + 100 / 50), [(10, 2)])


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    base = ROOT if page == "README.md" else ROOT / "docs"
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", PAGES[page]):
        assert (base / (file or page)).exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[Path(file or page).name])
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
