"""`Platforms`: the shapes, their drift, and their breaking."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.graph import cell_at, new_graph, pad, unpad
from engine.grid.kinds import BLOCKED, PASSABLE
from engine.kernels import NONE, FloatTable, IntTable, ints
from engine.nav.arguments import checked_amount, checked_count, checked_point
from engine.nav.navgrid import NavGrid
from engine.nav.path import Cell, Cells
from engine.nav.platforms.jumps import Sky, chain_between, find_links, jump_between, middle_of
from engine.nav.search.dijkstra import new_search
from engine.nav.search.node_search import new_node_search

MAX_PLATFORMS = 1024


class Jump(NamedTuple):
    take_off: Cell
    landing: Cell
    crawl_seconds: float
    flight_seconds: float


class Platforms:
    """Lengths are in tiles, and y points down. A platform's position is that of its mask's top-left corner.

    >>> sky = Platforms(jump_speed=12)
    >>> ship, rock, fort = (sky.add(np.ones((1, 4)), (x, 0)) for x in (0, 8, 16))
    >>> sky.route(ship, fort), sky.plan_jump(ship, (0, 0), rock).landing[1]
    ([0, 1, 2], 0)
    """

    def __init__(self, gravity: float = 20.0, jump_speed: float = 14.0, crawl_speed: float = 4.0) -> None:
        named = {"gravity": gravity, "jump_speed": jump_speed, "crawl_speed": crawl_speed}
        self._physics = [checked_amount(name, value, zero=False) for name, value in named.items()]
        self._owner = ints((0, 1))
        self._tops = ints(0)
        self._offset = np.empty((0, 2))
        self._velocity = np.empty((0, 2))
        self._built = self._build(0)
        self._stale = False

    def __len__(self) -> int:
        return len(self._tops)

    @property
    def positions(self) -> FloatTable:
        return self._offset + np.outer(self._tops, (0, 1))

    @property
    def velocities(self) -> FloatTable:
        return self._velocity.copy()

    def add(self, mask: ArrayLike, position: ArrayLike, velocity: ArrayLike = (0, 0)) -> int:
        """Add a platform, whose tiles are True in a mask [y, x] and are joined side to side. Returns its number."""
        regions = NavGrid.from_walkable(mask).regions()
        if len(np.unique(regions[regions != NONE])) != 1:
            raise ValueError("a platform's tiles must form one piece")
        top = len(self._owner)
        width = max(self._owner.shape[1], regions.shape[1])
        platform = self._enrol(
            top, _checked_vector("position", position) - (0, top), _checked_vector("velocity", velocity)
        )
        atlas = ints((top + len(regions) + 1, width), NONE)
        atlas[:top, : self._owner.shape[1]] = self._owner
        atlas[top:-1, : regions.shape[1]][regions != NONE] = platform
        self._owner = atlas
        return platform

    def tiles(self, platform: int) -> Cells:
        """A platform's tiles, as places in the mask that it came from."""
        return Cells(
            np.argwhere(self._owner[self._tops[self._known(platform)] :] == platform)[:, ::-1].astype(np.int32)
        )

    def steer(self, platform: int, velocity: ArrayLike) -> None:
        self._velocity[self._known(platform)] = _checked_vector("velocity", velocity)

    def step(self, seconds: float) -> None:
        """Let the platforms drift. `Boarders.step` does not do this, so call both each tick."""
        self._offset += checked_amount("seconds", seconds) * self._velocity
        self._sky().seconds += seconds

    def break_tile(self, platform: int, tile: Sequence[int]) -> list[int]:
        """Destroy a tile. The largest piece keeps the platform's number, and those of the others are returned."""
        x, y = self._atlas_place(platform, tile)
        whole = self._owner == platform
        whole[y, x] = False
        regions = NavGrid.from_walkable(whole).regions()
        labels, sizes = np.unique(regions[whole], return_counts=True)
        self._need_room(len(labels) - 1)
        self._owner[y, x] = NONE
        self._stale = True
        pieces = []
        for label in labels[np.argsort(-sizes, kind="stable")][1:]:
            pieces.append(self._enrol(self._tops[platform], self._offset[platform], self._velocity[platform]))
            self._owner[regions == label] = pieces[-1]
        return pieces

    def links(self) -> IntTable:
        """Rows (from, to) of the platforms between which there is a jump."""
        find_links(self._sky())
        return np.argwhere(self._sky().link_until > 0).astype(np.int32)

    def route(self, start: int, goal: int) -> list[int] | None:
        """The platforms to cross, both ends included; None if there is no way at present."""
        count = chain_between(self._sky(), self._known(start), self._known(goal))
        return self._sky().nodes.chain[:count].tolist() or None

    def plan_jump(self, platform: int, tile: Sequence[int], target: int) -> Jump | None:
        """The quickest way from a tile to the middle of another platform in one jump, or None."""
        sky = self._sky()
        place = self._atlas_place(platform, tile)
        target = self._known(target)
        leave, land, crawl, flight = jump_between(sky, cell_at(sky.atlas, *place), target, *middle_of(sky, target))
        if leave == NONE:
            return None
        take_off, landing = Cells(sky.rim[[leave, land]] - np.outer(self._tops[[platform, target]], (0, 1)))
        return Jump(take_off, landing, crawl, flight)

    @property
    def jumps_weighed(self) -> int:
        """The work of all planning so far."""
        return self._sky().jumps_weighed

    def _known(self, platform: int) -> int:
        return checked_count("platform", platform, 0, len(self) - 1)

    def _atlas_place(self, platform: int, tile: Sequence[int]) -> Cell:
        x, y = checked_point(tile, "tile")
        top = self._tops.item(self._known(platform))
        if not (
            0 <= x < self._owner.shape[1] and 0 <= y < len(self._owner) - top and self._owner[top + y, x] == platform
        ):
            raise ValueError(f"platform {platform} has no tile ({x}, {y})")
        return x, top + y

    def _need_room(self, count: int) -> None:
        if len(self) + count > MAX_PLATFORMS:
            raise ValueError(f"there can be at most {MAX_PLATFORMS} platforms, broken pieces included")

    def _enrol(self, top: int, offset: NDArray[np.float64], velocity: NDArray[np.float64]) -> int:
        self._need_room(1)
        self._tops = np.append(self._tops, top)
        self._stale = True
        self._offset = np.vstack([self._offset, offset])
        self._velocity = np.vstack([self._velocity, velocity])
        return len(self) - 1

    def _sky(self) -> Sky:
        if self._stale:
            self._built = self._build(self._built.jumps_weighed)
            self._stale = False
        return self._built

    def _build(self, weighed: int) -> Sky:
        solid = self._owner != NONE
        count = len(self)
        atlas = new_graph(np.where(solid, PASSABLE, BLOCKED), np.ones(solid.shape), np.zeros(solid.shape))
        y, x = np.nonzero(solid & (unpad(atlas, atlas.moves) & 0b1111 != 0b1111))
        order = np.argsort(self._owner[y, x], kind="stable")
        rim = np.stack([x, y], axis=1)[order].astype(np.int32)
        owners = self._owner[y, x][order]
        low = np.full((count, 2), math.inf)
        high = np.zeros((count, 2))
        np.minimum.at(low, owners, rim)
        np.maximum.at(high, owners, rim)
        return Sky(
            atlas,
            pad(self._owner, NONE, np.int32),
            self._offset,
            self._velocity,
            np.hstack([np.minimum(low, high), high]),
            rim,
            np.searchsorted(owners, np.arange(count + 1)).astype(np.int32),
            np.zeros((count, count)),
            new_search(len(atlas.access)),
            new_node_search(count),
            gravity=self._physics[0],
            jump_speed=self._physics[1],
            crawl_speed=self._physics[2],
            seconds=0.0,
            jumps_weighed=weighed,
        )


def _checked_vector(name: str, vector: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(vector, np.float64)
    if values.shape != (2,) or not (np.abs(values) < 1e9).all():
        raise ValueError(f"{name} must be a pair of numbers (x, y) below 1e9, not {vector!r}")
    return values
