"""One player's way through a game: building, a wave, building again, and the end."""

import enum
import time
from collections.abc import Callable

from engine.siege.campaign import Campaign
from engine.siege.construction import Refused
from engine.siege.fight import Fight, Stance
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.sim.clock import Clock
from game.siege.saves import SiegeSaves

_REHEARSAL_SECONDS_A_FRAME = 0.005
_LINGER_SECONDS = 1.6
"""After a wave is decided, time to see the last fall."""


class Phase(enum.Enum):
    START = enum.auto()
    BUILD = enum.auto()
    WAVE = enum.auto()
    END = enum.auto()


class Session:
    def __init__(self, keeping: SiegeSaves, game: Campaign, notify: Callable[[str], None]) -> None:
        self.keeping = keeping
        self._notify = notify
        self.clock = Clock()
        self.stance = Stance()
        self.paused = self.is_best = False
        self.jumps = 0
        """Counts the times that the field was laid out afresh."""
        self.report = ""
        """How the last wave went."""
        self._before: list[Campaign] = []
        self._lingered_seconds = 0.0
        self.show(game)

    def show(self, game: Campaign) -> None:
        """Go to the start screen, with this game's map behind it."""
        self.phase = Phase.START
        self.paused = False
        self._lay_out(game)

    def begin(self, game: Campaign) -> None:
        self.phase = Phase.BUILD
        self.paused = False
        self.report = ""
        self._before = []
        self.stance = Stance()
        self._lay_out(game)
        self.keeping.keep(game)

    def _lay_out(self, game: Campaign) -> None:
        self.game, self.fight = game, Fight(game, self.stance)
        self._rehearsal: WavePreview | None = None
        self.jumps += 1

    @property
    def preview(self) -> WavePreview | None:
        return self._rehearsal if self.phase is Phase.BUILD else None

    @property
    def running(self) -> bool:
        return self.phase is Phase.WAVE and not self.paused

    @property
    def can_undo(self) -> bool:
        return bool(self._before)

    def spend(self, change: Callable[[Campaign], Campaign]) -> bool:
        """Make a purchase, or tell the player why not."""
        if self.phase is not Phase.BUILD or self.paused:
            return False
        try:
            changed = change(self.game)
        except Refused as refusal:
            self._notify(str(refusal))
            return False
        self._before.append(self.game)
        self._lay_out(changed)
        return True

    def undo(self) -> None:
        if self.phase is Phase.BUILD and self._before and not self.paused:
            self._lay_out(self._before.pop())

    def take_stance(self, stance: Stance) -> None:
        self.stance = stance
        if self.phase is Phase.WAVE:
            self.fight.take_stance(stance)
        elif self.phase is Phase.BUILD:
            self._lay_out(self.game)

    def start_wave(self) -> None:
        if self.phase is Phase.BUILD and not self.paused:
            self.save()
            self.phase = Phase.WAVE
            self._before = []
            self._lingered_seconds = 0.0
            self.clock.reset()

    def save(self) -> None:
        """A wave in progress is not saved: the game is kept as it stood before it."""
        if self.phase is Phase.BUILD:
            self.keeping.keep(self.game)

    def advance(self, seconds: float) -> float:
        """Returns the seconds that planning took."""
        if self.phase is Phase.BUILD and not self.paused:
            self._rehearse()
        if not self.running:
            return 0.0
        fight = self.fight
        planning_seconds = 0.0
        for _ in range(self.clock.advance(seconds)):
            fight.step()
            planning_seconds += fight.planning_seconds
        self._lingered_seconds += seconds * (fight.verdict is not None)
        if self._lingered_seconds >= _LINGER_SECONDS:
            self._close_wave()
        return planning_seconds

    def _rehearse(self) -> None:
        """The rehearsal has a world of its own, so how it is spread over frames changes nothing."""
        if self._rehearsal is None:
            self._rehearsal = WavePreview(self.game, self.stance)
            return
        until = time.perf_counter() + _REHEARSAL_SECONDS_A_FRAME
        while not self._rehearsal.finished and time.perf_counter() < until:
            self._rehearsal.step()

    def _close_wave(self) -> None:
        before = self.game
        after = campaign_after(self.fight)
        self.is_best = after.ending is not None and after.score > self.keeping.best.get(after.level, 0)
        self.keeping.keep(after)
        if after.ending:
            self.game = after
            self.phase = Phase.END
            return
        gains = f"+{after.gold - before.gold} gold, +{after.score - before.score:,} points"
        self.phase = Phase.BUILD
        self.report = f"Wave {after.wave} held: {gains}."
        self._lay_out(after)
