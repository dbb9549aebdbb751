"""The profiler's overlay: a graph of the last frames by phase, and their figures."""

import itertools
from collections.abc import Callable

from imgui_bundle import imgui

from assets_code import palette
from game.profiling.profiler import PHASES, Profiler
from game.settings import Settings
from game.ui import icons, widgets
from game.ui.theme import packed

_WIDTH = 360
_GRAPH_HEIGHT = 84
_BARS = 90
_BUDGET_MS = 1e3 / 60
_SUMMARY_REFRESH_FRAMES = 15
_COLOURS = dict(zip(PHASES, (palette.GROUP_COLOURS[index] for index in (1, 2, 8, 5, 4)), strict=True))
_ROWS = {"frame_ms": "Frame", "cpu_ms": "Own work", "gpu_ms": "GPU"}


class ProfilerOverlay:
    """The small window that F3 opens."""

    def __init__(self) -> None:
        self._summary: dict[str, dict[str, float] | None] = {}

    def show(self, profiler: Profiler, settings: Settings, renderer: str, save: Callable[[], None]) -> None:
        """Build the overlay. `save` is called when the player asks for a capture."""
        imgui.set_next_window_pos((imgui.get_io().display_size.x - 16, 140), imgui.Cond_.appearing, (1, 0))
        imgui.set_next_window_size((_WIDTH, 0))
        flags = imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_collapse
        _, still_open = imgui.begin("Profiler", True, flags)
        settings.profiler = bool(still_open)
        _draw_graph(profiler)
        if not self._summary or imgui.get_frame_count() % _SUMMARY_REFRESH_FRAMES == 0:
            self._summary = profiler.summary()
        if widgets.begin_table("figures", "ms", "mean", "p99", "worst"):
            for key, title in _ROWS.items():
                stats = self._summary[key]
                widgets.row(title, *([f"{ms:.1f}" for ms in stats.values()] if stats else ["–"] * 3))
            imgui.end_table()
        widgets.paragraph(renderer, palette.TEXT_DIM)
        _, settings.vsync = imgui.checkbox("Vsync", settings.vsync)
        widgets.tooltip("Off: draw frames as fast as possible")
        imgui.same_line()
        if widgets.button(f"{icons.SAVE}  Save capture", "Save the last frames as CSV and as a Chrome trace (F4)"):
            save()
        imgui.end()


def _draw_graph(profiler: Profiler) -> None:
    frames = list(itertools.islice(reversed(profiler.frames), _BARS))
    draw_list = imgui.get_window_draw_list()
    left, top = widgets.cursor()
    width = imgui.get_content_region_avail().x
    bottom = top + _GRAPH_HEIGHT
    step = width / _BARS
    scale = _GRAPH_HEIGHT / max([1.3 * _BUDGET_MS, *(sum(frame.phase_ms.values()) for frame in frames)])
    draw_list.add_rect_filled((left, top), (left + width, bottom), packed(palette.BACKGROUND), 4)
    colours = [packed(colour) for colour in _COLOURS.values()]
    for index, frame in enumerate(frames):
        x, y = left + width - step * (index + 1), bottom
        for ms, colour in zip(frame.phase_ms.values(), colours, strict=True):
            if ms * scale > 0.3:
                draw_list.add_rect_filled((x, y - ms * scale), (x + step - 1, y), colour)
            y -= ms * scale
    budget_y = bottom - _BUDGET_MS * scale
    draw_list.add_line((left, budget_y), (left + width, budget_y), packed(palette.CREAM, 0.7))
    draw_list.add_text((left + 4, max(budget_y - 18, top)), packed(palette.CREAM), "60 fps")
    imgui.dummy((width, _GRAPH_HEIGHT))
    for index, (phase, phase_colour) in enumerate(_COLOURS.items()):
        if index % 2:
            imgui.same_line(width / 2 + 12)
        mean = sum(frame.phase_ms[phase] for frame in frames) / max(len(frames), 1)
        widgets.legend(phase_colour, f"{phase} {mean:.2f} ms")
