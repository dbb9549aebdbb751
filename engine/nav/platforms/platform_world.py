"""`Platforms`: tile shapes that move and break apart."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.grid.graph import cell_at, new_graph, pad, unpad
from engine.grid.kinds import BLOCKED, PASSABLE
from engine.kernels import NONE, FloatTable, IntTable, ints
from engine.nav.arguments import checked_amount, checked_count, checked_point
from engine.nav.locks import Lock
from engine.nav.navgrid import NavGrid
from engine.nav.path import Cell, Cells
from engine.nav.platforms.jumps import PlatformWorld, find_links, jump_kernel, platform_centre, route_kernel
from engine.nav.search.dijkstra import new_search
from engine.nav.search.node_search import new_node_search

MAX_PLATFORMS = 1024


_STRAIGHT_MOVES = 0b1111
"""The bits of `Graph.moves` for the four straight steps. A tile that lacks one is on the rim."""


class Jump(NamedTuple):
    """A planned crawl and jump, from `Platforms.plan_jump`."""

    take_off: Cell
    """The tile (x, y) to jump from."""
    landing: Cell
    """The tile (x, y) of the target platform to land on."""
    crawl_seconds: float
    """The time to crawl to `take_off`."""
    flight_seconds: float
    """The time in the air."""


class Platforms:
    """Moving, breakable platforms seen from the side, and the jumps between them.

    Lengths are in tiles, and y points down. There can be 1,024 platforms, broken pieces included.

    Args:
        gravity: Tiles per second squared, from 1e-30 to 1e30.
        jump_speed: The fastest launch relative to the platform, in tiles per second, from 1e-30 to 1e30.
        crawl_speed: Tiles per second along a platform, from 1e-30 to 1e30.

    >>> platforms = Platforms(jump_speed=12)
    >>> ship, rock, fort = (platforms.add(np.ones((1, 4)), (x, 0)) for x in (0, 8, 16))
    >>> platforms.route(ship, fort), platforms.plan_jump(ship, (0, 0), rock).landing[1]
    ([0, 1, 2], 0)
    """

    def __init__(self, gravity: float = 20.0, jump_speed: float = 14.0, crawl_speed: float = 4.0) -> None:
        self._gravity = checked_amount("gravity", gravity, zero=False)
        self._jump_speed = checked_amount("jump_speed", jump_speed, zero=False)
        self._crawl_speed = checked_amount("crawl_speed", crawl_speed, zero=False)
        self._owner = ints((0, 1))
        self._atlas_tops = ints(0)
        self._offset = np.empty((0, 2))
        self._velocity = np.empty((0, 2))
        self._cached_world = self._build(0)
        self._stale = False
        self._lock = Lock()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the scratch of the crawl search, which is larger than the platforms."""
        return vars(self) | {"_cached_world": dataclasses.replace(self._cached_world, search=new_search(0))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._cached_world.search = new_search(len(self._cached_world.atlas.access))

    def __len__(self) -> int:
        """The number of platforms."""
        return len(self._atlas_tops)

    @property
    def positions(self) -> FloatTable:
        """An array [platform, 2] of where the top-left corner of each platform's mask is."""
        return self._offset + np.outer(self._atlas_tops, (0, 1))

    @property
    def velocities(self) -> FloatTable:
        """An array [platform, 2] of velocities, in tiles per second."""
        return self._velocity.copy()

    def add(self, mask: ArrayLike, position: ArrayLike, velocity: ArrayLike = (0, 0)) -> int:
        """Add a platform, and return its number.

        Args:
            mask: An array [y, x] that is True for each tile. The tiles must form one piece, joined side to side.
            position: Where the mask's top-left corner is, as (x, y). Each is below 1e9 in size.
            velocity: Tiles per second, as (x, y). Each is below 1e9 in size.
        """
        regions = NavGrid.from_walkable(mask).regions()
        if len(np.unique(regions[regions != NONE])) != 1:
            raise ValueError("a platform's tiles must form one piece")
        top = len(self._owner)
        width = max(self._owner.shape[1], regions.shape[1])
        offset = _checked_vector("position", position) - (0, top)
        platform = self._append_platform(top, offset, _checked_vector("velocity", velocity))
        atlas = ints((top + len(regions) + 1, width), NONE)
        atlas[:top, : self._owner.shape[1]] = self._owner
        atlas[top:-1, : regions.shape[1]][regions != NONE] = platform
        self._owner = atlas
        return platform

    def tiles(self, platform: int) -> Cells:
        """A platform's remaining tiles, as (x, y) in the mask that it came from.

        Args:
            platform: The platform's number.
        """
        top = self._atlas_tops[self._checked_platform(platform)]
        return Cells(np.argwhere(self._owner[top:] == platform)[:, ::-1].astype(np.int32))

    def steer(self, platform: int, velocity: ArrayLike) -> None:
        """Set a platform's velocity.

        Args:
            platform: The platform's number.
            velocity: Tiles per second, as (x, y). Each is below 1e9 in size.
        """
        self._velocity[self._checked_platform(platform)] = _checked_vector("velocity", velocity)

    def step(self, seconds: float) -> None:
        """Move the platforms. `Boarders.step` does not do this, so call both in each tick.

        Args:
            seconds: The time step, at least 0.
        """
        self._offset += checked_amount("seconds", seconds) * self._velocity
        self._world().seconds += seconds

    def break_tile(self, platform: int, tile: Sequence[int]) -> list[int]:
        """Destroy a tile. If that splits the platform, the largest piece keeps its number.

        Args:
            platform: The platform's number.
            tile: One of its `tiles`.

        Returns:
            The numbers of the other pieces, which are new platforms.
        """
        x, y = self._atlas_xy(platform, tile)
        remaining = self._owner == platform
        remaining[y, x] = False
        regions = NavGrid.from_walkable(remaining).regions()
        labels, sizes = np.unique(regions[remaining], return_counts=True)
        self._check_capacity(len(labels) - 1)
        self._owner[y, x] = NONE
        self._stale = True
        pieces = []
        for label in labels[np.argsort(-sizes, kind="stable")][1:]:
            pieces.append(
                self._append_platform(self._atlas_tops[platform], self._offset[platform], self._velocity[platform])
            )
            self._owner[regions == label] = pieces[-1]
        return pieces

    def links(self) -> IntTable:
        """A row (from, to) for each pair of platforms that a jump can join at present."""
        with self._lock:
            find_links(self._world())
            return np.argwhere(self._world().link_until > 0).astype(np.int32)

    def route(self, start: int, goal: int) -> list[int] | None:
        """The platforms to cross, both ends included, or None if there is no route at present.

        Args:
            start: The number of the platform to start from.
            goal: The number of the platform to reach.
        """
        with self._lock:
            count = route_kernel(self._world(), self._checked_platform(start), self._checked_platform(goal))
            return self._world().nodes.chain[:count].tolist() or None

    def plan_jump(self, platform: int, tile: Sequence[int], target: int) -> Jump | None:
        """The quickest way from a tile to the middle of another platform with one jump, or None if there is none.

        Args:
            platform: The number of the platform to start from.
            tile: The tile (x, y) of it to start from.
            target: The number of the platform to land on.
        """
        world = self._world()
        atlas_xy = self._atlas_xy(platform, tile)
        target = self._checked_platform(target)
        with self._lock:
            take_off_index, landing_index, crawl, flight = jump_kernel(
                world, cell_at(world.atlas, *atlas_xy), target, *platform_centre(world, target)
            )
        if take_off_index == NONE:
            return None
        take_off, landing = Cells(
            world.rim[[take_off_index, landing_index]] - np.outer(self._atlas_tops[[platform, target]], (0, 1))
        )
        return Jump(take_off, landing, crawl, flight)

    @property
    def jumps_weighed(self) -> int:
        """How many jumps have been evaluated so far, as a measure of planning work."""
        return self._world().jumps_weighed

    def _checked_platform(self, platform: int) -> int:
        return checked_count("platform", platform, 0, len(self) - 1)

    def _atlas_xy(self, platform: int, tile: Sequence[int]) -> Cell:
        x, y = checked_point(tile, "tile")
        top = self._atlas_tops.item(self._checked_platform(platform))
        if not (
            0 <= x < self._owner.shape[1] and 0 <= y < len(self._owner) - top and self._owner[top + y, x] == platform
        ):
            raise ValueError(f"platform {platform} has no tile ({x}, {y})")
        return x, top + y

    def _check_capacity(self, count: int) -> None:
        if len(self) + count > MAX_PLATFORMS:
            raise ValueError(f"there can be at most {MAX_PLATFORMS} platforms, broken pieces included")

    def _append_platform(self, top: int, offset: NDArray[np.float64], velocity: NDArray[np.float64]) -> int:
        self._check_capacity(1)
        self._atlas_tops = np.append(self._atlas_tops, top)
        self._stale = True
        self._offset = np.vstack([self._offset, offset])
        self._velocity = np.vstack([self._velocity, velocity])
        return len(self) - 1

    def _world(self) -> PlatformWorld:
        with self._lock:
            if self._stale:
                self._cached_world = self._build(self._cached_world.jumps_weighed)
                self._stale = False
            return self._cached_world

    def _build(self, weighed: int) -> PlatformWorld:
        solid = self._owner != NONE
        count = len(self)
        atlas = new_graph(np.where(solid, PASSABLE, BLOCKED), np.ones(solid.shape), np.zeros(solid.shape))
        y, x = np.nonzero(solid & (unpad(atlas, atlas.moves) & _STRAIGHT_MOVES != _STRAIGHT_MOVES))
        order = np.argsort(self._owner[y, x], kind="stable")
        rim = np.stack([x, y], axis=1)[order].astype(np.int32)
        owners = self._owner[y, x][order]
        low = np.full((count, 2), math.inf)
        high = np.zeros((count, 2))
        np.minimum.at(low, owners, rim)
        np.maximum.at(high, owners, rim)
        return PlatformWorld(
            atlas=atlas,
            owner=pad(self._owner, NONE, np.int32),
            offset=self._offset,
            velocity=self._velocity,
            boxes=np.hstack([np.minimum(low, high), high]),
            rim=rim,
            rim_start=np.searchsorted(owners, np.arange(count + 1)).astype(np.int32),
            link_until=np.zeros((count, count)),
            search=new_search(len(atlas.access)),
            nodes=new_node_search(count),
            gravity=self._gravity,
            jump_speed=self._jump_speed,
            crawl_speed=self._crawl_speed,
            seconds=0.0,
            jumps_weighed=weighed,
        )


def _checked_vector(name: str, vector: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(vector, np.float64)
    if values.shape != (2,) or not (np.abs(values) < 1e9).all():
        raise ValueError(f"{name} must be a pair of numbers (x, y) below 1e9, not {vector!r}")
    return values
