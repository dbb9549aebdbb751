import csv
import io

import pytest

from engine.analysis.chart import draw_chart
from engine.analysis.reports import as_csv
from engine.analysis.standings import Row, Standing, standings
from engine.battle import Result


def row(name, **ticks):
    """Ticks to win by planner; None for one that is stuck at once. The time limit is 3,000 ticks."""
    results = {key: Result("won" if n else "stuck", (n or 3) / 30, n or 3, 0, 0, 0, "") for key, n in ticks.items()}
    return Row(name, "maps", True, results, 100)


def test_each_planner_is_held_against_the_best_of_the_others():
    table = standings([row("x", a=10, b=80, c=90), row("y", a=30, b=30, c=60), row("z", a=50, b=90, c=50)])
    assert table["a"] == Standing(pytest.approx(0.5), False, 1, 2, 0, 0, 1.0, "y")
    assert table["b"] == Standing(pytest.approx((8 * 1.8) ** (1 / 3)), False, 0, 1, 2, 0, 8.0, "x")


def test_giving_up_early_is_a_loss_and_flatters_nobody():
    table = standings([row("x", a=30, b=None), row("y", a=60, b=30), row("z", a=None, b=None)])
    assert table["a"] == Standing(pytest.approx(2), False, 1, 0, 1, 1, 2.0, "y")
    assert table["b"] == Standing(pytest.approx(50**0.5), True, 1, 0, 1, 2, 100.0, "x")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@x", " =1", "\t=1"])
def test_no_cell_is_a_formula(name):
    first, second = csv.DictReader(io.StringIO(as_csv([row(name, a=30), row('a,"b"\nc', a=30)])))
    assert (first["scenario"], second["scenario"], first["ticks"]) == (f"'{name}", 'a,"b"\nc', "30")


def test_a_bars_length_follows_the_logarithm_of_the_mean():
    def bar_pixels(ticks):
        picture = draw_chart([row("x", a=ticks, b=80, c=1280), row("y", a=None, b=None, c=None)])
        return sum(count for count, colour in picture.getcolors(2**24) if colour == (0xFF, 0xBE, 0x48))

    assert bar_pixels(80) == 0 < bar_pixels(57) < bar_pixels(40) == pytest.approx(2 * bar_pixels(57), rel=0.1)
