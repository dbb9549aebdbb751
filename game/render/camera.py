"""Which part of a map a panel shows. On the screen, as on the map, y runs downwards."""

import math
from typing import NamedTuple

_CLOSEST_POINTS_PER_CELL = 96.0


class Box(NamedTuple):
    """A rectangle of the window, in points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


class Cells(NamedTuple):
    """A rectangle of cells; `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def index(self) -> tuple[slice, slice]:  # type: ignore[override]
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def covers(self, other: "Cells") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class Camera:
    """Panels of one size share a camera, and so follow each other. It stays fitted until it is panned or zoomed."""

    def __init__(self) -> None:
        self.x = self.y = 0.0
        """The map position in the middle of the panel."""
        self.zoom = 1.0
        """Points a cell."""
        self.fitted = True
        self._map = (1, 1)
        self._panel = (1.0, 1.0)

    def frame(self, columns: int, rows: int, box: Box) -> None:
        """Say how large the map and the panel are now."""
        self.fitted |= (columns, rows) != self._map
        self._map = (columns, rows)
        self._panel = (max(box.width, 1), max(box.height, 1))
        if self.fitted:
            self.fit()

    @property
    def _fitting_zoom(self) -> float:
        return min(self._panel[0] / self._map[0], self._panel[1] / self._map[1], _CLOSEST_POINTS_PER_CELL)

    def fit(self) -> None:
        self.x, self.y = self._map[0] / 2, self._map[1] / 2
        self.zoom = self._fitting_zoom
        self.fitted = True

    def pan(self, dx_points: float, dy_points: float) -> None:
        """Drag the map. The middle of the panel stays on it, so that it cannot be lost."""
        self.x = min(max(self.x - dx_points / self.zoom, 0), self._map[0])
        self.y = min(max(self.y - dy_points / self.zoom, 0), self._map[1])
        self.fitted = False

    def zoom_by(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Zoom round a map position, which keeps its place on the screen. Zooming right out fits the map."""
        x, y = about or (self.x, self.y)
        before = self.zoom
        self.zoom = min(self.zoom * factor, _CLOSEST_POINTS_PER_CELL)
        if self.zoom <= self._fitting_zoom:
            self.fit()
        else:
            self.pan((self.x - x) * (self.zoom - before), (self.y - y) * (self.zoom - before))

    def to_map(self, box: Box, x: float, y: float) -> tuple[float, float]:
        return self.x + (x - box.left - box.width / 2) / self.zoom, self.y + (y - box.top - box.height / 2) / self.zoom

    def to_screen(self, box: Box, x: float, y: float) -> tuple[float, float]:
        return box.left + box.width / 2 + (x - self.x) * self.zoom, box.top + box.height / 2 + (y - self.y) * self.zoom

    def visible(self, margin: int = 0) -> Cells:
        """The cells in view, and `margin` more on each side."""
        across, down = (side / 2 / self.zoom + margin for side in self._panel)
        return Cells(
            max(math.floor(self.x - across), 0),
            max(math.floor(self.y - down), 0),
            min(math.ceil(self.x + across), self._map[0]),
            min(math.ceil(self.y + down), self._map[1]),
        )

    @property
    def view(self) -> tuple[float, float, float, float]:
        """For shaders: a map position less the first two, times the last two, is in clip space."""
        return self.x, self.y, 2 * self.zoom / self._panel[0], -2 * self.zoom / self._panel[1]
