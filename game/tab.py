"""What the window asks of a tab, and what it lends to one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from game.audio import Audio
from game.preparation import SandboxCode
from game.render.camera import Box
from game.render.render_context import Stage
from game.settings import Settings
from game.ui.dialogs import Dialogs
from game.ui.shortcuts import Shortcut


@dataclass(frozen=True)
class Host:
    stage: Stage
    settings: Settings
    audio: Audio
    dialogs: Dialogs
    code: SandboxCode
    attended: bool
    """False when no player is there, and nothing may be asked of one or kept for one."""


class Tab(Protocol):
    """Each frame the open tab gets `top_bar`, `interface`, `advance`, `fill` and `draw`, in that order.

    While nobody touches the window, a tab with a `moving_area` gets the first two in some frames only.
    """

    title: str

    @property
    def shortcuts(self) -> Sequence[Shortcut]:
        """Its keys and mouse gestures. The window listens for them and lists them in the help."""
        ...

    @property
    def caption(self) -> str:
        """What the window's title bar says after the game's name."""
        ...

    def top_bar(self, width: float) -> None:
        """Add controls to the top bar, in no more than this width."""
        ...

    @property
    def moving_area(self) -> Box | None:
        """The part that changes between two builds of the interface; None if that must be built in every frame."""
        ...

    def interface(self, box: Box) -> None:
        """Build the controls in this part of the window, and act on input."""
        ...

    def advance(self, seconds: float) -> float:
        """Simulate. Returns how many seconds of that were spent planning."""
        ...

    def fill(self, seconds: float) -> None:
        """Bring the sprite batches and textures up to date."""
        ...

    def draw(self) -> None:
        """Draw, beneath the controls."""
        ...

    def open_file(self, path: Path) -> None:
        """A file was dropped on the window."""
        ...

    def before_quitting(self, go_on: Callable[[], None]) -> None:
        """Call `go_on`, now or once the player has agreed to lose what is unsaved."""
        ...

    def close(self) -> None:
        """The window is closing. After an interrupt or a fault, `before_quitting` has not been called."""
        ...
