"""Every line of a release's public.txt still holds: it is in today's, or today's only adds to it."""

import ast
import re

import pytest

from tests.support import surface
from tests.support.samples import SAVED


def parameters(signature):
    """The parameters that can be given by position, and those only by name, each as (name, default or None)."""
    arguments = ast.parse(f"def f{signature}: pass").body[0].args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    return [
        [(name.arg, value and ast.unparse(value)) for name, value in zip(names, values, strict=True)]
        for names, values in ((arguments.args, defaults), (arguments.kwonlyargs, arguments.kw_defaults))
    ]


def extends_signature(new, old):
    (new_placed, new_named), (old_placed, old_named) = parameters(new), parameters(old)
    added = {*new_placed, *new_named} - {*old_placed, *old_named}
    keeps_all = new_placed[: len(old_placed)] == old_placed and {*old_named} <= {*new_placed, *new_named}
    returns_the_same = new.rpartition("->")[2] == old.rpartition("->")[2]
    return keeps_all and returns_the_same and all(default for _, default in added)


def extends(new, old):
    """Whether all that the old line allowed, the new one does."""
    if new == old:
        return True
    (new_name, new_rest), (old_name, old_rest) = (re.fullmatch(r"([\w.]+)(.*)", line).groups() for line in (new, old))
    if new_name != old_name:
        return False
    if " -> " in old_rest and " -> " in new_rest:
        return extends_signature(new_rest, old_rest)
    if old_rest.startswith(" = Literal["):
        return {*re.findall("'.*?'", old_rest)} <= {*re.findall("'.*?'", new_rest)}
    if old_name == "breachline":  # A flag may gain choices.
        (new_flag, _, new_choices), (old_flag, _, old_choices) = new.partition(" ("), old.partition(" (")
        return new_flag == old_flag and {*re.findall(r"[\w-]+", old_choices)} <= {*re.findall(r"[\w-]+", new_choices)}
    return new_rest.startswith(f"{old_rest} = ") or (not old_rest and new_rest.startswith(": "))


@pytest.mark.parametrize("pinned", sorted((SAVED / "public").glob("*.txt")), ids=lambda path: path.stem)
def test_nothing_public_is_dropped_or_narrowed(pinned):
    today, released = (re.findall(r"(?m)^\w.*", path.read_text("utf-8")) for path in (surface.LISTING, pinned))
    assert [old for old in set(released) - set(today) if not any(extends(new, old) for new in today)] == []


@pytest.mark.parametrize(
    ("new", "holds"),
    [
        ("f(a: int, b: int=1, d: int=0, *, c: int=2, e: int=0) -> int", True),
        ("f(a: int, b: int=1, *, c: int=2, e: int) -> int", False),
        ("f(a: int, d: int=0, b: int=1, *, c: int=2) -> int", False),
        ("f(a: int, b: int=5, *, c: int=2) -> int", False),
        ("f(a: int, b: int=1) -> int", False),
        ("f(a: int, b: int=1, *, c: int=2) -> int | None", False),
    ],
)
def test_only_optional_parameters_may_be_added(new, holds):
    assert extends(new, "f(a: int, b: int=1, *, c: int=2) -> int") == holds
