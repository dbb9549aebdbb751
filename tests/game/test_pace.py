"""Frames that nobody touches do less work, and must look the same for it."""

import numpy as np
import pytest


@pytest.mark.parametrize("size", [(1400, 800), (700, 900)])
def test_a_partly_redrawn_frame_equals_a_whole_one(start, size):
    player = start("l-corner", size)
    window = player.window
    player.press("d")
    player.wait(90)
    for _ in range(4):
        window.redraw()
        whole = window.ctx.screen.read(viewport=(0, 0, *size))
        for _ in range(3):
            window.redraw(player.tab.moving_area)
        assert np.array_equal(
            *(np.frombuffer(p, np.uint8) for p in (whole, window.ctx.screen.read(viewport=(0, 0, *size))))
        )
        player.wait(20)


def test_the_interface_rests_while_watched_and_answers_the_first_touch(start, monkeypatch):
    player = start()
    builds = []
    player.wait(70)
    build = player.window.shell.interface
    monkeypatch.setattr(player.window.shell, "interface", lambda profiler: builds.append(build(profiler)))
    player.wait(30)
    assert len(builds) == 10
    player.move((5, 5))
    player.wait(9)
    assert len(builds) == 20
