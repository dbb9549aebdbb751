"""Takes a player through a game: the start screen, then building, a wave and its debrief in turn, and the end."""

import dataclasses
import enum
import time
from collections.abc import Callable

from msgspec.structs import replace

from engine.crowd.formations import SHAPES
from engine.siege import rules
from engine.siege.campaign import Campaign
from engine.siege.construction import Refused
from engine.siege.debrief import Debrief, debrief_of
from engine.siege.fight import Fight, FightOptions
from engine.siege.scoring import Reward, kill_rewards, wave_rewards
from engine.siege.upgrades import choose_upgrade, offered_upgrades
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.sim.clock import Clock
from game.siege.saves import SiegeSaves

_PREVIEW_SECONDS_PER_FRAME = 0.006
_MAX_TICK_SECONDS_PER_FRAME = 0.012
_WAVE_END_DELAY_SECONDS = 1.8
"""A wave stays on the screen for this long after it is over, so that the player sees the last unit fall."""
_FAST_SPEED = 2.5
"""A wave runs at this speed on request, and by itself until the first blow."""


class Phase(enum.Enum):
    START = enum.auto()
    BUILD = enum.auto()
    WAVE = enum.auto()
    DEBRIEF = enum.auto()
    END = enum.auto()


class Session:
    """`fight` is what the map shows in every phase: the next wave at tick 0, the wave itself, or what it left."""

    def __init__(self, saves: SiegeSaves, campaign: Campaign, notify: Callable[[str], None]) -> None:
        self.saves = saves
        self._notify = notify
        self.clock = Clock()
        self.options = FightOptions()
        self.is_fast = False
        self.paused = False
        self.is_best_score = False
        self.revision = 0
        """This goes up whenever `fight` is replaced, so that views know to drop what they have cached."""
        self.debrief: Debrief | None = None
        self.rewards: list[Reward] = []
        """Both are of the wave that has just ended."""
        self._undo_stack: list[Campaign] = []
        self._seconds_since_wave_end = 0.0
        self._has_fighting_begun = False
        self.show_start_screen(campaign)

    def show_start_screen(self, campaign: Campaign) -> None:
        """Go to the start screen, with this campaign's map behind it."""
        self.phase = Phase.START
        self.paused = False
        self._set_campaign(campaign)

    def begin(self, campaign: Campaign) -> None:
        """Begin or continue a game, and save it."""
        self.options = FightOptions()
        self.is_fast = False
        self._go_on_with(campaign)

    def _go_on_with(self, campaign: Campaign) -> None:
        """A game that was left before its upgrade was chosen goes on with that choice."""
        self.phase = Phase.DEBRIEF if offered_upgrades(campaign) else Phase.BUILD
        self.paused = False
        self._undo_stack = []
        self._set_campaign(campaign)
        self.saves.save(campaign)

    def _set_campaign(self, campaign: Campaign) -> None:
        self.fight = Fight(campaign, self.options)
        self.campaign = campaign
        self.debrief = None
        self.rewards = []
        self._preview: WavePreview | None = None
        self.revision += 1

    @property
    def preview(self) -> WavePreview | None:
        return self._preview if self.phase is Phase.BUILD else None

    @property
    def is_in_game(self) -> bool:
        return self.phase in (Phase.BUILD, Phase.WAVE, Phase.DEBRIEF)

    @property
    def is_building(self) -> bool:
        return self.phase is Phase.BUILD and not self.paused

    @property
    def is_wave_running(self) -> bool:
        return self.phase is Phase.WAVE and not self.paused

    @property
    def is_mid_wave(self) -> bool:
        """Whether a wave has begun and is not yet decided."""
        return self.phase is Phase.WAVE and not self.fight.outcome

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    @property
    def can_retry(self) -> bool:
        return self.phase in (Phase.DEBRIEF, Phase.END) and self.fight.outcome is not None

    @property
    def is_ranked(self) -> bool:
        """Whether this game can still set a record."""
        return self.campaign.is_ranked and not (self.phase is Phase.WAVE and self.fight.used_test_switch)

    @property
    def score(self) -> int:
        """The score, with the enemies slain so far in a wave that is under way."""
        kills = kill_rewards(self.fight) if self.phase is Phase.WAVE else []
        return self.campaign.score + sum(reward.points for reward in kills)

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
        if self.is_mid_wave:
            self.fight.set_options(options)
        elif self.phase is Phase.BUILD:
            self._set_campaign(self.campaign)

    def toggle_speed(self) -> None:
        self.is_fast = not self.is_fast

    def call_horde(self) -> None:
        """Add a horde to the wave, or tell the player why not."""
        if not self.is_wave_running:
            self._notify(f"T adds {rules.HORDE_SIZE} enemies while a wave is under way.")
            return
        was_called = self.fight.call_horde()
        if not was_called and not self.fight.outcome:
            self._notify(f"A wave takes at most {rules.MAX_HORDES_PER_WAVE * rules.HORDE_SIZE} more enemies.")

    def start_wave(self) -> None:
        if not self.is_building:
            return
        # To leave during the wave and come back is to try it again.
        self.saves.save(replace(self.campaign, is_ranked=False))
        self.phase = Phase.WAVE
        self._undo_stack = []
        self._seconds_since_wave_end = 0.0
        self._has_fighting_begun = False
        self.clock.reset()

    def retry_wave(self) -> None:
        """Go back to just before the wave that has ended. The game then sets no record."""
        if self.can_retry:
            self._go_on_with(replace(self.fight.campaign, is_ranked=False))

    def leave_debrief(self, choice: int = 0) -> None:
        """Take the upgrade with this index, if there are any on offer, and go on to build."""
        if self.phase is not Phase.DEBRIEF or self.paused:
            return
        offer = offered_upgrades(self.campaign)
        if not offer:
            self._go_on_with(self.campaign)
        elif choice < len(offer):
            self._go_on_with(choose_upgrade(self.campaign, offer[choice]))

    def save(self) -> None:
        """Save what has been built, or the result of a wave that is just over. Mid-wave, the earlier save is kept."""
        if self.phase is Phase.BUILD:
            self.saves.save(self.campaign)
        elif self.phase is Phase.WAVE and self.fight.outcome:
            self._finish_wave()

    def advance(self, seconds: float, is_real_time: bool = False) -> float:
        """Play one frame of the wave or of the preview. Returns the seconds that the wave spent planning.

        In real time, a wave that is too much for the computer slows down, and the window still answers.
        """
        if self.is_building:
            self._advance_preview()
        if not self.is_wave_running:
            return 0.0
        self._has_fighting_begun = self._has_fighting_begun or self.fight.has_anything_been_hurt
        self.clock.speed = _FAST_SPEED if self.is_fast or not self._has_fighting_begun else 1.0
        planning_seconds = 0.0
        deadline = time.perf_counter() + _MAX_TICK_SECONDS_PER_FRAME
        for _ in range(self.clock.advance(seconds)):
            self.fight.step()
            planning_seconds += self.fight.planning_seconds
            if is_real_time and time.perf_counter() > deadline:
                break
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
        after = campaign_after(self.fight)
        self.is_best_score = self.saves.is_record(after)
        self.saves.save(after)
        self.campaign = after
        self.debrief = debrief_of(self.fight)
        self.rewards = wave_rewards(self.fight)
        self.paused = False
        self.phase = Phase.END if after.ending else Phase.DEBRIEF
