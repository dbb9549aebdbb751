"""Draws frames from pyglet's own event loop.

That loop takes input in the way that each system wants, and keeps running while the window is dragged or resized. It
also ticks pyglet's clock, without which Windows never frees the voice of a sound that has ended.
"""

from collections.abc import Callable

import pyglet

_AS_OFTEN_AS_POSSIBLE = 0


class FrameLoop:
    """Runs pyglet's event loop, and calls a function for each frame until that function asks to stop."""

    def __init__(self, next_frame: Callable[[float], bool]) -> None:
        """`next_frame` is given the seconds since the last frame, draws one, and returns whether to go on."""
        self._next_frame = next_frame
        self._error: BaseException | None = None
        self._in_frame = False
        self._ended = False

    def run(self) -> None:
        """Run until `next_frame` returns False, and raise whatever it raises. The window's `draw` must call ours."""
        event_loop = pyglet.app.event_loop
        try:
            event_loop.run(_AS_OFTEN_AS_POSSIBLE)
        finally:
            # pyglet does not undo these two changes when its loop ends.
            pyglet.clock.unschedule(event_loop._redraw_windows)
            pyglet.window.Window._enable_event_queue = True
        if self._error:
            raise self._error

    def draw(self, seconds: float) -> None:
        """Draw one frame. An exception ends the loop, and is raised later by `run`."""
        if self._in_frame or self._ended:  # A change of size in mid-frame can make the system ask for another.
            return
        self._in_frame = True
        try:
            self._ended = not self._next_frame(seconds)
        except BaseException as error:  # The system may have called this from C, where an exception would be lost.
            self._error = error
            self._ended = True
        self._in_frame = False
        if self._ended:
            pyglet.app.exit()
