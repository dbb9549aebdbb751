"""Long play leaves nothing behind. LEAK_MINUTES=30 plays that much game time, and with -s prints the counts."""

import ctypes
import gc
import os
import sys
from pathlib import Path

import pymunk

from engine.scenario import load
from game.settings import MIN_WINDOW_SIZE

MINUTES = float(os.environ.get("LEAK_MINUTES", "0"))
_FRAME_SECONDS = 0.25
_WATCHED_FRAMES = 60 if MINUTES else 4
_MAX_NAMES = 20_000
_SLACK = {"objects": 300, "blocks": 2000, "heap kB": 2000}
_READINGS = 4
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
    objects = gc.get_objects()
    counts["bodies"] = sum(type(each) is pymunk.Body for each in objects)
    counts["ImGui windows"] = len(imgui.get_current_context().windows)
    sizes = {"objects": len(objects), "blocks": sys.getallocatedblocks(), "heap kB": _heap_kb()}
    return counts, sizes | {"resident MB": _resident_mb()}


def test_play_leaks_nothing(start):
    from imgui_bundle import imgui

    player = start(size=MIN_WINDOW_SIZE)

    def play_round():
        for part in (_play_sandbox, _play_lab, _play_siege):
            part(player)
        player.window.profiler.frames.clear()  # It keeps the last 600, which a short run does not reach.
        if MINUTES:
            print(round(imgui.get_time()), "s:", _counts(player.window)[1])

    play_round()
    play_round()
    (counts, sizes) = _counts(player.window)
    until = imgui.get_time() + 60 * MINUTES
    while imgui.get_time() < until:
        play_round()
    assert counts["Texture"] > 0 and counts["bodies"] > 0
    for _ in range(_READINGS):  # The heap swells by a megabyte or two now and then. A leak raises every reading.
        play_round()
        later_counts, later_sizes = _counts(player.window)
        print(counts, sizes, later_counts, later_sizes, sep="\n")
        assert later_counts == counts
        grown = [name for name, slack in _SLACK.items() if later_sizes[name] - sizes[name] >= slack]
        if not grown:
            break
    assert not grown
