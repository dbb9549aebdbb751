"""What the importers share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.grid.kinds import BLOCKED, BREAKABLE, DEFAULT, CellKind, registered_kinds
from engine.grid.layouts import LayoutName
from engine.kernels import IntTable
from engine.nav.navgrid import NavGrid
from engine.scenario import limits
from engine.scenario.errors import ScenarioError, cause_of, format_value, suggest


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is solid in a Tiled map. It overrules the tiles' own properties."""

    wall_layers: Sequence[str] = ()
    """The names of the layers or groups whose tiles become breakable walls."""
    rock_layers: Sequence[str] = ()
    """The names of the layers or groups whose tiles become rock, which cannot be broken."""
    wall_tiles: Sequence[int] = ()
    """The global ids of the tiles that become walls, as in the map's data."""
    rock_tiles: Sequence[int] = ()
    """The global ids of the tiles that become rock."""
    wall_kind: str | None = None
    """The name or letter of the kind that walls become; by default the weakest."""
    open_ground: bool = False
    """Accept a map in which nothing is marked."""


class LayerChoiceNeeded(ScenarioError):
    """Nothing in a Tiled map says what is solid. Let the user choose from `layers`, and try again with `Options`.

    Args:
        message: The text of the error.
        layers: The names to choose from.
    """

    def __init__(self, message: str, layers: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.layers = tuple(layers)
        """The names of the map's tile layers."""


@dataclass(frozen=True, eq=False)
class ImportedMap:
    """A map that `read_map` has read."""

    kinds: tuple[CellKind, ...]
    cells: IntTable
    """An array [y, x] of indices into `kinds`."""
    layout: LayoutName = "square-8"
    """The shape of the map's cells."""

    def nav_grid(self) -> NavGrid:
        """Make a new `NavGrid` with the map's costs, walls and layout."""
        cost = np.array([math.inf if kind.access == BLOCKED else kind.cost for kind in self.kinds])
        return NavGrid(cost[self.cells], np.array([kind.hp for kind in self.kinds])[self.cells], layout=self.layout)


def first_kind(access: int) -> CellKind:
    return next(kind for kind in registered_kinds().values() if kind.access == access)


def kind_named(name: str) -> CellKind:
    kinds = {kind.name: kind for kind in registered_kinds().values()}
    if kind := kinds.get(name.strip().lower()) or registered_kinds().get(name):
        return kind
    raise ScenarioError(f"there is no cell kind {format_value(name)}; {suggest(name, kinds)}")


def wall_kind(options: Options) -> CellKind:
    kind = first_kind(BREAKABLE) if options.wall_kind is None else kind_named(options.wall_kind)
    if kind.access != BREAKABLE:
        raise ScenarioError(f"{kind.name} is not a kind of wall")
    return kind


def plain_kinds() -> tuple[CellKind, CellKind]:
    return DEFAULT, first_kind(BLOCKED)


def check_size(width: int, height: int) -> None:
    if not (0 < width <= limits.MAP_SIDE and 0 < height <= limits.MAP_SIDE):
        size = f"{format_value(width)} by {format_value(height)}"
        raise ScenarioError(f"the map is {size}; a side runs from 1 to the limit of {limits.MAP_SIDE:,}")


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise ScenarioError("is not a regular file" if path.exists() else "there is no such file")
        if path.stat().st_size > limits.FILE_BYTES:
            raise ScenarioError(f"the file is over the limit of {limits.FILE_BYTES // 2**20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ScenarioError(f"cannot be read: {cause_of(error)}") from None
    except UnicodeDecodeError:
        raise ScenarioError("is not UTF-8 text; save the file as UTF-8") from None
