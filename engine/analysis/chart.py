"""A comparison as a picture: a panel for each group of maps, a bar for each planner and a dot for each map."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from engine.analysis.standings import Row, by_group, standings

# Drawn at twice the size and then halved, since Pillow does not smooth shapes.
_PANEL_PX = 1080
_LABELS_PX = 240
_FIGURES_PX = 150
_LINE_PX = 56
_MARGIN_PX = 50
_HEADING_PX = 190
_MIN_WIDTH_PX = 1500
"""Leaves room for the heading."""
_GOLDEN_RATIO = 0.618
"""Its multiples spread the dots evenly over a bar's height."""
_MAX_PANELS = 18
_MAX_PANELS_IN_TWO_COLUMNS = 8
_MAX_TITLE_LETTERS = 40
_WIDEST_OCTAVES = 4
_PAPER = "#fffdf8"
_INK = "#342634"
_FAINT = "#766c76"
_RULE = "#e4ded8"
_QUICKER = ("#ffbe48", "#a35a00")
_SLOWER = ("#bfd0e0", "#51708f")
"""A bar's colour, and its dots'."""


def draw_chart(rows: Sequence[Row]) -> Image.Image:
    groups = by_group(rows)
    panels = groups if len(groups) <= _MAX_PANELS else {"all": list(rows)}
    columns = min(len(panels), 2) if len(panels) <= _MAX_PANELS_IN_TWO_COLUMNS else 3
    panel_px = (len(rows[0].results) + 3) * _LINE_PX
    width_px = max(columns * _PANEL_PX, _MIN_WIDTH_PX) + 2 * _MARGIN_PX
    height_px = _HEADING_PX + math.ceil(len(panels) / columns) * panel_px
    picture = Image.new("RGB", (width_px, height_px), _PAPER)
    chart = _Chart(picture, rows, (width_px - 2 * _MARGIN_PX) // columns)
    chart.write(_MARGIN_PX, 64, "Time to win, over that of the best other planner", 50, _INK, "lm")
    legend = "Left of 1 is quicker. Bars are geometric means, dots are maps, and crosses are battles not won."
    chart.write(_MARGIN_PX, 126, legend, 30, _FAINT, "lm")
    for index, (group, group_rows) in enumerate(panels.items()):
        row, column = divmod(index, columns)
        chart.panel(_MARGIN_PX + column * chart.width_px, _HEADING_PX + row * panel_px, group, group_rows)
    return picture.reduce(2)


class _Chart:
    """All panels share one logarithmic axis. What lies beyond its ends is drawn at them."""

    def __init__(self, picture: Image.Image, rows: Sequence[Row], width_px: int) -> None:
        self._draw = ImageDraw.Draw(picture)
        self.width_px = width_px
        octaves = [math.log2(row.ratio(planner) or 1) for row in rows for planner in row.results]
        self._low = max(math.floor(min(*octaves, -1)), -_WIDEST_OCTAVES)
        self._high = min(math.ceil(max(*octaves, 1)), _WIDEST_OCTAVES)

    def write(self, x: float, y: float, text: str, size: int, colour: str, anchor: str) -> None:
        self._draw.text((x, y), " ".join(text.split()), colour, ImageFont.load_default(size), anchor)

    def _x(self, left: int, ratio: float) -> float:
        part = (math.log2(ratio) - self._low) / (self._high - self._low)
        return left + _LABELS_PX + min(max(part, 0), 1) * (self.width_px - _LABELS_PX - _FIGURES_PX)

    def panel(self, left: int, top: int, group: str, rows: Sequence[Row]) -> None:
        modes = " and ".join(sorted({"on" if row.stacking else "off" for row in rows}, reverse=True))
        title = f"{group[:_MAX_TITLE_LETTERS]}: {len(rows)} map{'s' if len(rows) > 1 else ''}, stacking {modes}"
        self.write(left, top + _LINE_PX / 2, title, 34, _INK, "lm")
        bottom = top + (len(rows[0].results) + 1) * _LINE_PX + 12
        for octave in range(self._low, self._high + 1):
            x = self._x(left, 2**octave)
            self._draw.line((x, top + _LINE_PX + 8, x, bottom), _RULE if octave else _FAINT, 2)
            self.write(x, bottom + 26, f"{2**octave:g}", 26, _FAINT, "mm")
        for line, (planner, standing) in enumerate(standings(rows).items(), 1):
            y = top + (line + 0.7) * _LINE_PX
            mean = standing.geometric_mean
            self.write(left + _LABELS_PX - 24, y, planner[:14], 30, _INK, "rm")
            if mean is not None:
                self._bar(left, y, mean, planner, rows)
                figure = f">{mean:.2f}" if standing.is_lower_bound else f"{mean:.2f}"
                self.write(left + self.width_px - _FIGURES_PX + 20, y, figure, 30, _INK, "lm")

    def _bar(self, left: int, y: float, mean: float, planner: str, rows: Sequence[Row]) -> None:
        bar, dots = _QUICKER if mean < 1 else _SLOWER
        start, end = sorted((self._x(left, 1), self._x(left, mean)))
        self._draw.rectangle((start, y - 19, end, y + 19), bar)
        for index, row in enumerate(rows):
            if (ratio := row.ratio(planner)) is not None:
                centre = self._x(left, ratio), y + (index * _GOLDEN_RATIO % 1 - 0.5) * 26
                if row.results[planner].outcome == "won":
                    self._draw.circle(centre, 4, dots)
                else:
                    self.write(*centre, "x", 30, "#c0281c", "mm")
