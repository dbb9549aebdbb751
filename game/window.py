"""The game's window: how it opens and closes, and the order of the work in a frame."""

import contextlib
import functools
import gc
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import arcade
import pyglet
from imgui_bundle import imgui
from PIL import Image
from pyglet import gl

from assets_code import palette
from assets_code.icon import icon_image
from game import operating_systems
from game.audio import Audio
from game.frame_loop import FrameLoop
from game.interrupts import deferring_interrupts
from game.needed_kernels import SandboxKernels
from game.profiling.gpu import GpuTimer
from game.profiling.profiler import Profiler
from game.render.camera import Box
from game.render.render_context import RenderContext
from game.settings import MIN_WINDOW_SIZE, Settings, save_settings
from game.shell import Shell
from game.tab import Host, Tab
from game.ui.backend import Backend
from game.ui.dialogs import Dialogs
from game.ui.refresh_rate import RefreshLimiter

_LOADING_FRAME_SECONDS = 1 / 15
"""While the engine compiles, frames are drawn slowly so as to leave the processor to the compiler."""
_MIN_SYNCED_FRAME_SECONDS = 1 / 250
_SYNCED_FRAME_SECONDS = 1 / 60
_SIGNAL_EXIT_BASE = 128
"""By the shell's convention, a process that a signal ends exits with this plus the signal's number."""


def _system_units_per_point(pixels_per_point: float) -> float:
    """Return the system's units per point.

    pyglet gives a screen's size and takes a window's minimum size in these units, which are pixels except on macOS.
    """
    return 1 if operating_systems.is_macos() else pixels_per_point


