"""Everything round the tabs: the top bar, the help, the loading screen and the keys that work everywhere."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from assets_code import palette
from assets_code.icon import icon_image
from engine.sharing.files import is_code_file
from game.profiling.overlay import ProfilerOverlay
from game.profiling.profiler import Profiler
from game.render.camera import Box
from game.settings import data_folder
from game.sharing.opening import open_code_file, paste_code
from game.tab import Host, Tab
from game.ui import backgrounds, icons, theme, widgets
from game.ui.pictures import Pictures
from game.ui.shortcuts import Shortcut, list_shortcuts, listen

_TOP_BAR_HEIGHT = 46
_MIN_WIDTH_FOR_EXTRAS = 800
"""A narrower top bar leaves out the logo and the frame time, to make room for the open tab's controls."""
_READOUT_FRAMES = 20
"""The frame time in the top bar is the mean of this many frames, and is refreshed that often."""
_ROOT_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_scroll_with_mouse
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)


def _volume_slider(label: str, volume: float) -> tuple[bool, float]:
    """Return whether the slider was moved, and the volume from 0 to 1."""
    imgui.set_next_item_width(160)
    moved, percent = imgui.slider_int(label, round(100 * volume), 0, 100, "", widgets.CLAMPED)
    return moved, percent / 100 if moved else volume


