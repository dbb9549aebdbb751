"""The registry of cell kinds, and the only module that names one.

All other code asks what a kind does: whether it is passable, breakable or blocked, and what it costs to enter.
"""

import math
from dataclasses import dataclass

PASSABLE = 0
BREAKABLE = 1
BLOCKED = 2


@dataclass(frozen=True)
class CellKind:
    """What a map letter stands for."""

    letter: str
    name: str
    access: int = PASSABLE
    cost: float = 1.0
    """Multiplies the time to enter the cell. For a breakable kind, the cost of the ground that it leaves."""
    hp: float = 0.0
    """Full hit points; above 0 for breakable kinds only."""
    colour: tuple[int, int, int] = (214, 190, 134)
    """The base colour that the art starts from."""
    pattern: str = "speckles"
    """The motif that the art draws on it, by a name that `assets_code` knows."""


DEFAULT = CellKind(".", "ground", colour=(139, 190, 96), pattern="tufts")
"""The kind that fills an empty map, and that a destroyed wall or building leaves behind."""

_REGISTRY = {
    kind.letter: kind
    for kind in (
        DEFAULT,
        CellKind("1", "wood", BREAKABLE, hp=100, colour=(186, 130, 74), pattern="stakes"),
        CellKind("2", "stone", BREAKABLE, hp=250, colour=(176, 174, 168), pattern="blocks"),
        CellKind("3", "iron", BREAKABLE, hp=500, colour=(104, 126, 150), pattern="plates"),
        CellKind("4", "gold", BREAKABLE, hp=1000, colour=(240, 194, 62), pattern="domes"),
        CellKind("5", "obsidian", BREAKABLE, hp=2000, colour=(88, 62, 122), pattern="shards"),
        CellKind("f", "forest", cost=3, colour=(66, 136, 74), pattern="trees"),
        CellKind("m", "mud", cost=3, colour=(134, 100, 68), pattern="puddles"),
        CellKind("=", "bridge", colour=(196, 152, 98), pattern="planks"),
        CellKind("#", "rock", BLOCKED, colour=(124, 120, 122), pattern="boulders"),
        CellKind("~", "water", BLOCKED, colour=(84, 160, 214), pattern="waves"),
    )
}


def is_map_letter(letter: str) -> bool:
    """Whether a letter may appear in a map row: one visible character that needs no escaping in TOML."""
    return len(letter) == 1 and letter.isprintable() and not letter.isspace() and letter not in '"\\'


def registered_kinds() -> dict[str, CellKind]:
    """Every registered kind by its letter, `DEFAULT` first."""
    return dict(_REGISTRY)


def register_kind(kind: CellKind) -> None:
    """Add a kind, whose letter every map may then use."""
    if not is_map_letter(kind.letter):
        raise ValueError(f'{kind.letter!r} cannot be a map letter: use one visible character other than " and \\')
    if kind.letter in _REGISTRY:
        raise ValueError(f"{kind.letter!r} already stands for {_REGISTRY[kind.letter].name}")
    if kind.access not in (PASSABLE, BREAKABLE, BLOCKED):
        raise ValueError(f"{kind.name}: access must be PASSABLE, BREAKABLE or BLOCKED")
    if not 0 < kind.cost < math.inf:
        raise ValueError(f"{kind.name}: cost must be finite and above 0")
    if not 0 <= kind.hp < math.inf or (kind.hp > 0) != (kind.access == BREAKABLE):
        raise ValueError(f"{kind.name}: a breakable kind needs finite hp above 0, and no other kind has any")
    _REGISTRY[kind.letter] = kind


def unregister_kind(letter: str) -> None:
    """Remove a kind that `register_kind` added."""
    del _REGISTRY[letter]
