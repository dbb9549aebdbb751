import itertools
import os
import subprocess
import sys
import threading

import pytest

from engine.scenario import ScenarioError, editing, load
from game.sandbox.document import Document
from game.sandbox.session import Session
from tests.support.marks import linux_only


def _played(scenario, ticks):
    session = Session(Document(scenario), ["classic", "squad"])
    for _ in range(ticks):
        session.step(1)
    return session


def test_a_drop_after_scrubbing_back_discards_later_history_and_reset_moves_it_to_the_opening():
    session = _played(load("l-corner"), 90)
    session.drop("fast", [(8, 8)])
    session.seek(30)
    while session.seeking is not None:
        session.advance(0)
    session.drop("heavy", [(9, 9)])
    assert session.timeline.end == 31
    assert [(wave.type, round(wave.time * 30)) for wave in session.scenario.deployments[3:]] == [("heavy", 31)]
    session.reset()
    assert [wave.time for wave in session.scenario.deployments] == [0] * 4


def test_a_drop_revives_a_stuck_battle():
    moat = editing.paint(editing.blank(9, 3), editing.line((3, 0), (3, 2)), "~")
    session = _played(editing.deploy(editing.place_building(moat, "depot", 8, 1), "fast", 0, 1), 30)
    assert [battle.outcome for battle in session.battles] == ["stuck"] * 2
    session.drop("heavy", [(5, 1)])
    assert [battle.run().outcome for battle in session.battles] == ["won"] * 2


@pytest.mark.parametrize(("is_real_time", "ticks", "speed_share"), [(True, 20, 1 / 6), (False, 120, 1)])
def test_slow_ticks_slow_the_battle_and_not_the_frames(monkeypatch, is_real_time, ticks, speed_share):
    session = _played(load("l-corner"), 0)
    monkeypatch.setattr("time.perf_counter", itertools.count().__next__)  # Each look at the clock takes a second.
    for _ in range(20):
        session.advance(0.2, is_real_time)
    assert (session.timeline.tick, session.speed_share) == (ticks, pytest.approx(speed_share))


def test_the_battles_stand_still_while_they_are_read_in_the_background():
    session = _played(load("l-corner"), 10)
    session.playing = True
    may_end = threading.Event()
    seen = session.reader.start(lambda: may_end.wait(60) and session.timeline.tick)
    session.advance(0.2)
    session.seek(3)
    session.advance(0.2)
    threading.Timer(0.05, may_end.set).start()
    session.drop("fast", [(8, 8)])
    assert (seen.result(), session.timeline.tick) == (10, 11)


@linux_only
def test_with_no_display_it_says_so_and_compares_without_arcade():
    bare = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    code = "import sys; sys.platform = 'linux'; sys.modules['arcade'] = None; from game.cli import main; main(['maze'])"
    done = subprocess.run([sys.executable, "-c", code], env=bare, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr, "maze" in done.stdout) == (0, True, True)


def test_clearing_edits_takes_the_units_that_needed_them_and_a_long_name_is_refused():
    lake = editing.paint(editing.blank(4, 1), [(1, 0)], "~")
    bridged = editing.deploy(editing.add_edits(lake, [(1, 0)], "=", 1.0), "fast", 1, 0, 2.0)
    assert bridged.unit_count == 1
    assert editing.clear_edits(bridged) == lake
    assert editing.clear_units(bridged).unit_count == 0
    assert editing.rename(lake, "Lake", "Wet").name == "Lake"
    with pytest.raises(ScenarioError, match="name"):
        editing.rename(lake, "x" * 1000, "")
