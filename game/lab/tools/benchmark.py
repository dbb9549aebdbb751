"""The benchmark tool, which times the library on a thread. The kernels release the GIL, so frames keep coming."""

import contextlib
import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from imgui_bundle import imgui

from assets_code import palette
from engine import NavGrid
from game.lab import maps
from game.lab.terrain import COSTS
from game.lab.tool import Brush, Table, Tool, format_duration, timed
from game.render.camera import Box
from game.ui import icons, theme, widgets

SIDES = (128, 256, 512, 1024)
JOBS = {
    "Flow field": palette.GOOD,
    "A*": palette.ROUTE_WALK,
    "A* on threads": palette.ROOF_BLUE,
    "HPA*": palette.ROUTE_BREAK,
}
_TRIPS = 12
_LABEL_WIDTH = 104
_VALUE_WIDTH = 66


class _StoppedError(Exception):
    """Raised on the worker thread to leave a run that has been stopped."""


class BenchmarkTool(Tool):
    """Times flow fields, A* and HPA* on maps of several sizes, and shows the times as bars."""

    title = "Benchmark"
    short_title = "Benchmark"
    icon = "\uf625"
    hint = "Long trips on ever larger maps, timed on this computer. Use the other tools while it runs."
    description = f"The mean time of a trip across open country, over {_TRIPS} trips. The shorter bar wins."
    panes = ()

    def __init__(self, brush: Brush) -> None:
        super().__init__(brush)
        self._start()

    def _start(self) -> None:
        self.seconds: dict[tuple[int, str], float] = {}
        self.search_stats: dict[int, tuple[float, float, float]] = {}
        """For each map's side: the mean cells that A* and HPA* expand in a trip, and HPA*'s cost over the optimum."""
        self._step_name = ""
        self._stop = threading.Event()
        executor = ThreadPoolExecutor(1, thread_name_prefix="benchmark")
        self.future = executor.submit(self._run)
        executor.shutdown(wait=False)  # The thread ends when the run does.

    def _run(self) -> None:
        with contextlib.suppress(_StoppedError):
            for side in SIDES:
                self._measure(side)

    def _begin_step(self, name: str) -> None:
        """Show which step is next. A kernel cannot be interrupted, so a run can stop only here, between steps."""
        if self._stop.is_set():
            raise _StoppedError
        self._step_name = name

    def _measure(self, side: int) -> None:
        self._begin_step(f"Building {side} × {side}")
        cost = COSTS[maps.countryside(side, side)]
        # A clear rim makes sure that every trip has a path.
        cost[0] = 1
        cost[:, [0, -1]] = 1
        grid = NavGrid(cost)
        rows = np.linspace(0, side - 1, _TRIPS).astype(int).tolist()
        trips = [((0, y), (side - 1, side - 1 - y)) for y in rows]
        field = grid.flow_field([])
        astar_paths = grid.find_paths(trips)
        hpa_paths = grid.find_paths(trips, "hpa")
        jobs: tuple[Callable[[], float], ...] = (
            lambda: sum(timed(partial(field.recompute, [goal]))[1] for _, goal in trips) / _TRIPS,
            lambda: timed(lambda: grid.find_paths(trips, threads=1))[1] / _TRIPS,
            lambda: timed(lambda: grid.find_paths(trips))[1] / _TRIPS,
            lambda: timed(lambda: grid.find_paths(trips, "hpa", threads=1))[1] / _TRIPS,
        )
        for name, job in zip(JOBS, jobs, strict=True):
            self._begin_step(f"{name} on {side} × {side}")
            self.seconds[side, name] = min(job(), job())
        cells, astar_cost = np.mean([(path.expanded, path.cost) for path in astar_paths if path], axis=0)
        nodes, hpa_cost = np.mean([(path.expanded, path.cost) for path in hpa_paths if path], axis=0)
        self.search_stats[side] = cells, nodes, hpa_cost / astar_cost - 1

    def play_or_pause(self) -> None:
        if self.future.done():
            self._start()
        else:
            self._stop.set()

    def close(self) -> None:
        """Stop the run. Python waits for the executor's thread before it exits."""
        self._stop.set()

    def stats(self) -> Table:
        side = max(self.search_stats.copy(), default=0)  # The worker may add to the dictionary meanwhile.
        if not side:
            return [("Measuring…",)]
        cells, nodes, excess = self.search_stats[side]
        astar_seconds = self.seconds[side, "A*"]
        hpa_speedup = astar_seconds / self.seconds[side, "HPA*"]
        thread_speedup = astar_seconds / self.seconds[side, "A* on threads"]
        return [
            ("Map", f"{side:,} × {side:,}"),
            ("Expanded by A*", f"{cells:,.0f}"),
            ("Expanded by HPA*", f"{nodes:,.0f}"),
            ("HPA*'s speed", f"{hpa_speedup:.1f}× A*'s"),
            ("HPA*'s extra cost", f"{excess:.1%}"),
            (f"Speed on {os.cpu_count() or 1} cores", f"{thread_speedup:.1f}× one's"),
        ]

    def controls(self) -> None:
        running = not self.future.done()
        label = f"{icons.CLOSE}  Stop" if running else f"{icons.PLAY}  Run again"
        if widgets.button(f"{label}###lab run", "Start or stop (Space)", not running, 120):
            self.play_or_pause()
        if running:
            imgui.same_line()
            imgui.progress_bar(len(self.seconds) / (len(SIDES) * len(JOBS)), (-1, theme.CONTROL_HEIGHT), "")
            widgets.text(self._step_name, palette.TEXT_DIM)
        elif error := self.future.exception():
            widgets.paragraph(repr(error), palette.BAD)
        note = 'Drawing shares the cores. For quiet figures, beside other libraries, run "breachline bench".'
        widgets.paragraph(note, palette.TEXT_DIM)

    def draw_chart(self, pane: int, box: Box) -> None:
        columns = 2 if box.height < 520 else 1
        rows = math.ceil(len(SIDES) / columns)
        width = (box.width - 24) / columns
        height = (box.height - 20) / rows
        for index, side in enumerate(SIDES):
            row, column = divmod(index, columns)
            self._draw_bars(side, Box(box.left + 12 + column * width, box.top + 10 + row * height, width, height))

    def _draw_bars(self, side: int, box: Box) -> None:
        """Draw one map's bars, on a scale of their own."""
        draw_list = imgui.get_window_draw_list()
        row_height = min((box.height - 34) / len(JOBS), 40)
        with theme.bold():
            draw_list.add_text(box[:2], theme.packed(palette.ACCENT), f"{side:,} × {side:,} cells")
        times = [self.seconds.get((side, name), 0.0) for name in JOBS]
        scale = (box.width - _LABEL_WIDTH - _VALUE_WIDTH - 10) / (max(times) or 1)
        for row, ((name, colour), seconds) in enumerate(zip(JOBS.items(), times, strict=True)):
            top = box.top + 22 + row * row_height
            left = box.left + _LABEL_WIDTH
            right = left + max(seconds * scale, 3)
            text_top = round(top + (row_height - 4 - theme.TEXT_SIZE) / 2)
            draw_list.add_text((box.left, text_top), theme.packed(palette.TEXT_DIM), name)
            draw_list.add_rect_filled((left, top), (right, top + row_height - 4), theme.packed(colour), 4)
            label = format_duration(seconds) if seconds else "…"
            draw_list.add_text((right + 8, text_top), theme.packed(palette.TEXT), label)
