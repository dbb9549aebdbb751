"""Long play leaves nothing behind. LEAK_MINUTES=30 plays that much game time, and with -s prints the counts."""

import ctypes
import gc
import itertools
import os
import statistics
import sys
from pathlib import Path

import numpy as np
import pymunk

from engine.challenges.catalogue import built_in
from engine.scenario import load
from game.settings import MIN_WINDOW_SIZE

MINUTES = float(os.environ.get("LEAK_MINUTES", "0"))
_FRAME_SECONDS = 0.25
_WATCHED_FRAMES = 60 if MINUTES else 4
_MAX_NAMES = 20_000
_ROUNDS = 5
_MAX_RISE = {"objects": 0, "references": 10, "array bytes": 1000, "blocks": 100}
"""What a usual round may add. The readings themselves take a few references and blocks."""
_MAX_GROWTH = {"objects": 300, "blocks": 2000, "heap kB": 2000}
"""What all rounds together may add, which catches a leak that comes in lumps. The heap is too restless to
be judged round by round.
"""
_MAPS = ("under-the-guns", "l-corner")


def _play_sandbox(player):
    player.visit("Sandbox")
    for name in _MAPS:
        player.click("maps", load(name).name)
        if player.dialogs.is_open:
            player.click("Discard")
        player.press("d")
        player.wait(_WATCHED_FRAMES, _FRAME_SECONDS)
        player.drag(player.at("timeline", 0.3))
        player.press("3")
        player.drag(player.cell(8, 8))
        player.press("1")
        player.drag(player.cell(2, 2))
        player.press("r")
        for turns in (4, -4):
            player.send("on_mouse_scroll", 0, 0, 0, turns)
            player.wait(_WATCHED_FRAMES // 2, _FRAME_SECONDS)


def _play_challenges(player):
    """A level of each kind, the card of one, and its code."""
    tab = player.visit("Challenges").inner
    for level in map(built_in, ("first-raid", "mind-the-gap")):
        tab.open_level(level, level.solution).play.start()
        player.wait(_WATCHED_FRAMES, _FRAME_SECONDS)
    player.click("Share", "Done")
    player.press("ctrl+v")


def _play_lab(player):
    player.visit("Lab")
    for keys in ("3", "r", "1"):
        player.press(keys)
        player.wait(3, _FRAME_SECONDS)


def _play_siege(player):
    play = player.visit("Siege").inner
    play.screens.leave_to_start_screen()
    player.wait()
    player.click("New game", "start wave")
    player.wait(_WATCHED_FRAMES, _FRAME_SECONDS)
    assert play.session.fight.world.tick > 0


class _Heap(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def _heap_kb():
    """What glibc has handed out, to numpy, ImGui, pymunk and the driver alike. Freed memory can stay resident."""
    if not (report := sys.platform == "linux" and getattr(ctypes.CDLL(None), "mallinfo2", None)):
        return 0
    report.restype = _Heap
    _, _, _, _, mapped, _, _, in_use, _, _ = report().counts
    return (mapped + in_use) // 1000


def _resident_mb():
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 10**6


def _counts(window):
    """OpenGL is asked itself, and Python's objects are counted with those that the window has frozen."""
    from imgui_bundle import imgui
    from pyglet import gl

    gc.unfreeze()
    while gc.collect() or window.ctx.gc():
        pass
    kinds = ("Texture", "Buffer", "Framebuffer", "VertexArray", "Program")
    counts = {kind: sum(map(getattr(gl, f"glIs{kind}"), range(1, _MAX_NAMES))) for kind in kinds}
    counts["bodies"] = sum(type(each) is pymunk.Body for each in gc.get_objects())
    counts["ImGui windows"] = len(imgui.get_current_context().windows)
    return counts


def _sizes():
    """References show a list that grows, even if what it holds is not tracked by the collector."""
    gc.collect()
    objects = gc.get_objects()
    held = gc.get_referents(*objects)
    arrays = {id(each): each.nbytes for each in held if type(each) is np.ndarray}
    sizes = {"objects": len(objects), "references": len(held), "array bytes": sum(arrays.values())}
    del objects, held, arrays
    return sizes | {"blocks": sys.getallocatedblocks(), "heap kB": _heap_kb(), "resident MB": _resident_mb()}


def leaking(readings):
    """The sizes that keep growing. A cache fills now and then, but a leak adds to most rounds."""
    rises = {name: [b[name] - a[name] for a, b in itertools.pairwise(readings)] for name in _MAX_RISE}
    return {name: steps for name, steps in rises.items() if statistics.median_low(steps) > _MAX_RISE[name]}


def test_a_slow_leak_is_told_from_a_swell():
    def readings(grow):
        kept = []
        found = []
        for index in range(_ROUNDS + 1):
            kept.append(grow(index))
            found.append(_sizes())
        return found

    assert not leaking(readings(lambda index: [[] for _ in range(5000)] if index == 2 else None))
    assert "objects" in leaking(readings(lambda _: []))
    assert "blocks" in leaking(readings(lambda _: [str(number) for number in range(100, 400)]))
    assert "references" in leaking(readings(lambda _: [None] * 30))
    assert "array bytes" in leaking(readings(lambda _: np.zeros(200)))


def test_play_leaks_nothing(start):
    from imgui_bundle import imgui

    player = start(size=MIN_WINDOW_SIZE)

    def play_round():
        for part in (_play_challenges, _play_sandbox, _play_lab, _play_siege):
            part(player)
        player.window.profiler.frames.clear()  # It keeps the last 600, which a short run does not reach.
        return _counts(player.window), _sizes()

    play_round()
    counts, sizes = play_round()
    assert counts["Texture"] > 0 and counts["bodies"] > 0
    readings = [sizes]
    until = imgui.get_time() + 60 * MINUTES
    while len(readings) <= _ROUNDS or imgui.get_time() < until:
        later_counts, sizes = play_round()
        print(round(imgui.get_time()), "s:", sizes)
        assert later_counts == counts
        readings.append(sizes)
    assert not leaking(readings)
    for name, most in _MAX_GROWTH.items():
        assert min(sizes[name] for sizes in readings[-3:]) - readings[0][name] <= most, name
