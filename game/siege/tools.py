"""The tools that the player has between waves. The rulebook says which guns are on sale."""

import enum
import functools
from typing import NamedTuple

from engine.grid.kinds import CellKind
from engine.siege import rules
from engine.siege.battlefield import GATE, TAR
from engine.siege.rulebook import load_rulebook


class Use(enum.Enum):
    WALL = enum.auto()
    GATE = enum.auto()
    TAR = enum.auto()
    GUN = enum.auto()
    COMMANDER = enum.auto()
    SELL = enum.auto()


class Tool(NamedTuple):
    use: Use
    name: str
    """For a gun, this is its building type."""
    key: str
    hint: str
    price: int = 0
    kind: CellKind | None = None
    """The kind of cell that it makes."""


def _wall_tool(kind: CellKind, key: str) -> Tool:
    hint = f"A wall of {kind.hp:g} hit points. Drag for a line or a ring, also over weaker walls"
    return Tool(Use.WALL, kind.name, key, hint, rules.wall_price(kind), kind)


@functools.cache
def tools_under(rulebook_name: str) -> list[Tool]:
    """The first is the one that a new game begins with."""
    book = load_rulebook(rulebook_name)
    walls = [_wall_tool(kind, key) for kind, key in zip(rules.walls_on_sale(), "QWE", strict=True)]
    guns = [
        Tool(Use.GUN, name, entry.key, entry.hint, entry.price)
        for name, entry in book.buildings.items()
        if entry.price and entry.key
    ]
    return [
        *walls,
        Tool(Use.GATE, "gate", "A", "Turns a wall into one that opens for your squad", book.gate_price, GATE),
        Tool(
            Use.TAR,
            "tar",
            "D",
            f"Slows everyone to 1/{TAR.cost:g} of their speed. Drag over an area",
            book.tar_price,
            TAR,
        ),
        *guns,
        Tool(Use.COMMANDER, "commander", "V", "Choose where the Commander and his squad begin the wave"),
        Tool(Use.SELL, "sell", "X", "Drag over what you have built, to get back half of what it is worth"),
    ]
