"""The Challenges tab itself: which of its screens shows, and what becomes of a result."""

from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import imgui

from engine.challenges.catalogue import LEVEL_IDS, level_named, load_level
from engine.challenges.model import HOLD, MAX_STARS, Attempt, Level
from engine.challenges.progress import Progress, Record
from engine.challenges.scoring import Goals, measure_goals
from engine.challenges.validation import check_attempt
from engine.challenges.writing import dumps_solution
from engine.scenario import ScenarioError
from engine.sharing.model import SharedLevel
from game.challenges import wording
from game.challenges.hold_play import HoldPlay
from game.challenges.hold_screen import HoldScreen
from game.challenges.menu import Menu, title_of, todays_id
from game.challenges.sharing import share_play
from game.challenges.storm_play import StormPlay
from game.challenges.storm_screen import StormScreen
from game.challenges.tab import TITLE
from game.challenges.verdict import Choice, Verdict
from game.challenges.welcome import Welcome
from game.operating_systems import key_names
from game.render.camera import Box
from game.settings import data_folder
from game.sharing.opening import paste_code
from game.sharing.progress_dialog import show_progress
from game.tab import Host
from game.ui import icons, widgets
from game.ui.file_picker import FilePicker
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut

_LABELLED_BAR_WIDTH = 270


