"""Measures GPU time with a ring of timer queries. Each is read several frames late, so that nothing waits for it."""

import contextlib
from collections.abc import Iterator

from pyglet import gl

from game.profiling.profiler import Frame

_QUERY_COUNT = 4
_MAX_PLAUSIBLE_NS = 1e10
"""A driver's first answer can be the reading of its clock instead of a duration. Anything this long is ignored."""


class GpuTimer:
    """Times the drawing of each frame on the GPU."""

    def __init__(self) -> None:
        self._queries = (gl.GLuint * _QUERY_COUNT)()
        gl.glGenQueries(_QUERY_COUNT, self._queries)
        self._frames: list[Frame | None] = [None] * _QUERY_COUNT
        self._slot = 0

    @contextlib.contextmanager
    def timing(self, frame: Frame) -> Iterator[None]:
        """Time the drawing inside this. `frame.gpu_ms` is filled in a few frames later."""
        self._slot = (self._slot + 1) % _QUERY_COUNT
        query = self._queries[self._slot]
        earlier = self._frames[self._slot]
        value = gl.GLuint64()
        if earlier:
            gl.glGetQueryObjectui64v(query, gl.GL_QUERY_RESULT_AVAILABLE, value)
            if value.value:
                gl.glGetQueryObjectui64v(query, gl.GL_QUERY_RESULT, value)
                earlier.gpu_ms = value.value / 1e6 if value.value < _MAX_PLAUSIBLE_NS else None
        self._frames[self._slot] = frame
        gl.glBeginQuery(gl.GL_TIME_ELAPSED, query)
        try:
            yield
        finally:
            gl.glEndQuery(gl.GL_TIME_ELAPSED)
