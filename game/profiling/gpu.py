"""GPU time from a ring of timer queries. Each is read several frames late, so that nothing waits for it."""

import contextlib
from collections.abc import Iterator

from pyglet import gl

from game.profiling.profiler import Frame

_RING = 4


class GpuTimer:
    def __init__(self) -> None:
        self._queries = (gl.GLuint * _RING)()
        gl.glGenQueries(_RING, self._queries)
        self._frames: list[Frame | None] = [None] * _RING
        self._turn = 0

    @contextlib.contextmanager
    def timing(self, frame: Frame) -> Iterator[None]:
        """Time the drawing inside; `frame.gpu_ms` is filled in later."""
        self._turn = (self._turn + 1) % _RING
        query = self._queries[self._turn]
        earlier = self._frames[self._turn]
        value = gl.GLuint64()
        if earlier:
            gl.glGetQueryObjectui64v(query, gl.GL_QUERY_RESULT_AVAILABLE, value)
            if value.value:
                gl.glGetQueryObjectui64v(query, gl.GL_QUERY_RESULT, value)
                # A driver's first answer can be its whole clock, and not a span of it.
                earlier.gpu_ms = value.value / 1e6 if value.value < 1e10 else None
        self._frames[self._turn] = frame
        gl.glBeginQuery(gl.GL_TIME_ELAPSED, query)
        try:
            yield
        finally:
            gl.glEndQuery(gl.GL_TIME_ELAPSED)
