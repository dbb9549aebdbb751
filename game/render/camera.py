"""The camera, which decides what part of a map a panel shows. On both the screen and the map, y runs downwards."""

import math
from typing import NamedTuple

_MAX_POINTS_PER_CELL = 96.0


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


class CellRect(NamedTuple):
    """A rectangle of cells; `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def index(self) -> tuple[slice, slice]:  # type: ignore[override]
        """Return the slices that select this rectangle from an array indexed [y, x]."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def covers(self, other: "CellRect") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class Camera:
    """A view of a map that can be panned and zoomed.

    It keeps the whole map in view until the player pans or zooms. Panels of the same size share one camera, so they
    move together.
    """

    def __init__(self) -> None:
        self.x = 0.0
        self.y = 0.0
        """The map position in the middle of the panel."""
        self.zoom = 1.0
        """The width of a cell on the screen, in points."""
        self.fitted = True
        self._map_size = (1, 1)
        self._panel_size = (1.0, 1.0)

    def frame(self, columns: int, rows: int, box: Box) -> None:
        """Tell the camera the current sizes of the map and the panel. A map of a new size is fitted again."""
        if (columns, rows) != self._map_size:
            self.fitted = True
        self._map_size = (columns, rows)
        self._panel_size = (max(box.width, 1), max(box.height, 1))
        if self.fitted:
            self.fit()

    @property
    def _fitting_zoom(self) -> float:
        return min(
            self._panel_size[0] / self._map_size[0], self._panel_size[1] / self._map_size[1], _MAX_POINTS_PER_CELL
        )

    def fit(self) -> None:
        """Centre the map and zoom so that all of it shows."""
        self.x, self.y = self._map_size[0] / 2, self._map_size[1] / 2
        self.zoom = self._fitting_zoom
        self.fitted = True

    def pan(self, dx_points: float, dy_points: float) -> None:
        """Drag the map. The middle of the panel stays on it, so that it cannot be lost."""
        self.x = min(max(self.x - dx_points / self.zoom, 0), self._map_size[0])
        self.y = min(max(self.y - dy_points / self.zoom, 0), self._map_size[1])
        self.fitted = False

    def zoom_by(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Zoom round a map position, which keeps its place on the screen. Zooming right out fits the map."""
        x, y = about or (self.x, self.y)
        old_zoom = self.zoom
        self.zoom = min(self.zoom * factor, _MAX_POINTS_PER_CELL)
        if self.zoom <= self._fitting_zoom:
            self.fit()
        else:
            self.pan((self.x - x) * (self.zoom - old_zoom), (self.y - y) * (self.zoom - old_zoom))

    def to_map(self, box: Box, x: float, y: float) -> tuple[float, float]:
        """Convert a screen position in the panel `box` to a map position."""
        return self.x + (x - box.left - box.width / 2) / self.zoom, self.y + (y - box.top - box.height / 2) / self.zoom

    def to_screen(self, box: Box, x: float, y: float) -> tuple[float, float]:
        """Convert a map position to a screen position in the panel `box`."""
        return box.left + box.width / 2 + (x - self.x) * self.zoom, box.top + box.height / 2 + (y - self.y) * self.zoom

    def visible(self, margin: int = 0) -> CellRect:
        """Return the cells in view, with `margin` more on each side."""
        half_width, half_height = (side / 2 / self.zoom + margin for side in self._panel_size)
        return CellRect(
            max(math.floor(self.x - half_width), 0),
            max(math.floor(self.y - half_height), 0),
            min(math.ceil(self.x + half_width), self._map_size[0]),
            min(math.ceil(self.y + half_height), self._map_size[1]),
        )

    @property
    def view(self) -> tuple[float, float, float, float]:
        """The shaders' transform (x, y, scale x, scale y). Clip space is (map position - (x, y)) * scale."""
        return self.x, self.y, 2 * self.zoom / self._panel_size[0], -2 * self.zoom / self._panel_size[1]