class GameWindow(arcade.Window):
    """The one window. Call `start` to give it its tabs, and then `play` or `play_frames`."""

    def __init__(self, settings: Settings, interactive: bool) -> None:
        self.settings = settings
        self._attended = interactive
        self._loop: FrameLoop | None = None
        width = max(settings.width, MIN_WINDOW_SIZE[0])
        height = max(settings.height, MIN_WINDOW_SIZE[1])
        if interactive:
            screen = pyglet.display.get_display().get_default_screen()
            scale = _system_units_per_point(screen.get_scale())
            width = min(width, int(screen.width / scale))
            height = min(height, int(screen.height / scale))
        super().__init__(width, height, "Breachline", resizable=True, antialiasing=False, vsync=settings.vsync)
        # arcade's own timer would ask for extra frames between ours.
        pyglet.clock.unschedule(self._dispatch_frame)
        self.stage = RenderContext(self.ctx)
        self.profiler = Profiler()
        self._gpu = GpuTimer()
        self.renderer_name: str = self.ctx.info.RENDERER
        self._backend = Backend(self)
        self._refresh_limiter = RefreshLimiter(self)
        self.file_to_open: Path | None = None
        """A file to open as soon as the engine has loaded and no dialog is asking about the current map."""
        self._vsync_on = settings.vsync
        self._quitting = False
        self._is_software_renderer = any(name in self.renderer_name for name in ("llvmpipe", "softpipe", "SwiftShader"))
        # Mesa's software renderer shows a frame by copying it, so the next need only redraw what has moved.
        self._keeps_pixels = sys.platform == "linux" and "llvmpipe" in self.renderer_name
        if interactive:
            self.set_minimum_size(*(round(side * _system_units_per_point(self.scale)) for side in MIN_WINDOW_SIZE))
            icons = (pyglet.image.ImageData(px, px, "RGBA", icon_image(px).tobytes(), -4 * px) for px in (32, 64))
            self.set_icon(*icons)

    def _create(self) -> None:
        self._file_drops = True  # arcade's constructor does not pass this option on to pyglet.
        super()._create()

    def start(self, kernels: SandboxKernels, make_tabs: Callable[[Host], tuple[list[Tab], Tab]]) -> None:
        """Show the loading screen. Once its kernels are ready, `make_tabs` gives the tabs and the one to open."""
        audio = Audio(self.settings, self._attended)
        self.host = Host(self.stage, self.settings, audio, Dialogs(), kernels, self._attended)
        self.shell = Shell(self.host, self.renderer_name, self.on_close)
        self._make_tabs = make_tabs

    def play(self) -> int:
        """Run until the player closes the window or a signal comes, and return the exit status."""
        operating_systems.make_quit_close_the_window()
        self.host.pace.is_real_time = True
        with deferring_interrupts() as signals, contextlib.ExitStack() as closing:
            closing.callback(self.close)
            closing.callback(self.host.audio.close)
            closing.callback(save_settings, self.settings)

            def next_frame(seconds: float) -> bool:
                self.frame(seconds, self._min_frame_seconds())
                return not (self._quitting or signals)

            try:
                self._run_loop(next_frame)
            finally:
                # The exit stack closes every tab, so each saves its work even if another one raises.
                for tab in reversed(self.shell.tabs):
                    closing.callback(tab.close)
        return _SIGNAL_EXIT_BASE + signals[0] if signals else 0

    def play_frames(self, frame_seconds: Iterable[float]) -> None:
        """Draw a frame for each item, in which that much time passes. The next item is taken once it is drawn."""
        remaining = iter(frame_seconds)

        def next_frame(_real_seconds: float) -> bool:
            seconds = next(remaining, None)
            if seconds is not None:
                self.frame(seconds)
            return seconds is not None

        self._run_loop(next_frame)

    def _run_loop(self, next_frame: Callable[[float], bool]) -> None:
        self._loop = FrameLoop(next_frame)
        try:
            self._loop.run()
        finally:
            self._loop = None

    def draw(self, dt: float) -> None:
        """pyglet calls this for each frame, and while the window is resized.

        Its own version would flip without drawing.
        """
        if self._loop:
            self._loop.draw(dt)

    def _min_frame_seconds(self) -> float:
        """Return the frame limiter's interval.

        It is needed because a software renderer or a hidden window accepts vsync and then ignores it.
        """
        if not self.shell.tabs:
            return _LOADING_FRAME_SECONDS
        if not self._vsync_on:
            return 0.0
        return _SYNCED_FRAME_SECONDS if self._is_software_renderer else _MIN_SYNCED_FRAME_SECONDS

    def frame(self, seconds: float, min_seconds: float = 0.0) -> None:
        """Act on the input that has come, let `seconds` pass, and show the result."""
        profiler = self.profiler
        if gl.current_context is not self.context:
            self.switch_to()
        self._apply_settings()
        if not self.shell.tabs and self.host.kernels.first_screen.done:
            self.shell.set_tabs(*self._make_tabs(self.host))
            gc.freeze()  # A full collection would otherwise walk every module's objects in mid-frame.
        self.stage.pixels_per_point = self.get_pixel_ratio()
        moving_area = self.shell.tab.moving_area if self.shell.tab and not self.host.dialogs.is_open else None
        interface_seconds = self._refresh_limiter.due(seconds, urgent=moving_area is None)
        if interface_seconds is not None:
            self._build_interface(interface_seconds)
        profiler.lap("interface")
        if tab := self.shell.tab:
            profiler.count_planning(tab.advance(seconds))
            profiler.lap("simulation")
            tab.fill(seconds)
            profiler.lap("buffers")
        with self._gpu.timing(profiler.current):
            self.redraw(moving_area if interface_seconds is None and self._keeps_pixels else None)
        if self._vsync_on:
            operating_systems.wait_for_screen(self.fullscreen)
        self.flip()
        if self.headless:
            self.ctx.finish()  # With no screen to wait for, frames would only queue up.
        profiler.lap("drawing")
        spare_seconds = profiler.current.start_seconds + min_seconds - time.perf_counter()
        if spare_seconds > 0:
            time.sleep(spare_seconds)
        profiler.lap(None)
        profiler.end_frame()

    def _build_interface(self, seconds: float) -> None:
        self._backend.begin(seconds)
        if self.file_to_open and self.shell.tabs and not self.host.dialogs.is_open:
            path = self.file_to_open
            self.file_to_open = None
            self.shell.open_file(path)
        self.shell.interface(self.profiler)
        imgui.render()

    def redraw(self, only: Box | None = None) -> None:
        """Draw the window, or `only` a part that the tab covers with its own drawing."""
        area = only or Box(0, 0, *self.get_size())
        self.ctx.screen.use()
        self.ctx.screen.viewport = (0, 0, *self.get_size())
        if only is None:
            # arcade's own clear would also clear a depth buffer, which nothing here uses.
            red, green, blue = (channel / 255 for channel in palette.BACKGROUND)
            gl.glClearColor(red, green, blue, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        if tab := self.shell.tab:
            tab.draw()
        self._backend.draw(area)

    def screenshot(self) -> Image.Image:
        """Return a picture of the last frame."""
        self.redraw()
        size = self.get_framebuffer_size()
        pixels = self.ctx.screen.read(viewport=(0, 0, *size), components=4)
        return Image.frombytes("RGBA", size, pixels).convert("RGB").transpose(Image.Transpose.FLIP_TOP_BOTTOM)

    def _apply_settings(self) -> None:
        settings = self.settings
        tab = self.shell.tab
        self.stage.allows_shaking = settings.screen_shake
        if tab:
            self.host.audio.update_music()
        if settings.vsync != self._vsync_on:
            self._vsync_on = settings.vsync
            self.set_vsync(settings.vsync)
        if settings.fullscreen != self.fullscreen:
            self.set_fullscreen(settings.fullscreen)
            self._backend.input.release_keys()
        elif not self.fullscreen:
            settings.width, settings.height = self.get_size()
        caption = f"{tab.caption} - Breachline" if tab else "Breachline"
        if caption != self.caption:
            self.set_caption(caption)

    def on_file_drop(self, _x: int, _y: int, paths: list[str]) -> None:
        if paths:
            self.file_to_open = Path(paths[0])

    def on_close(self) -> None:
        """Quit once every tab has agreed."""

        def agree() -> None:
            self._quitting = True

        proceed: Callable[[], None] = agree
        for tab in reversed(self.shell.tabs):
            proceed = functools.partial(tab.before_quitting, proceed)
        proceed()