class Shell:
    """Builds the window's interface, and hands the area under the top bar to the open tab."""

    def __init__(self, host: Host, renderer: str, quit_game: Callable[[], None]) -> None:
        self._host = host
        self._renderer = renderer
        self.tabs: list[Tab] = []
        self._open = 0
        self._pictures = Pictures(host.stage.ctx)
        self._overlay = ProfilerOverlay()
        self._profiler = Profiler()
        self._readout = ""
        self._shortcuts_while_loading = [
            Shortcut("Window", "F11", "Full screen", lambda: self._toggle("fullscreen")),
            Shortcut("Window", "Ctrl+Q", "Quit", quit_game),
        ]
        self._shortcuts = [
            Shortcut("Window", "F1", "This help", self._help),
            Shortcut("Window", "Ctrl+V", "Paste a code", lambda: paste_code(host)),
            Shortcut("Window", "F3", "Profiler", lambda: self._toggle("profiler")),
            Shortcut("Window", "F4", "Save a profiler capture", self._save_capture),
            Shortcut("Window", "M", "Mute", lambda: self._toggle("muted")),
            *self._shortcuts_while_loading,
        ]

    def set_tabs(self, tabs: list[Tab], first: Tab) -> None:
        self.tabs = tabs
        self._open = tabs.index(first)

    @property
    def tab(self) -> Tab | None:
        """The open tab, or None while the engine is loading."""
        return self.tabs[self._open] if self.tabs else None

    def show(self, tab: Tab) -> None:
        """Open one of the tabs, which the next start then opens too."""
        self._open = self.tabs.index(tab)
        self._host.settings.last_tab = tab.title

    def open_file(self, path: Path) -> None:
        if is_code_file(path):
            open_code_file(self._host, path)
        else:
            self.tabs[self._open].open_file(path)

    def _active_shortcuts(self) -> list[Shortcut]:
        """The open tab's, and those of the window whose keys the tab does not use itself."""
        own = self.tabs[self._open].shortcuts
        taken = {shortcut.keys for shortcut in own}
        return [*own, *(shortcut for shortcut in self._shortcuts if shortcut.keys not in taken)]

    def _follow_inbox(self) -> None:
        inbox = self._host.inbox
        if inbox.tab_to_open:
            self.show(next(tab for tab in self.tabs if tab.title == inbox.tab_to_open))
            inbox.tab_to_open = ""

    def interface(self, profiler: Profiler) -> None:
        """Build this frame's whole interface, and act on its input."""
        host = self._host
        size = imgui.get_io().display_size
        self._profiler = profiler
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(size)
        imgui.push_style_var(imgui.StyleVar_.window_border_size, 0)
        imgui.begin("root", None, _ROOT_FLAGS)
        imgui.pop_style_var()
        if self.tab is None:
            listen(self._shortcuts_while_loading)
            self._loading_screen(size.x, size.y)
        else:
            if not host.dialogs.is_open:
                listen(self._active_shortcuts())
            self._follow_inbox()
            self._top_bar(size.x)
            margin = theme.MARGIN
            top = _TOP_BAR_HEIGHT + 6
            self.tab.interface(Box(margin, top, size.x - 2 * margin, size.y - top - margin))
        imgui.end()
        if host.settings.profiler and self.tab:
            self._overlay.show(profiler, host.settings, self._renderer, self._save_capture)
        host.dialogs.show()

    def _loading_screen(self, width: float, height: float) -> None:
        top = height / 2 - 150
        imgui.set_cursor_screen_pos((width / 2 - 64, top - 10 * abs(math.sin(imgui.get_time() * 4))))
        imgui.image(self._pictures.of(icon_image, 192), (128, 128))
        with theme.bold(36):
            widgets.centred("Breachline", width / 2, top + 140, palette.ACCENT)
        widgets.centred("Compiling the engine for this computer. It is done once.", width / 2, top + 196, palette.TEXT)
        progress = self._host.kernels.first_screen.share
        widgets.progress(progress, f"{progress:.0%}", width / 2, top + 230)

    def _top_bar(self, width: float) -> None:
        wide = width >= 1000
        has_extras = width >= _MIN_WIDTH_FOR_EXTRAS
        backgrounds.add(Box(0, 0, width, _TOP_BAR_HEIGHT), palette.PANEL)
        imgui.set_cursor_screen_pos((theme.MARGIN, 8))
        if has_extras:
            imgui.image(self._pictures.of(icon_image, 64), (30, 30))
            imgui.same_line()
        if wide:
            with theme.bold(20):
                imgui.set_cursor_pos_y(13)
                widgets.text("Breachline", palette.ACCENT)
            imgui.same_line(0, 18)
        if len(self.tabs) > 1:
            self._tab_buttons()
        readout_width = 140 if wide else 62
        right = width - theme.MARGIN - 3 * 40 - (readout_width if has_extras else 0)
        imgui.set_cursor_screen_pos((widgets.cursor()[0], 8))
        self.tabs[self._open].top_bar(right - widgets.cursor()[0] - 6)
        imgui.set_cursor_screen_pos((right, 8))
        if has_extras:
            self._readout_button(wide, readout_width)
        self._window_buttons()

    def _tab_buttons(self) -> None:
        for index, tab in enumerate(self.tabs):
            imgui.set_cursor_pos_y(8)
            if widgets.button(tab.title, highlighted=index == self._open):
                self.show(tab)
            imgui.same_line()

    def _update_readout(self, wide: bool) -> None:
        frames = self._profiler.frames
        width_changed = wide != ("fps" in self._readout)
        if frames and (imgui.get_frame_count() % _READOUT_FRAMES == 0 or not self._readout or width_changed):
            latest = [frames[-back].total_ms for back in range(1, min(len(frames), _READOUT_FRAMES) + 1)]
            ms = max(sum(latest) / len(latest), 0.01)
            self._readout = f"{1e3 / ms:.0f} fps · {ms:.1f} ms" if wide else f"{ms:.0f} ms"

    def _readout_button(self, wide: bool, width: float) -> None:
        self._update_readout(wide)
        tip = "The time of a frame. Click for the profiler (F3)"
        if widgets.button(f"{self._readout}###profiler", tip, highlighted=self._host.settings.profiler, width=width):
            self._toggle("profiler")
        imgui.same_line()

    def _window_buttons(self) -> None:
        settings = self._host.settings
        if widgets.icon_button(icons.MUTED if settings.muted else icons.SOUND, "sound", "Sounds, music and shaking"):
            imgui.open_popup("sound")
        imgui.same_line()
        if widgets.icon_button(icons.FULL_SCREEN, "full screen", "Full screen (F11)", highlighted=settings.fullscreen):
            self._toggle("fullscreen")
        imgui.same_line()
        if widgets.icon_button(icons.HELP, "help", "Help and keys (F1)"):
            self._help()
        if imgui.is_popup_open("sound"):
            corner = (imgui.get_io().display_size.x - theme.MARGIN, _TOP_BAR_HEIGHT - 4)
            imgui.set_next_window_pos(corner, imgui.Cond_.always, (1, 0))
        if imgui.begin_popup("sound"):
            self._sound_and_motion()
            imgui.end_popup()

    def _sound_and_motion(self) -> None:
        settings = self._host.settings
        moved, settings.volume = _volume_slider("Sounds", settings.volume)
        if moved:
            self._host.audio.play(["hit"])
        _, settings.music_volume = _volume_slider("Music", settings.music_volume)
        _, settings.muted = imgui.checkbox("Mute (M)", settings.muted)
        _, settings.screen_shake = imgui.checkbox("Shake the view at a breach", settings.screen_shake)

    def _toggle(self, option: str) -> None:
        setattr(self._host.settings, option, not getattr(self._host.settings, option))

    def _save_capture(self) -> None:
        stem = data_folder() / "captures" / time.strftime("frames-%Y%m%d-%H%M%S")
        try:
            self._profiler.save(stem, self._renderer)
        except OSError as error:
            self._host.dialogs.alert("The capture was not saved", f"{stem.parent}: {error.strerror or error}")
        else:
            self._host.dialogs.notify(f"Saved {stem}.csv and .json", seconds=8)

    def _help(self) -> None:
        self._host.dialogs.open("How to play", self._help_body, width=1000)

    def _help_body(self) -> bool:
        list_shortcuts(self._active_shortcuts())
        pressed_again = imgui.is_key_pressed(imgui.Key.f1, False) and not imgui.is_window_appearing()
        return widgets.button("Close", highlighted=True, width=110) or pressed_again
