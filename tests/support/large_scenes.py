"""Maps of any size, made in code."""

import random

from msgspec.structs import replace

from engine.scenario.model import Building, Deployment, Scenario


def field(width, height, buildings, waves, cells=None, stacking=True):
    """Open ground, but for the letters in `cells` by (x, y). Buildings and waves are tuples of their fields."""
    rows = [["."] * width for _ in range(height)]
    for (x, y), letter in (cells or {}).items():
        rows[y][x] = letter
    return Scenario(
        rows=tuple(map("".join, rows)),
        stacking=stacking,
        buildings=tuple(Building(*fields) for fields in buildings),
        deployments=tuple(Deployment(*fields) for fields in waves),
    )


def ring(x, y, radius, letter):
    """The cells of a square wall round a cell."""
    span = range(-radius, radius + 1)
    return {(x + dx, y + dy): letter for dx in span for dy in span if radius in (abs(dx), abs(dy))}


def plots(count, seed, pitch=8):
    """The centres of the first plots of a town that is eight plots wide, each moved a little."""
    dice = random.Random(seed)
    corners = ((pitch * (plot % 8 + 1), pitch * (plot // 8 + 1)) for plot in range(count))
    return [(x + dice.randint(0, 1), y + dice.randint(0, 1)) for x, y in corners]


def town(buildings, units, seed=0, stacking=True, hp=None):
    """Depots, every third one in a walled yard. The army lands in three parts along the top."""
    centres = plots(buildings, seed)
    walls = {cell: letter for x, y in centres[::3] for cell, letter in ring(x, y, 2, "2").items()}
    names = ("balanced", "heavy", "fast")
    waves = [(name, 10 + 25 * part, 0, (units + 2 - part) // 3) for part, name in enumerate(names)]
    return field(72, centres[-1][1] + 6, [("depot", x, y, hp) for x, y in centres], waves, walls, stacking)


def hurried(scenario, pace=4):
    """The same battle with every speed and every rate of damage multiplied, so that it takes fewer ticks."""
    units = {
        name: replace(its, speed=pace * its.speed, dps=pace * its.dps, wall_dps=pace * its.dps_to_walls)
        for name, its in scenario.unit_types.items()
    }
    buildings = {name: replace(its, dps=pace * its.dps) for name, its in scenario.building_types.items()}
    return replace(scenario, unit_types=units, building_types=buildings)


def set_in_rock(scenario, side, left, top):
    """The same battle, with its top-left cell at (left, top) in a square of solid rock."""
    rows = ["#" * side] * side
    for y, row in enumerate(scenario.rows):
        rows[top + y] = ("#" * left + row).ljust(side, "#")
    moved = {
        key: tuple(replace(item, x=item.x + left, y=item.y + top) for item in getattr(scenario, key))
        for key in ("buildings", "deployments", "spawns", "wall_hp", "edits")
    }
    return replace(scenario, rows=tuple(rows), **moved)
