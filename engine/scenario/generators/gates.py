"""A valley whose walls change during the battle."""

from engine.grid.kinds import DEFAULT
from engine.scenario.generators import landscape
from engine.scenario.generators.map_builder import MapBuilder, around
from engine.scenario.model import Edit, Scenario

_WALL_COLUMNS = (10, 21, 32)
_NEW_WALL_COLUMN = 42
_CLIFF_CELLS = 3
_LAST_EDIT_SECONDS = 30
_SECONDS_PER_NEW_WALL = 0.5


def gates(seed: int) -> Scenario:
    """52 by 32 cells: three walls with gates that open and shut, a fourth being built, and 6 to 24 units."""
    builder = MapBuilder(52, 32, f"gates {seed}")
    random = builder.random
    landscape.scatter(builder, landscape.TREES, 0.14, 6)
    landscape.scatter(builder, landscape.PUDDLES, 0.04, 4)
    _raise_cliffs(builder)
    top = _CLIFF_CELLS + 1
    bottom = builder.height - 1 - top
    for x in _WALL_COLUMNS:
        _build_gated_wall(builder, x, top, bottom)
        for _ in range(random.randint(1, 3)):
            builder.build(random.choice(("depot", "tower")), (x + 3, top, x + 8, bottom))
    _schedule_new_wall(builder)
    keep = around(_NEW_WALL_COLUMN + 5, random.randint(top + 3, bottom - 3), 2)
    builder.fill(keep, DEFAULT.letter)
    builder.build("hq", keep)
    for y in random.sample(range(top + 1, bottom, 4), 2):
        builder.fill(around(2, y, 1), DEFAULT.letter)
        builder.land_group(2, y, units=random.randint(3, 12))
    builder.edits.sort(key=lambda edit: edit.time)
    return builder.scenario(f"gates-{seed}", "Gates open and shut, and a new wall goes up, while the battle runs.")


def _raise_cliffs(builder: MapBuilder) -> None:
    """Line the top and bottom edges with rock of uneven depth."""
    heights = landscape.value_noise(builder, 5)
    for x in range(builder.width):
        builder.fill((x, 0, x, int(heights[0, x] * _CLIFF_CELLS)), landscape.BOULDERS)
        depth = int(heights[-1, x] * _CLIFF_CELLS)
        builder.fill((x, builder.height - 1 - depth, x, builder.height - 1), landscape.BOULDERS)


def _rows_between_cliffs(builder: MapBuilder, x: int) -> list[int]:
    return [y for y in range(builder.height) if builder.letters[y, x] != landscape.BOULDERS]


def _build_gated_wall(builder: MapBuilder, x: int, top: int, bottom: int) -> None:
    """Build a wall from cliff to cliff, with two gates that each keep their own time."""
    random = builder.random
    builder.letters[_rows_between_cliffs(builder, x), x] = random.choice(builder.walls[3:])
    gate_letter = random.choice(builder.walls[1:3])
    middle = builder.height // 2
    for y in (random.randint(top, middle - 3), random.randint(middle + 1, bottom - 1)):
        is_open = random.random() < 0.5
        builder.fill((x, y, x, y + 1), DEFAULT.letter if is_open else gate_letter)
        period_seconds = random.randint(3, 8)
        for seconds in range(random.randint(1, period_seconds), _LAST_EDIT_SECONDS + 1, period_seconds):
            is_open = not is_open
            letter = DEFAULT.letter if is_open else gate_letter
            builder.edits += [Edit(float(seconds), x, row, letter) for row in (y, y + 1)]


def _schedule_new_wall(builder: MapBuilder) -> None:
    """Add the edits that build a wall cell by cell, from one cliff to the other."""
    random = builder.random
    rows = _rows_between_cliffs(builder, _NEW_WALL_COLUMN)
    if random.random() < 0.5:
        rows.reverse()
    letter = random.choice(builder.walls[1:3])
    start_seconds = random.randint(4, 12)
    for index, y in enumerate(rows):
        builder.edits.append(Edit(start_seconds + index * _SECONDS_PER_NEW_WALL, _NEW_WALL_COLUMN, y, letter))
