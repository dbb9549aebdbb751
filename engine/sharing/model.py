"""What a code stands for: a sandbox map or a level, and perhaps a result on it."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

import msgspec

from engine.battle import Outcome
from engine.challenges.model import Attempt, Level
from engine.scenario.model import Scenario
from engine.scenario.ticks import TICKS_PER_SECOND

BATTLE_REVISION = 1
"""Goes up whenever a change to the rules or to a built-in planner changes how any battle goes.

A code carries it, so a time that no longer comes out can be told from one that never did.
`tests/sharing/test_revision.py` fails until such a change is recorded here.
"""


class Finish(msgspec.Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    """How and when a battle ended, for the attackers."""

    outcome: Outcome
    ticks: Annotated[int, msgspec.Meta(ge=0, le=10**9)]

    @property
    def seconds(self) -> float:
        return self.ticks / TICKS_PER_SECOND


@dataclass(frozen=True)
class SharedMap:
    """A sandbox map. With `finishes`, it is the result of two built-in planners on it."""

    scenario: Scenario
    planners: tuple[str, ...] = ()
    finishes: tuple[Finish, ...] = ()
    """One for each of the planners."""
    other_release: str = ""
    """The release that made the code, if its battles may go otherwise than in this one."""

    @property
    def name(self) -> str:
        return self.scenario.name or "Untitled"


@dataclass(frozen=True)
class SharedLevel:
    """A level, and what a player has built or ordered in it. With `finishes`, it is the result of that attempt."""

    level: Level
    attempt: Attempt = Attempt()  # noqa: RUF009 (it is frozen)
    finishes: tuple[Finish, ...] = ()
    """None, or one."""
    other_release: str = ""
    """As in `SharedMap`, or if that release had another version of this built-in level."""

    @property
    def name(self) -> str:
        return self.level.name


Shared: TypeAlias = SharedMap | SharedLevel
