import random
from collections import Counter

import pytest

from engine.battle import Timeline
from engine.scenario import editing, load


def _hashes(timeline):
    return [battle.result().state_hash for battle in timeline.battles]


@pytest.mark.parametrize("cap_bytes", [0, 1_000_000, 2**28])
def test_seeking_equals_playing_under_any_cap(cap_bytes):
    timeline = Timeline(load("reinforcements"), ["classic", "squad"], cap_bytes)
    played = [_hashes(timeline)]
    for tick in range(500):
        if tick == 100:
            timeline.revise(editing.deploy(timeline.scenario, "fast", 4, 8, timeline.next_tick_time))
        timeline.step()
        played.append(_hashes(timeline))
    assert timeline.kept_bytes <= cap_bytes
    for tick in [0, 500, 100, 101, *random.Random(1).sample(range(500), 20)]:
        while not timeline.seek(tick, most_ticks=40):
            pass
        assert _hashes(timeline) == played[tick]
        assert timeline.end == 500


def _summary_of(battle):
    counts = Counter((tick, event) for tick, event, *_ in battle.events.tolist())
    return sorted((*key, count) for key, count in counts.items())


def _history(timeline):
    return [rows[["tick", "event", "count"]].tolist() for rows in timeline.history]


def test_the_history_sums_up_the_events_to_the_end_and_forgets_a_future_that_is_revised():
    timeline = Timeline(load("reinforcements"), ["classic", "squad"])
    for _ in range(500):
        timeline.step()
    whole = [_summary_of(battle) for battle in timeline.battles]
    timeline.seek(100)
    assert _history(timeline) == whole
    timeline.revise(editing.deploy(timeline.scenario, "fast", 4, 8, timeline.next_tick_time, 7))
    for _ in range(200):
        timeline.step()
        assert _history(timeline) == [_summary_of(battle) for battle in timeline.battles] != whole
