"""The protocol that a tab follows, and the services that the window gives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from game.audio import Audio
from game.inbox import Inbox
from game.needed_kernels import SandboxKernels
from game.render.camera import Box
from game.render.render_context import RenderContext
from game.settings import Settings
from game.ui.dialogs import Dialogs
from game.ui.shortcuts import Shortcut


@dataclass
class Pace:
    is_real_time: bool = False
    """Whether a frame's seconds come from the wall clock. If not, a tab must play all of them, however slowly."""


@dataclass(frozen=True)
class Host:
    """The window's services that all tabs share."""

    stage: RenderContext
    settings: Settings
    audio: Audio
    dialogs: Dialogs
    kernels: SandboxKernels
    interactive: bool
    """False when no player is there, as in profiling. Nothing may then be asked of the player or saved for them."""
    pace: Pace = field(default_factory=Pace)
    inbox: Inbox = field(default_factory=Inbox)


class Tab(Protocol):
    """Each frame the open tab gets `top_bar`, `interface`, `advance`, `fill` and `draw`, in that order.

    While there is no input, a tab with a `moving_area` gets the first two calls in only some of the frames.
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
        """The part of the window that can change without the interface being rebuilt.

        Return None if the interface must be rebuilt in every frame.
        """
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
        """Draw the tab's own graphics, which lie beneath the controls."""
        ...

    def open_file(self, path: Path) -> None:
        """Handle a file that was dropped on the window."""
        ...

    def before_quitting(self, proceed: Callable[[], None]) -> None:
        """Call `proceed`, now or once the player has agreed to lose what is unsaved."""
        ...

    def close(self) -> None:
        """Called when the window closes.

        After an interrupt or an error, `before_quitting` has not been called first.
        """
        ...
