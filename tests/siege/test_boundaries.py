"""Siege is an ordinary client of `Raid`. A contract in pyproject.toml checks its imports."""

import ast
from importlib import resources

import pytest

from engine.planners.army.districts import layout
from engine.scenario import editing
from engine.siege.map_import import MAX_BUILDINGS, MAX_CELLS, MAX_SIDE_CELLS
from engine.sim.site import new_site


def private_attributes_of_others(source):
    """Each use of a private attribute of anything but `self`."""
    for node in ast.walk(ast.parse(source)):
        is_private = isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.endswith("__")
        if is_private and ast.unparse(node.value) != "self":
            yield ast.unparse(node)


def test_the_scan_finds_a_private_attribute():
    assert list(private_attributes_of_others("self._raid._world.tick")) == ["self._raid._world"]


@pytest.mark.parametrize("package", ["engine.siege", "game.siege"])
def test_siege_uses_no_private_attribute_of_another_object(package):
    files = list(resources.files(package).rglob("*.py"))
    assert files
    for file in files:
        assert list(private_attributes_of_others(file.read_text(encoding="utf-8"))) == [], file


def test_the_largest_map_fits_in_one_of_the_armys_districts():
    largest = editing.blank(MAX_SIDE_CELLS, MAX_CELLS // MAX_SIDE_CELLS)
    assert len(new_site(largest).graph.access) <= layout.MAX_CELLS
    assert MAX_BUILDINGS <= layout.MAX_BUILDINGS
