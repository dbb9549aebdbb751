"""Only the registry names a cell kind, so a new terrain needs no change anywhere else."""

import ast
from pathlib import Path

import pytest

from engine.battle import Battle
from engine.grid.kinds import BLOCKED, BREAKABLE, CellKind, register_kind, registered_kinds, unregister_kind
from tests.support.referee import judge, record
from tests.support.scenes import scene

ROOT = Path(__file__).parents[2]
NAMES = {kind.name for kind in registered_kinds().values()}
LETTERS = set(registered_kinds())
# A letter is also punctuation or a number format, so it counts only in a statement about cells.
ABOUT_CELLS = {"letter", "letters", "kind", "kinds", "cell", "rows", "paint", "add_edits", "edit", "fill", "terrain"}


def words_in(node):
    names = (getattr(part, field, None) for part in ast.walk(node) for field in ("id", "attr", "arg"))
    return {word for name in names if isinstance(name, str) for word in (name.lower(), *name.lower().split("_"))}


def holds_other_letters(node):
    """Whether a node is a message, or compares numpy's one-letter code for a type."""
    if isinstance(node, ast.Compare):
        return ast.unparse(node.left).endswith("dtype.kind")
    return isinstance(node, ast.JoinedStr)


def kinds_named(source):
    tree, found = ast.parse(source), set()
    exempt = {part for node in ast.walk(tree) if holds_other_letters(node) for part in ast.walk(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and str(node.value).lower() in NAMES:
            found.add(node.value)
        elif isinstance(node, ast.Name | ast.Attribute):
            name = node.id if isinstance(node, ast.Name) else node.attr
            found |= {name} if name.isupper() and name.lower() in NAMES else set()
        elif isinstance(node, ast.Compare | ast.Call | ast.Subscript | ast.Assign) and words_in(node) & ABOUT_CELLS:
            constants = (part for part in ast.walk(node) if isinstance(part, ast.Constant) and part not in exempt)
            found |= {part.value for part in constants} & LETTERS
    return found


def test_no_module_but_the_registry_names_a_kind():
    paths = [path for package in ("engine", "game", "assets_code") for path in (ROOT / package).rglob("*.py")]
    found = {path.relative_to(ROOT).as_posix(): kinds_named(path.read_text(encoding="utf-8")) for path in paths}
    assert found.pop("engine/grid/kinds.py") >= NAMES
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("planted", "named"),
    [
        ("slow = kind.name == 'forest'", "forest"),
        ("COLOURS = {'Water': 1}", "Water"),
        ("if tile == Tiles.MUD: pass", "MUD"),
        ("if scenario.rows[y][x] == '~': pass", "~"),
        ("if kind.letter == 'f': pass", "f"),
        ("editing.paint(scenario, cells, '1')", "1"),
        ("hp = registered_kinds()['5'].hp", "5"),
    ],
)
def test_the_scan_catches_a_planted_case(planted, named):
    assert kinds_named(planted) == {named}


def test_the_scan_passes_over_numpys_type_codes():
    assert kinds_named("is_float = array.dtype.kind == 'f'") == set()


@pytest.fixture
def new_kinds():
    kinds = CellKind("q", "quicksand", cost=7), CellKind("v", "lava", BLOCKED), CellKind("h", "hedge", BREAKABLE, hp=40)
    for kind in kinds:
        register_kind(kind)
    yield
    for kind in kinds:
        unregister_kind(kind.letter)


@pytest.mark.usefixtures("new_kinds")
@pytest.mark.parametrize(
    ("drawing", "ticks"),
    [
        (".q.D", 70 + 10 + 300),
        (".q.D ...v", 15 + 10 + 300),
        (".v.D ...v", 10 + 20 + 300),
        (".h.D", 40 + 20 + 300),
    ],
)
def test_every_planner_handles_newly_registered_kinds(planner, drawing, ticks):
    scenario = scene(drawing, ("even", 0, 0))
    trace = record(Battle(scenario, planner))
    judge(scenario, trace)
    assert (trace.result.outcome, trace.result.ticks) == ("won", ticks)
