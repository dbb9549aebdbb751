"""Caves in solid rock, joined by corridors that have walls across them."""

import itertools
from random import Random

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around
from engine.scenario.model import Scenario

_Cell = tuple[int, int]
_Link = tuple[_Cell, _Cell]
"""Two neighbouring caves, each as its column and row. The first is to the left of the second, or above it."""

_SPACING_CELLS = 12
_LOOP_CHANCE = 0.3
_WALL_CHANCE = 0.6
_MUD_CHANCE = 0.25
_BUILDING_TYPES = ("depot", "depot", "tower")


def tunnels(seed: int) -> Scenario:
    """Up to 72 by 48 cells: 12 to 24 caves, buildings in half of them, and 6 to 30 units."""
    layout = Random(f"tunnels layout {seed}")
    columns = layout.randint(4, 6)
    rows = layout.randint(3, 4)
    builder = MapBuilder(columns * _SPACING_CELLS, rows * _SPACING_CELLS, f"tunnels {seed}")
    random = builder.random
    builder.fill(builder.whole, landscape.BOULDERS)
    centres = {cave: _dig_cave(builder, cave) for cave in itertools.product(range(columns), range(rows))}
    for first, second in _links(builder, list(centres)):
        _dig_corridor(builder, centres[first], centres[second], runs_across=first[1] == second[1])
    caves = random.sample(list(centres.values()), len(centres))
    for _ in range(random.randint(2, 3)):
        builder.land_group(*caves.pop(), units=random.randint(3, 10))
    builder.build("hq", around(*caves.pop(), 1))
    for x, y in caves[: len(centres) // 2 - 1]:
        builder.build(random.choice(_BUILDING_TYPES), around(x, y, 1))
    return builder.scenario(f"tunnels-{seed}", "Caves in the rock, and corridors with walls across them.")


def _dig_cave(builder: MapBuilder, cave: _Cell) -> _Cell:
    """Dig two discs that overlap, and return the centre of the first."""
    random = builder.random
    x, y = (index * _SPACING_CELLS + _SPACING_CELLS // 2 + random.randint(-1, 1) for index in cave)
    builder.fill_disc(x + random.randint(-1, 1), y + random.randint(-1, 1), 2.3, DEFAULT.letter)
    builder.fill_disc(x, y, random.choice((2.3, 2.9, 3.2)), DEFAULT.letter)
    return x, y


def _links(builder: MapBuilder, caves: list[_Cell]) -> list[_Link]:
    """A random spanning tree, by Kruskal's algorithm, and a few more links that make loops."""
    possible = [((x, y), other) for x, y in caves for other in ((x + 1, y), (x, y + 1)) if other in caves]
    builder.random.shuffle(possible)
    group_of = {cave: cave for cave in caves}
    links = []
    for first, second in possible:
        kept = group_of[first]
        merged = group_of[second]
        if kept != merged or builder.random.random() < _LOOP_CHANCE:
            links.append((first, second))
            group_of = {cave: kept if group == merged else group for cave, group in group_of.items()}
    return links


def _dig_corridor(builder: MapBuilder, start: _Cell, end: _Cell, runs_across: bool) -> None:
    """Dig a corridor with a kink in the middle. One that runs down the map is dug across its transpose."""
    random = builder.random
    letters = builder.letters if runs_across else builder.letters.T
    left, left_row = start if runs_across else start[::-1]
    right, right_row = end if runs_across else end[::-1]
    width = random.choice((1, 2, 2))
    kink = (left + right) // 2
    letters[left_row : left_row + width, left:kink] = DEFAULT.letter
    letters[right_row : right_row + width, kink : right + 1] = DEFAULT.letter
    top, bottom = sorted((left_row, right_row))
    floor = landscape.PUDDLES if random.random() < _MUD_CHANCE else DEFAULT.letter
    letters[top : bottom + width, kink : kink + width] = floor
    if random.random() < _WALL_CHANCE:
        letters[left_row : left_row + width, kink - 1] = random.choice(builder.walls[:4])
