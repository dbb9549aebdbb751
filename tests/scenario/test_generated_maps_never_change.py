"""A family and a seed name one map for ever. If a test here fails, mend the generator, not the hash."""

import hashlib

import pytest

from engine.scenario import dumps
from engine.scenario.generators import FAMILIES, city, generate

SEEDS = (-3, 0, 1, 2, 7, 1_000, 2**40)
FAMILY_HASHES = {
    "skirmish": "9acacecb3547f9b1",
    "base": "efad41c27fc27203",
    "battery": "680d99a3fdf3b4f3",
    "fort": "e3f5a349499d85b7",
    "city": "945c500afe2129f2",
    "tunnels": "cdc564af64cfea62",
    "rooms": "4df603a8aac350d8",
    "outposts": "1e0150b7152d8446",
    "village": "197e860c25991c4d",
    "plain": "c24a157bd51a0ba0",
    "trickle": "214a73b37bbf41cd",
    "gates": "fe3bc7e718550fb3",
    "arms": "d36c313b90f1be34",
}
CITY_HASHES_BY_UNITS = {
    1: "f4a10b7cf0687606",
    600: "f8fe26735f08e468",
    2_500: "73e319cfcdeb8bb7",
    10_000: "c456b989fc52a99c",
    100_000: "cd32b0dea23b68c3",
}


def hash_of(scenarios):
    return hashlib.sha256("".join(map(dumps, scenarios)).encode()).hexdigest()[:16]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_the_maps_that_it_always_gave(family):
    assert hash_of(generate(family, seed) for seed in SEEDS) == FAMILY_HASHES[family]


@pytest.mark.parametrize("units", CITY_HASHES_BY_UNITS)
def test_a_city_of_any_size_is_the_one_that_it_always_was(units):
    assert hash_of(city(seed, units) for seed in (0, 5)) == CITY_HASHES_BY_UNITS[units]
