"""Records the time of each frame, split into phases."""

import csv
import json
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.scenario.atomic_write import replacing

PHASES = ("simulation", "planning", "buffers", "interface", "drawing")
OWN_PHASES = PHASES[:4]
"""The game's own work, without the driver's drawing and the flip."""


@dataclass
class Frame:
    """The times of one frame."""

    start_seconds: float
    phase_ms: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))
    total_ms: float = 0.0
    """From the end of the frame before to the end of this one, waiting included."""
    gpu_ms: float | None = None

    @property
    def cpu_ms(self) -> float:
        return sum(self.phase_ms[phase] for phase in OWN_PHASES)


def time_stats(values_ms: Iterable[float]) -> dict[str, float] | None:
    """Return the mean, the 99th percentile and the maximum, or None if there are no values."""
    values = np.fromiter(values_ms, float)
    if not len(values):
        return None
    stats = {"mean": values.mean(), "p99": np.percentile(values, 99), "max": values.max()}
    return {name: round(float(figure), 3) for name, figure in stats.items()}


class Profiler:
    """Keeps the times of the latest frames. Call `lap` after each phase, and `end_frame` after each frame."""

    def __init__(self, kept_frames: int = 600) -> None:
        self.frames: deque[Frame] = deque(maxlen=kept_frames)
        self._lap_seconds = time.perf_counter()
        self.current = Frame(self._lap_seconds)

    def lap(self, phase: str | None) -> None:
        """Count the time since the last lap towards a phase, or with None as waiting."""
        now = time.perf_counter()
        if phase:
            self.current.phase_ms[phase] += 1e3 * (now - self._lap_seconds)
        self._lap_seconds = now

    def count_planning(self, seconds: float) -> None:
        """Move time from the simulation's phase to planning, which happens inside the simulation."""
        self.current.phase_ms["planning"] += 1e3 * seconds
        self.current.phase_ms["simulation"] -= 1e3 * seconds

    def end_frame(self) -> None:
        self.current.total_ms = 1e3 * (self._lap_seconds - self.current.start_seconds)
        self.frames.append(self.current)
        self.current = Frame(self._lap_seconds)

    def summary(self) -> dict[str, dict[str, float] | None]:
        """Return the statistics of the kept frames' total, CPU and GPU times."""
        return {
            "frame_ms": time_stats(frame.total_ms for frame in self.frames),
            "cpu_ms": time_stats(frame.cpu_ms for frame in self.frames),
            "gpu_ms": time_stats(frame.gpu_ms for frame in self.frames if frame.gpu_ms is not None),
        }

    def save(self, stem: Path, renderer: str) -> None:
        """Write the kept frames as STEM.csv, and as STEM.json in Chrome's trace format."""
        stem.parent.mkdir(parents=True, exist_ok=True)
        events = [event for frame in self.frames for event in _trace_events(frame, self.frames[0].start_seconds)]
        trace = {"traceEvents": events, "displayTimeUnit": "ms", "otherData": {"renderer": renderer}}
        # Both are written before either takes an old file's place.
        with replacing(f"{stem}.csv") as csv_path, replacing(f"{stem}.json") as trace_path:
            self._write_table(csv_path)
            trace_path.write_text(json.dumps(trace), encoding="utf-8")

    def _write_table(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["frame", "frame_ms", *(f"{phase}_ms" for phase in PHASES), "gpu_ms"])
            for index, frame in enumerate(self.frames):
                stats = (frame.total_ms, *frame.phase_ms.values(), frame.gpu_ms)
                table.writerow([index, *("" if ms is None else f"{ms:.3f}" for ms in stats)])


def _trace_events(frame: Frame, origin_seconds: float) -> list[dict[str, object]]:
    """A frame's phases are laid end to end inside it, in whole microseconds so that they nest exactly."""
    start_us = int(1e6 * (frame.start_seconds - origin_seconds))
    now_us = start_us
    spans = [("frame", start_us, int(1e3 * frame.total_ms))]
    for phase, ms in frame.phase_ms.items():
        duration_us = max(int(1e3 * ms), 0)
        spans.append((phase, now_us, duration_us))
        now_us += duration_us
    events: list[dict[str, object]] = [
        {"name": name, "ph": "X", "ts": at_us, "dur": length_us, "pid": 1, "tid": 1} for name, at_us, length_us in spans
    ]
    if frame.gpu_ms is not None:
        events.append({"name": "GPU", "ph": "C", "ts": start_us, "pid": 1, "args": {"ms": frame.gpu_ms}})
    return events
