"""`Boarders`: a crowd that makes its way across moving platforms."""

import enum
from collections.abc import Sequence

import numpy as np

from engine.kernels import FloatTable, Ints, ints
from engine.nav.arguments import checked_amount, checked_count
from engine.nav.platforms.boarder_movement import (
    ARRIVED,
    CRAWLING,
    FALLING,
    JUMPING,
    LOST,
    MAX_ROUTE_TILES,
    WAITING,
    BoarderArrays,
    step_boarders,
)
from engine.nav.platforms.platform_world import Platforms

_LOST_BELOW_TILES = 100
"""A boarder that has fallen this far below the lowest platform is lost."""


class BoarderState(enum.IntEnum):
    """What a boarder is doing."""

    WAITING = WAITING
    """It is on a platform, waiting for its turn to plan or for a route to exist."""
    CRAWLING = CRAWLING
    """It is moving over a platform's tiles."""
    JUMPING = JUMPING
    """It is in a planned jump."""
    FALLING = FALLING
    """It missed its landing or lost its tile, and will grab any tile that it passes."""
    ARRIVED = ARRIVED
    """It is on the goal tile."""
    LOST = LOST
    """It fell 100 tiles below the lowest platform, and no longer moves."""


class Boarders:
    """Units that crawl over moving platforms and jump between them, to reach one goal.

    Args:
        platforms: The platforms to cross.
        platform: The number of the platform that they start on.
        tiles: A starting tile (x, y) of that platform for each boarder.
        goal: The platform and the tile (x, y) on it to reach.

    >>> platforms = Platforms()
    >>> ship = platforms.add(np.ones((2, 4)), (0, 0))
    >>> fort = platforms.add(np.ones((2, 4)), (9, 0))
    >>> boarders = Boarders(platforms, ship, [(0, 0)], goal=(fort, (3, 1)))
    >>> for _ in range(200):
    ...     boarders.step(1 / 30)
    >>> boarders.positions.tolist(), boarders.states.tolist() == [BoarderState.ARRIVED]
    ([[12.5, 1.5]], True)
    """

    def __init__(
        self, platforms: Platforms, platform: int, tiles: Sequence[Sequence[int]], goal: tuple[int, Sequence[int]]
    ) -> None:
        self._platforms = platforms
        count = len(tiles)
        atlas_xy = np.array([platforms._atlas_xy(platform, tile) for tile in tiles], np.float64).reshape(count, 2)
        self._arrays = BoarderArrays(
            state=ints(count, WAITING),
            atlas_xy=atlas_xy,
            position=atlas_xy + 0.5 + platforms._offset[platforms._checked_platform(platform)],
            velocity=np.zeros((count, 2)),
            flight_seconds_left=np.zeros(count),
            goal=ints((count, 2)),
            landing=ints((count, 2)),
            route=ints((count, 2 * MAX_ROUTE_TILES)),
            route_length=ints(count),
            route_index=ints(count),
        )
        self.send(*goal)

    def send(self, platform: int, tile: Sequence[int]) -> None:
        """Give all boarders a new goal. They wait while their goal is destroyed or out of reach.

        Args:
            platform: The number of the goal's platform.
            tile: The tile (x, y) on it.
        """
        boarders = self._arrays
        boarders.goal[:] = self._platforms._atlas_xy(platform, tile)
        boarders.state[np.isin(boarders.state, (CRAWLING, ARRIVED))] = WAITING

    def step(self, seconds: float, turns: int | None = 1) -> None:
        """Move every boarder, and let some of the waiting ones plan. Call `Platforms.step` first.

        Args:
            seconds: The time step, at least 0.
            turns: How many waiting boarders may plan in this step, from 0 to 2**31. None lets all of them.
        """
        world = self._platforms._world()
        boarders = self._arrays
        turns = len(boarders.state) if turns is None else checked_count("turns", turns, 0, 1 << 31)
        floor = float((world.offset[:, 1] + world.boxes[:, 3]).max()) + _LOST_BELOW_TILES
        step_boarders(world, boarders, checked_amount("seconds", seconds), turns, floor)

    @property
    def positions(self) -> FloatTable:
        """An array [boarder, 2] of world positions, in tiles."""
        return self._arrays.position.copy()

    @property
    def states(self) -> Ints:
        """Each boarder's `BoarderState`."""
        return self._arrays.state.copy()

    @property
    def jumps(self) -> FloatTable:
        """A row (x, y, velocity x, velocity y, seconds left) for each jump under way."""
        boarders = self._arrays
        rows = np.column_stack([boarders.position, boarders.velocity, boarders.flight_seconds_left])
        return rows[boarders.state == JUMPING]

    @property
    def plans(self) -> int:
        """How many turns have been taken."""
        return self._arrays.plans
