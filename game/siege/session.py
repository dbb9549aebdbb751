"""Takes a player through a game: the start screen, building and waves in turn, and the end."""

import dataclasses
import enum
import time
from collections.abc import Callable

from engine.crowd.formations import SHAPES
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.construction import Refused
from engine.siege.fight import Fight, FightOptions
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.sim.clock import Clock
from game.siege.saves import SiegeSaves

_PREVIEW_SECONDS_PER_FRAME = 0.005
_WAVE_END_DELAY_SECONDS = 1.6
"""A wave stays on the screen for this long after it is over, so that the player sees the last unit fall."""
_FAST_SPEED = 2.5


class Phase(enum.Enum):
    START = enum.auto()
    BUILD = enum.auto()
    WAVE = enum.auto()
    END = enum.auto()


class Session:
    """`fight` is what the map shows in every phase. Before a wave, it is that wave at tick 0."""

    def __init__(self, saves: SiegeSaves, campaign: Campaign, notify: Callable[[str], None]) -> None:
        self.saves = saves
        self._notify = notify
        self.clock = Clock()
        self.options = FightOptions()
        self.paused = False
        self.is_best_score = False
        self.revision = 0
        """This goes up whenever `fight` is replaced, so that views know to drop what they have cached."""
        self.wave_report = ""
        """A sentence about the last wave that was held."""
        self._undo_stack: list[Campaign] = []
        self._seconds_since_wave_end = 0.0
        self.show_start_screen(campaign)

    def show_start_screen(self, campaign: Campaign) -> None:
        """Go to the start screen, with this campaign's map behind it."""
        self.phase = Phase.START
        self.paused = False
        self._set_campaign(campaign)

    def begin(self, campaign: Campaign) -> None:
        """Begin or continue a game, and save it."""
        self.phase = Phase.BUILD
        self.paused = False
        self.wave_report = ""
        self._undo_stack = []
        self.options = FightOptions()
        self._set_campaign(campaign)
        self.saves.save(campaign)

    def _set_campaign(self, campaign: Campaign) -> None:
        self.fight = Fight(campaign, self.options)
        self.campaign = campaign
        self._preview: WavePreview | None = None
        self.revision += 1

    @property
    def preview(self) -> WavePreview | None:
        return self._preview if self.phase is Phase.BUILD else None

    @property
    def is_building(self) -> bool:
        return self.phase is Phase.BUILD and not self.paused

    @property
    def is_wave_running(self) -> bool:
        return self.phase is Phase.WAVE and not self.paused

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    @property
    def is_fast(self) -> bool:
        return self.clock.speed > 1

    def purchase(self, action: Callable[[Campaign], Campaign]) -> bool:
        """Apply a purchase, a sale or a repair, or tell the player why it is refused. Returns whether it was made."""
        if not self.is_building:
            return False
        try:
            changed = action(self.campaign)
        except Refused as refusal:
            self._notify(str(refusal))
            return False
        self._undo_stack.append(self.campaign)
        self._set_campaign(changed)
        return True

    def undo(self) -> None:
        if self.is_building and self._undo_stack:
            self._set_campaign(self._undo_stack.pop())

    def next_formation(self) -> None:
        formation = (self.options.formation + 1) % len(SHAPES)
        self._set_options(dataclasses.replace(self.options, formation=formation))

    def toggle_option(self, name: str) -> None:
        """Flip one of the Boolean fields of `FightOptions`."""
        flipped = not getattr(self.options, name)
        self._set_options(dataclasses.replace(self.options, **{name: flipped}))

    def _set_options(self, options: FightOptions) -> None:
        self.options = options
        if self.phase is Phase.WAVE:
            self.fight.set_options(options)
        elif self.phase is Phase.BUILD:
            self._set_campaign(self.campaign)

    def toggle_speed(self) -> None:
        self.clock.speed = 1.0 if self.is_fast else _FAST_SPEED

    def call_horde(self) -> None:
        """Add a horde to the wave, or tell the player why not."""
        if not self.is_wave_running:
            self._notify(f"T adds {rules.HORDE_SIZE} enemies while a wave is under way.")
            return
        was_called = self.fight.call_horde()
        if not was_called and not self.fight.outcome:
            self._notify(f"A wave takes at most {rules.MAX_HORDES_PER_WAVE * rules.HORDE_SIZE} more enemies.")

    def start_wave(self) -> None:
        if self.is_building:
            self.save()
            self.phase = Phase.WAVE
            self._undo_stack = []
            self._seconds_since_wave_end = 0.0
            self.clock.reset()

    def save(self) -> None:
        """Save the game if it is between waves. During a wave, the save from before the wave is kept."""
        if self.phase is Phase.BUILD:
            self.saves.save(self.campaign)

    def advance(self, seconds: float) -> float:
        """Play one frame of the wave or of the preview. Returns the seconds that the wave spent planning."""
        if self.is_building:
            self._advance_preview()
        if not self.is_wave_running:
            return 0.0
        planning_seconds = 0.0
        for _ in range(self.clock.advance(seconds)):
            self.fight.step()
            planning_seconds += self.fight.planning_seconds
        if self.fight.outcome:
            self._seconds_since_wave_end += seconds
            if self._seconds_since_wave_end >= _WAVE_END_DELAY_SECONDS:
                self._finish_wave()
        return planning_seconds

    def _advance_preview(self) -> None:
        """The preview has a world of its own, so spreading it over frames by the wall clock changes no result."""
        if self._preview is None:
            self._preview = WavePreview(self.campaign, self.options)
            return
        deadline = time.perf_counter() + _PREVIEW_SECONDS_PER_FRAME
        while not self._preview.finished and time.perf_counter() < deadline:
            self._preview.step()

    def _finish_wave(self) -> None:
        before = self.campaign
        after = campaign_after(self.fight)
        self.is_best_score = after.ending is not None and after.score > self.saves.best_scores.get(after.level, 0)
        self.saves.save(after)
        if after.ending:
            self.campaign = after
            self.phase = Phase.END
            return
        gains = f"+{after.gold - before.gold} gold, +{after.score - before.score:,} points"
        self.phase = Phase.BUILD
        self.wave_report = f"Wave {after.wave} held: {gains}."
        self._set_campaign(after)
