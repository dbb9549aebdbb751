"""The API reference is up to date, and explains every public name and argument."""

import pytest

from tests.support import reference, surface

PACKAGES = [package.__name__ for package in surface.public_packages()]


@pytest.fixture(scope="module")
def entries():
    return reference.entries()


def test_the_page_is_up_to_date():
    advice = "Run: uv run python -m tests.support.reference"
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), advice


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_described(entries, package):
    own = [entry for entry in entries if entry.package == package]
    assert own
    assert [entry.name for entry in own if not entry.docstring or entry.docstring.startswith((">>>", "Args:"))] == []


@pytest.mark.parametrize("package", PACKAGES)
def test_the_documented_arguments_are_the_real_ones(entries, package):
    own = [entry for entry in entries if entry.package == package]
    mismatches = {entry.name: set(entry.arguments) ^ set(entry.documented_arguments) for entry in own}
    assert {name: arguments for name, arguments in mismatches.items() if arguments} == {}