class ChallengesTab:
    """Shows the welcome, the list of levels or one level. See `Tab` for the order in which its methods are called."""

    title = TITLE

    def __init__(self, host: Host, show_sandbox: Callable[[], None]) -> None:
        self._host = host
        self._show_sandbox = show_sandbox
        self._pictures = Pictures(host.stage.ctx)
        self.progress = Progress(data_folder() if host.interactive else None)
        self._menu = Menu(self._pictures, self.progress, self.open_named)
        self.screen: HoldScreen | StormScreen | None = None
        self.verdict: Verdict | None = None
        self._is_ranked = False
        """Whether the open level is a built-in or daily one, whose results are saved."""
        self._plans: dict[str, Attempt] = {}
        """The plans of the levels that the player has left, until the window closes."""
        self._folder = Path.cwd()
        self._is_laid_out = False
        self._welcome: Welcome | None = None
        if not host.settings.tutorial_offered and not self.progress.records:
            choices = [
                Choice(f"{icons.PLAY}  Play the tutorial", "tutorial", "Enter", self._press_enter),
                Choice("Open the sandbox", "sandbox", "Build anything, and watch the planners race", self._to_sandbox),
                Choice("See all the levels", "all levels", "Esc", self.show_menu),
            ]
            self._welcome = Welcome(host, self._pictures, choices)

    @property
    def caption(self) -> str:
        return widgets.printable(self.screen.play.level.name) if self.screen else TITLE

    @property
    def shortcuts(self) -> Sequence[Shortcut]:
        own = [
            Shortcut("Levels", "Enter", "Skip ahead in a battle; play the next level", self._press_enter),
            Shortcut("Levels", "Esc", "The list of levels", self.show_menu),
            Shortcut("Levels", "Ctrl+O", "Open a level's file", self._browse),
        ]
        if self.screen:
            return [*self.screen.shortcuts, *own, Shortcut("Levels", "Ctrl+Shift+C", "Share as a code", self._share)]
        return [*own, Shortcut("Levels", "D", "The daily level", lambda: self.open_named(todays_id()))]

    @property
    def _shown(self) -> HoldScreen | StormScreen | Welcome | None:
        """The screen that has a map, once it has been laid out."""
        return (self.screen or self._welcome) if self._is_laid_out else None

    @property
    def moving_area(self) -> Box | None:
        shown = self._shown
        if shown is None or self.verdict:
            return None
        may_show_tooltip = imgui.is_any_item_hovered() and shown.board.hovered is None  # The ghost's map would hide it.
        return None if may_show_tooltip else shown.board.box

    def show_menu(self) -> None:
        if self.screen and self._is_ranked and not self.screen.play.is_replay:
            self.screen.play.back_to_planning()
            self._plans[self.screen.play.level.id] = self.screen.play.attempt
        self._host.settings.tutorial_offered = True
        self._welcome = self.screen = self.verdict = None
        self._is_laid_out = False

    def _to_sandbox(self) -> None:
        self.show_menu()
        self._show_sandbox()

    def open_named(self, level_id: str) -> None:
        """Open a built-in or daily level, with the plan that the player left there or else their best."""
        level = level_named(level_id)
        if level is None:
            return
        self.show_menu()
        record = self.progress.records.get(level_id)
        attempt = self._plans.get(level_id, record.attempt if record else Attempt())
        try:
            check_attempt(level, attempt)
        except ScenarioError:  # A later release may have changed the level. The stars stay.
            attempt = Attempt()
        self.open_level(level, attempt)

    def open_level(
        self, level: Level, attempt: Attempt | None = None, goals: Goals | None = None
    ) -> HoldScreen | StormScreen:
        """Open a valid level, perhaps with a valid attempt as the plan. Pass its `goals` if they are known."""
        self.show_menu()
        host = self._host
        screen: HoldScreen | StormScreen
        if level.kind == HOLD:
            screen = HoldScreen(host, self._pictures, HoldPlay(level, host.dialogs.notify))
            screen.play.load(attempt or Attempt())
        else:
            screen = StormScreen(host, self._pictures, StormPlay(level, host.dialogs.notify, goals))
            screen.play.load_opening(attempt or Attempt())
        self.screen = screen
        self._is_ranked = _is_official(level)
        return screen

    def _open_shared(self, shared: SharedLevel) -> None:
        """Open a level from a code or a file, or replay its result. Its rivals may take long to play it."""

        def show(goals: Goals | None) -> None:
            screen = self.open_level(shared.level, shared.attempt, goals)
            if shared.finishes:
                screen.play.watch(shared.attempt)

        if _is_official(shared.level) and not shared.finishes and shared.attempt == Attempt():
            self.open_named(shared.level.id)
        elif shared.level.kind == HOLD:
            show(None)
        else:
            show_progress(self._host.dialogs, "Timing the rivals", shared.name, measure_goals(shared.level), show)

    def _share(self) -> None:
        if self.screen:
            share_play(self._host, self.screen.play)

    def _next_id(self) -> str | None:
        """The built-in level after the open one."""
        level_id = self.screen.play.level.id if self.screen and self._is_ranked else None
        return LEVEL_IDS[LEVEL_IDS.index(level_id) + 1] if level_id in LEVEL_IDS[:-1] else None

    def _press_enter(self) -> None:
        if self.screen is None:
            self.open_named(self._menu.next_id())
        elif self.verdict and self.screen.play.result:
            self._verdict_rows(self.screen, self.verdict)[0][0].action()
        else:
            self.screen.play.skip()

    def _browse(self) -> None:
        self._host.dialogs.open("Open a level", FilePicker(self._folder, ".toml", self._open_path), width=600)

    def _open_path(self, path: Path) -> str | None:
        """Open a level's file. Returns an error message if it cannot be used."""
        try:
            level = load_level(path)
        except ScenarioError as error:
            return str(error)
        self._folder = path.parent
        self._open_shared(SharedLevel(level, Attempt()))
        return None

    def open_file(self, path: Path) -> None:
        if error := self._open_path(path):
            self._host.dialogs.alert("The level was not opened", error)

    def top_bar(self, width: float) -> None:
        is_labelled = width >= _LABELLED_BAR_WIDTH

        def button(icon: str, name: str, tip: str, highlighted: bool = False) -> bool:
            pressed = widgets.button(f"{icon}{f'  {name}' * is_labelled}###{name}", tip, highlighted)
            imgui.same_line()
            return pressed

        if screen := self.screen:
            if button(icons.GRID, "Levels", "The list of levels (Esc)"):
                self.show_menu()
            if button(icons.DEBUG, "Hint", "The idea behind this level (H)", screen.shows_hint):
                screen.toggle_hint()
            if button(icons.SHARE, "Share", key_names("Copy this as a code for a friend (Ctrl+Shift+C)")):
                self._share()
        elif not self._welcome:
            if button(icons.FOLDER, "Open", "Play a level of your own, from its file"):
                self._browse()
            if button(icons.PASTE, "Paste a code", key_names("Open a friend's level or result (Ctrl+V)")):
                paste_code(self._host)

    def interface(self, box: Box) -> None:
        if shared := self._host.inbox.take(SharedLevel):
            self._open_shared(shared)
        self._is_laid_out = True  # Whatever changes the screen from here on clears this.
        if screen := self.screen:
            level = screen.play.level
            screen.interface(box, title_of(level.id) if self._is_ranked and level.id in LEVEL_IDS else level.name)
            if self.verdict and screen.play.result:
                self.verdict.interface(screen.board.box, screen.scale, self._verdict_rows(screen, self.verdict))
        elif self._welcome:
            self._welcome.interface(box)
        else:
            self._menu.interface(box)
        if self.progress.warnings and not self._host.dialogs.is_open:
            self._host.dialogs.alert("Your progress", self.progress.warnings.pop(0))

    def _follow_result(self, screen: HoldScreen | StormScreen) -> None:
        """Give a battle that has just ended its verdict, and save what it has earned."""
        play = screen.play
        result = play.result
        if result is None:
            self.verdict = None
        if result is None or self.verdict:
            return
        level = play.level
        self.verdict = Verdict(
            result.stars, wording.headline(level, result), wording.comment(level, play.goals, result)
        )
        self._host.audio.play(["fanfare" if result.stars else "defeat"])
        if play.is_replay:
            self.verdict.note = "This is a replay, so the stars are not yours."
        elif result.stars and self._is_ranked:
            had_record = level.id in self.progress.records
            ticks = result.ticks if result.outcome == "won" else None
            if self.progress.add(level.id, Record(level.kind, result.stars, ticks, play.attempt)) and had_record:
                self.verdict.note = "A new best!"

    def _verdict_rows(self, screen: HoldScreen | StormScreen, verdict: Verdict) -> list[list[Choice]]:
        """The verdict's buttons. Enter presses the first."""
        play = screen.play
        again = Choice(
            f"{icons.RESET}  {'Improve' if verdict.stars else 'Try again'}", "again", "R", play.back_to_planning
        )
        if (next_id := self._next_id()) and not play.is_replay:
            onward = Choice(f"{icons.PLAY}  Next level", "next", title_of(next_id), lambda: self.open_named(next_id))
        else:
            onward = Choice(f"{icons.GRID}  Levels", "to levels", "Esc", self.show_menu)
        rows = [[onward, again] if verdict.stars else [again, onward]]
        if not play.is_replay:
            rows[0].append(Choice(f"{icons.SHARE}  Share", "share result", "Copy this result as a code", self._share))
        if not self._is_ranked and not play.is_replay and verdict.stars == MAX_STARS:
            tip = "Copy this attempt as the [solution] table of the level's file"
            rows.append([Choice("Copy as the solution", "copy solution", tip, lambda: self._copy(play.attempt))])
        return rows

    def _copy(self, attempt: Attempt) -> None:
        imgui.set_clipboard_text(dumps_solution(attempt))
        self._host.dialogs.notify("Copied. Paste it at the end of the level's file.")

    def advance(self, seconds: float) -> float:
        if self._host.dialogs.is_open:
            return 0.0
        if self.screen:
            self.screen.play.advance(seconds, self._host.pace.is_real_time)
            self._follow_result(self.screen)
        elif self._welcome:
            self._welcome.advance(seconds)
        return 0.0

    def fill(self, seconds: float) -> None:
        if self._shown:
            self._shown.fill(seconds)

    def draw(self) -> None:
        if self._shown:
            self._shown.draw()

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        proceed()

    def close(self) -> None:
        """A result is saved as soon as it is known, so nothing is left to save."""


def _is_official(level: Level) -> bool:
    """Whether a level is the built-in or daily one of its id, and not a player's own under the same name."""
    try:
        return level_named(level.id) == level
    except ScenarioError:
        return False
