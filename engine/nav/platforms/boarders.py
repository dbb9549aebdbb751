"""`Boarders`: a crowd that makes its way across moving platforms."""

import enum
from collections.abc import Sequence

import numpy as np

from engine.kernels import FloatTable, Ints, ints
from engine.nav.arguments import checked_amount, checked_count
from engine.nav.platforms.boarder_movement import ARRIVED, CRAWLING, FALLING, JUMPING, LOST, STEPS, WAITING, Crew, tick
from engine.nav.platforms.platform_world import Platforms

_LOST_BELOW_TILES = 100


class BoarderState(enum.IntEnum):
    WAITING = WAITING
    CRAWLING = CRAWLING
    JUMPING = JUMPING
    FALLING = FALLING
    ARRIVED = ARRIVED
    LOST = LOST


class Boarders:
    """One boarder starts on each of `tiles` of a platform, bound for `goal`, a (platform, tile).

    >>> sky = Platforms()
    >>> ship, fort = sky.add(np.ones((2, 4)), (0, 0)), sky.add(np.ones((2, 4)), (9, 0))
    >>> crew = Boarders(sky, ship, [(0, 0)], goal=(fort, (3, 1)))
    >>> for _ in range(200):
    ...     crew.step(1 / 30)
    >>> crew.positions.tolist(), crew.states.tolist() == [BoarderState.ARRIVED]
    ([[12.5, 1.5]], True)
    """

    def __init__(
        self, platforms: Platforms, platform: int, tiles: Sequence[Sequence[int]], goal: tuple[int, Sequence[int]]
    ) -> None:
        self._platforms = platforms
        count = len(tiles)
        places = np.array([platforms._atlas_place(platform, tile) for tile in tiles], np.float64).reshape(count, 2)
        self._crew = Crew(
            state=ints(count, WAITING),
            place=places,
            position=places + 0.5 + platforms._offset[platforms._known(platform)],
            velocity=np.zeros((count, 2)),
            flight_left=np.zeros(count),
            goal=ints((count, 2)),
            landing=ints((count, 2)),
            route=ints((count, 2 * STEPS)),
            steps=ints(count),
            step=ints(count),
        )
        self.send(*goal)

    def send(self, platform: int, tile: Sequence[int]) -> None:
        """Give all a new goal. While a goal is destroyed or out of reach, they wait."""
        crew = self._crew
        crew.goal[:] = self._platforms._atlas_place(platform, tile)
        crew.state[np.isin(crew.state, (CRAWLING, ARRIVED))] = WAITING

    def step(self, seconds: float, turns: int | None = 1) -> None:
        """Move everyone, and let the next `turns` who are waiting plan. With None, all who wait do."""
        sky = self._platforms._sky()
        crew = self._crew
        turns = len(crew.state) if turns is None else checked_count("turns", turns, 0, 1 << 31)
        floor = float((sky.offset[:, 1] + sky.boxes[:, 3]).max()) + _LOST_BELOW_TILES
        tick(sky, crew, checked_amount("seconds", seconds), turns, floor)

    @property
    def positions(self) -> FloatTable:
        return self._crew.position.copy()

    @property
    def states(self) -> Ints:
        """Each boarder's `BoarderState`."""
        return self._crew.state.copy()

    @property
    def jumps(self) -> FloatTable:
        """A row (x, y, velocity x, velocity y, seconds left) for each jump under way."""
        crew = self._crew
        return np.column_stack([crew.position, crew.velocity, crew.flight_left])[crew.state == JUMPING]

    @property
    def plans(self) -> int:
        """How many turns have been taken."""
        return self._crew.plans
