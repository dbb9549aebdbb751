"""Every built-in level, and the daily ones, keep their promises."""

import datetime
import math
import subprocess
import sys
from pathlib import Path

import pytest
from scipy import ndimage

import engine.challenges
from engine.battle import Battle
from engine.challenges.catalogue import LEVEL_IDS, built_in, load_level
from engine.challenges.daily import daily_level
from engine.challenges.hold import Plot
from engine.challenges.model import HOLD, STORM, Attempt
from engine.challenges.reading import loads_level
from engine.challenges.replay import replay
from engine.challenges.scoring import goals_of
from engine.challenges.writing import dumps_level
from engine.grid.kinds import BLOCKED
from engine.scenario import ScenarioError, ready_maps

DATES = [datetime.date.min, datetime.date(2028, 2, 29), datetime.date(2028, 3, 1), datetime.date.max]


def assert_promises_kept(level):
    goals = goals_of(level)
    assert (replay(level, level.solution, goals).stars, replay(level, Attempt(), goals).stars) == (3, 0)
    assert loads_level(dumps_level(level), level.id) == level
    assert level.scenario.description and level.challenge.hint
    if level.kind == STORM:
        results = [Battle(level.scenario, planner).run(120) for planner in ("classic", "squad", "army")]
        classic, squad, army = (result.seconds if result.outcome == "won" else math.inf for result in results)
        assert classic > 1.03 * squad and squad > 1.08 * army


@pytest.mark.parametrize("level_id", LEVEL_IDS)
def test_a_built_in_level_has_a_three_star_solution_and_no_star_for_nothing(level_id):
    assert_promises_kept(built_in(level_id))


def test_every_file_is_listed_once_and_no_level_hides_a_ready_map():
    files = (Path(engine.challenges.__file__).parent / "levels").glob("*.toml")
    assert sorted(file.stem for file in files) == sorted(LEVEL_IDS)
    assert not set(LEVEL_IDS) & set(ready_maps())


def test_the_first_four_levels_and_no_others_are_guided():
    assert [built_in(level_id).challenge.guided for level_id in LEVEL_IDS] == [True] * 4 + [False] * 20


def test_no_building_can_be_put_where_the_army_cannot_come():
    for level in map(built_in, LEVEL_IDS):
        plot = Plot(level)
        if any(map(plot.is_building, level.challenge.prices)):
            kinds = level.scenario.kinds()
            regions, _ = ndimage.label([[kinds[cell].access != BLOCKED for cell in row] for row in level.scenario.rows])
            assert len({regions[y, x] for x, y in plot.ground}) == 1, level.id


@pytest.mark.parametrize("date", DATES, ids=str)
def test_a_daily_level_can_be_won(date):
    assert_promises_kept(daily_level(date))


def test_days_differ_and_both_kinds_come_up():
    levels = [daily_level(date) for date in DATES]
    assert {level.kind for level in levels} == {HOLD, STORM}
    assert len({level.scenario.rows for level in levels}) == len(DATES)


def test_another_process_makes_the_same_daily_level():
    code = (
        "from engine.challenges.catalogue import load_level; from engine.challenges.writing import dumps_level;"
        "print(dumps_level(load_level('daily-2028-02-29')) + dumps_level(load_level('daily-2028-03-01')), end='')"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == dumps_level(daily_level(DATES[1])) + dumps_level(daily_level(DATES[2]))


def test_a_date_that_does_not_exist_is_refused():
    with pytest.raises(ScenarioError, match="no such date"):
        load_level("daily-2027-02-29")
