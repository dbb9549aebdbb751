"""Each of the Lab's tools, worked through the real window."""

import math
import subprocess
import sys
import threading

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from game.lab import terrain


class LabDriver:
    def __init__(self, player):
        self.player = player
        player.click("Lab")
        self.tab = player.window.shell.tab
        player.wait()
        self.workbench = self.tab.inner

    def open(self, name):
        self.player.click(f"lab {name}")
        return self.workbench.tool

    def drag(self, *points):
        box = self.workbench.panes[0].box
        self.player.drag(*(self.workbench.camera.to_screen(box, *point) for point in points))

    def drag_cells(self, *cells):
        self.drag(*(self.workbench.tool.terrain.centre(cell).tolist() for cell in cells))

    def paint(self, kind, *cells):
        self.player.click(f"brush {kind}")
        self.drag_cells(*cells)

    def shown(self, name):
        return next(row[1:] for row in self.workbench.tool.stats() if row[0] == name)

    def simulate(self, seconds):
        """Without drawing every frame."""
        for _ in range(round(seconds * 20)):
            self.tab.advance(0.05)
        self.player.wait(1)


@pytest.fixture
def lab(start):
    return LabDriver(start(size=(1020, 640)))


def true_costs(tool, goal):
    """From each cell [y, x] to a goal, by scipy, on the map as it is drawn."""
    kinds = tool.terrain.kinds
    centres = tool.terrain.centres.reshape(-1, 2)
    free = terrain.walkable(kinds)
    width = kinds.shape[1]
    longest = 1.5 if tool.terrain.layout.name == "square-8" else 1.01
    edges = []
    for y, x in np.argwhere(free).tolist():
        for b in range(max(y - 1, 0), min(y + 2, len(kinds))):
            for a in range(max(x - 1, 0), min(x + 2, width)):
                step = math.dist(centres[y * width + x], centres[b * width + a])
                if free[b, a] and 0 < step < longest and (step < 1.01 or (free[y, a] and free[b, x])):
                    edges.append((step * terrain.COSTS[kinds[b, a]], b * width + a, y * width + x))
    weights, heads, tails = zip(*edges, strict=True)
    graph = coo_array((weights, (heads, tails)), shape=(kinds.size,) * 2).tocsr()
    return dijkstra(graph, indices=goal[1] * width + goal[0]).reshape(kinds.shape)


def true_cost(tool):
    return true_costs(tool, tool.endpoints["goal"])[tool.endpoints["start"][::-1]]


def test_astar_follows_the_brush_and_the_ends(lab):
    tool = lab.open("A*")
    before = tool.path.cost
    assert before == pytest.approx(true_cost(tool))
    assert tool.smoothed.cost < before
    lab.paint(terrain.SLOW[0], (31, 0), (31, 29))
    assert before < tool.path.cost == pytest.approx(true_cost(tool))
    lab.drag_cells((42, 13), (15, 15))
    assert lab.shown("Length") == ("10.0", "–", "10.0")
    assert lab.shown("Points") == ("11", "–", "2")
    lab.drag_cells((5, 15), (12, 16), (27, 16))
    assert tool.endpoints["start"] == (12, 16), "the start stops short of a wall"
    lab.paint(terrain.SOLID[0], (12, 0), (12, 29))
    assert tool.terrain.is_walkable((12, 16)), "an end is never buried"
    lab.paint(terrain.SOLID[0], (14, 0), (14, 29))
    assert lab.shown("Length") == ("–", "–", "–")
    assert "No way" in tool.notice
    lab.player.click("lab play", "lab step", "lab reset")
    assert lab.workbench.tool.path.cost == before


def test_jump_points_are_shown_while_all_ground_costs_the_same(lab):
    tool = lab.open("A*")
    lab.paint(terrain.WALL, (31, 8), (31, 20))
    by_cells, by_jumps, _ = lab.shown("Expanded")
    assert 10 * int(by_jumps) < int(by_cells)
    assert lab.shown("Cost")[:2] == (f"{true_cost(tool):.1f}",) * 2
    turns = set(map(tuple, tool.jumps.reshape(-1, 2).tolist()))
    assert set(tool.terrain.grid.smooth(tool.jump_path, "collinear").cells) <= turns
    lab.paint(terrain.SLOW[0], (20, 2))
    assert (tool.jumps, lab.shown("Expanded")[1]) == (None, "–")
    lab.paint(terrain.OPEN, (20, 2))
    assert lab.shown("Expanded")[1] == by_jumps


def test_astar_steps_plays_and_smooths_by_each_rule(lab):
    tool = lab.open("A*")
    lab.player.click("lab step", "lab step", "lab step")
    assert len(tool.search.closed_cells) == 3
    assert lab.shown("Expanded")[0] == f"3 of {tool.total_expanded}"
    lab.player.click("lab search")
    assert tool.search.expanded == pytest.approx(tool.total_expanded / 2, rel=0.05)
    lab.player.press("space")
    lab.simulate(3)
    assert not tool.playing
    assert tool.search.path.cost == pytest.approx(true_cost(tool))
    lab.player.click("Collinear")
    assert tool.smoothed.cost == pytest.approx(tool.path.cost)
    assert len(tool.smoothed.cells) < len(tool.path.cells)


def test_hpa_does_less_work_and_rebuilds_only_what_is_painted(lab):
    tool = lab.open("HPA*")
    assert lab.shown("Clusters last built")[1] == "40 of 40"
    assert tool.hpa_path.expanded * 10 < tool.astar_path.expanded
    lab.paint(terrain.WALL, (40, 24))
    lab.player.click("Show the links between entrances")
    assert lab.shown("Clusters last built")[1] == "1 of 40"
    assert tool.astar_path.cost == pytest.approx(true_cost(tool))
    assert tool.astar_path.cost - 1e-6 <= tool.hpa_path.cost < 1.05 * tool.astar_path.cost


@pytest.mark.parametrize(("name", "other"), [("Flow", "4 neighbours"), ("Hexes", "Flat")])
def test_the_crowd_follows_a_true_field(lab, name, other):
    tool = lab.open(name)
    for layout in (tool.layout, other):
        lab.player.click(layout)
        lab.drag_cells(tool.endpoints["goal"], (tool.endpoints["goal"][0] - 2, 12))
        lab.paint(terrain.WALL, (22, 8), (22, 20))
        np.testing.assert_allclose(tool.field.costs, true_costs(tool, tool.endpoints["goal"]))
        tool.arrived = 0
        lab.simulate(20)
        assert tool.arrived > tool.count
        x, y = tool.terrain.layout.from_world(tool.units).T
        assert terrain.walkable(tool.terrain.kinds)[y, x].all()
    assert tool.endpoints["goal"] == (30, 12)
    lab.player.click("A second goal")
    nearest = np.minimum(*(true_costs(tool, tool.endpoints[goal]) for goal in ("goal", "second goal")))
    np.testing.assert_allclose(tool.field.costs, nearest)
    lab.player.drag(lab.player.at("Crowd", 0.99))
    assert len(tool.units) > 4000


def test_a_path_group_uses_the_whole_pass(lab):
    tool = lab.open("Groups")
    while tool.done < 1000:
        lab.simulate(1)
    alone, group = (side.visits[21, 19:33] for side in tool.sides)
    assert alone.tolist() == [1000] + [0] * 13
    assert group.min() > 0
    assert group.max() < 250
    assert tool.sides[0].length < tool.sides[1].length
    lab.paint(terrain.WALL, (18, 21), (33, 21))
    assert tool.stats()[0][0] == "0 paths"
    assert "No way" in tool.notice


def test_shooting_the_labyrinth_opens_a_straight_line(lab):
    tool = lab.open("Corners")
    assert tool.by_corners.expanded * 5 < tool.by_cells.expanded
    assert 100 < tool.by_corners.cost < true_cost(tool)
    lab.drag((4.7, 3.9), (44.3, 29.1))
    assert tool.by_corners.cells == [(2, 2), (46, 30)]
    assert lab.shown("Length")[0] == f"{math.hypot(44, 28):.1f}"
    lab.player.click("Build")
    lab.drag_cells((24, 0), (24, 32))
    assert tool.by_corners is None


def test_boarders_cross_with_and_without_turns(lab):
    tool = lab.open("Boarders")
    lab.simulate(1)
    assert lab.shown("Plans") == ("1", "300")
    most = np.zeros(2)
    for _ in range(60):
        for _ in range(20):
            lab.tab.advance(0.05)
            most = np.maximum(most, [tool.count_arrived_and_fallen(world)[0] for world in tool.worlds])
        if most.min() == 300:
            break
    assert most.tolist() == [300, 300]
    lab.player.press("space")
    tiles = len(tool.tiles)
    lab.drag(*((tool.worlds[0].platforms.positions[3] + (2.5, y + 0.5)).tolist() for y in range(4)))
    assert len(tool.tiles) == tiles - 4
    assert [len(world.platforms) for world in tool.worlds] == [8, 8], "the island is cut in two"
    lab.drag(tool.handles()["goal"].tolist(), (tool.worlds[0].platforms.positions[1] + (3.5, 0.5)).tolist())
    assert tool.goal == (1, (3, 0))
    for centre in tool.tile_centres():
        tool.stroke(centre, centre)
    assert len(tool.tiles) == 1, "only the flag's tile stands"
    lab.player.press("space")
    lab.simulate(5)
    assert lab.shown("Fallen") == ("300", "300")
    assert "Press R" in tool.notice


def test_frames_go_on_while_the_benchmark_runs(lab, monkeypatch):
    from game.lab.tools import benchmark

    gate = threading.Event()
    countryside = benchmark.maps.countryside
    monkeypatch.setattr(benchmark, "SIDES", (64, 128))
    monkeypatch.setattr(benchmark.maps, "countryside", lambda *size: gate.wait(60) and countryside(*size))
    tool = lab.open("Benchmark")
    lab.player.click("lab run")
    assert not tool.future.done()
    gate.set()
    tool.future.result()
    assert not tool.seconds, "it was stopped"
    lab.player.click("lab run")
    tool.future.result()
    lab.player.wait()
    assert set(tool.seconds) == {(side, job) for side in (64, 128) for job in benchmark.JOBS}
    cells, nodes, excess = tool.search_stats[128]
    assert nodes < cells
    assert 0 <= excess < 0.05
    assert lab.shown("Map") == ("128 × 128",)


def test_quitting_stops_the_benchmark_from_another_tool(lab, monkeypatch):
    from game.lab.tools import benchmark

    gate = threading.Event()
    countryside = benchmark.maps.countryside
    monkeypatch.setattr(benchmark.maps, "countryside", lambda *size: gate.wait(60) and countryside(*size))
    tool = lab.open("Benchmark")
    lab.open("A*")
    lab.player.window.on_close()
    with monkeypatch.context() as patch:
        patch.setattr(lab.player.window, "close", lambda: None)  # The fixture closes the window.
        assert lab.player.window.play() == 0
    gate.set()
    tool.future.result()
    assert not tool.seconds


def test_keys_reach_every_shelf(lab):
    for key, title in (
        ("s", "Seek"),
        ("3", "Arrive"),
        ("8", "Arrive"),
        ("s", "Avoidance"),
        ("s", "A*"),
        ("s", "Arrive"),
    ):
        lab.player.press(key)
        assert lab.workbench.tool.title == title


def test_seekers_go_to_the_dragged_flag_and_switch_to_kinematic(lab):
    lab.player.click("shelf Steering")
    tool = lab.open("Seek")
    lab.drag_cells((16, 10), (8, 5))
    lab.player.click("Kinematic")
    before = tool.crowd.positions
    lab.tab.advance(0.05)
    far = np.hypot(*(before - (8.5, 5.5)).T) > 3
    bearings = ((8.5, 5.5) - before[far]) @ (1, 1j)
    assert far.any()
    assert np.angle(tool.crowd.facings[far] @ (1, 1j) / bearings) == pytest.approx(0, abs=1e-6)


def test_pursuit_catches_more_and_fleeing_keeps_the_ring_clear(lab):
    lab.player.click("shelf Steering")
    tool = lab.open("Pursue")
    lab.simulate(60)
    pursuing, seeking = tool.catches.values()
    assert pursuing > 2 * seeking
    tool = lab.open("Flee")
    lab.simulate(10)
    assert len(tool.crowd.near(tool.goal_position, 3)) == 0


def test_the_avoidance_tool_shows_each_scene(lab):
    def most_giving_way(seconds):
        counts = []
        for _ in range(seconds * 10):
            lab.tab.advance(0.05)
            lab.tab.advance(0.05)
            counts.append(int(lab.shown("Giving way, at rest")[0].split(",")[0]))
        return max(counts)

    lab.player.click("shelf Crowds")
    tool = lab.workbench.tool
    assert most_giving_way(9) == 0
    assert tool.crowd.positions[:18, 0].min() > tool.crowd.positions[18:, 0].max()
    lab.player.click("Turns")
    assert most_giving_way(8) > 5
    lab.player.click("Mass")
    posts = tool.crowd.positions[1:]
    assert most_giving_way(9) > 1
    assert tool.crowd.positions[1:] == pytest.approx(posts, abs=0.1)
    lab.player.click("Gather")
    lab.simulate(12)
    assert (lab.shown("Giving way, at rest"), lab.shown("Deepest overlap")) == (("0, 36",), ("0.00 cells",))
    lab.player.click("Blast")
    lab.simulate(0.4)
    assert len(tool.crowd.near(tool.goal_position, 2)) == 0
    lab.player.drag(lab.player.at("Weight"), lab.player.at("Weight", -0.2))
    lab.simulate(8)
    assert lab.shown("Deepest overlap") == ("0.76 cells",)


def test_the_crowd_tools_answer_their_controls(lab):
    lab.player.click("shelf Crowds")
    tool = lab.open("Formations")
    lab.player.click("Line")
    lab.simulate(5)
    assert np.ptp(tool.crowd.positions, axis=0) == pytest.approx((0, 12), abs=1)
    tool = lab.open("Hash")
    assert lab.shown("Checks of every pair") == (f"{200 * 199:,}",)
    assert lab.shown("Inside the ring") == (
        str((np.hypot(*(tool.crowd.positions - tool.goal_position).T) <= 2.5).sum()),
    )


def test_followers_replan_round_a_painted_wall(lab):
    lab.player.click("shelf Crowds")
    tool = lab.open("Following")
    lab.paint(terrain.SOLID[0], (14, 8), (14, 15))
    lab.simulate(20)
    assert tool.crowd.bodies.replans >= tool.arrived > 5


def test_reservations_win_the_race_and_use_a_painted_gap(lab):
    lab.player.click("shelf Crowds")
    tool = lab.open("Reservations")
    lab.paint(terrain.OPEN, (14, 10), (18, 10))
    assert 3 in tool.crowds[1].chokepoints
    lab.player.click("lab reset")
    tool = lab.workbench.tool
    while len(tool.crowds[0]):
        lab.tab.advance(0.05)
    shortest, reserved = (float(words.split()[0]) for words in lab.shown("Last one in"))
    assert reserved < 0.85 * shortest


def test_every_steering_tool_outlives_a_map_of_solid_rock(lab):
    from game.lab.workbench import CATEGORIES

    for kind in (*CATEGORIES["Steering"], *CATEGORIES["Crowds"]):
        lab.workbench.choose(kind)
        tool = lab.workbench.tool
        tool.brush_radius = 99
        tool.stroke(np.ones(2), np.ones(2))
        lab.simulate(2)
        assert terrain.walkable(tool.terrain.kinds).sum() == len(tool.endpoints)
        assert "nan" not in str(tool.stats())


def test_every_button_fits_the_smallest_window(start):
    lab = LabDriver(start(size=(700, 560)))
    places = lab.player.places
    assert places["lab Benchmark"][2] < places["lab reset"][0]
    for shelf, last in (("Steering", "Feelers"), ("Crowds", "Reservations")):
        lab.player.click("lab shelves", f"shelf {shelf}")
        assert places[f"lab {last}"][2] < places["lab reset"][0]
    assert places[f"brush {terrain.WALL}"][2] < places["sound"][0]


_EVERY_TOOL = """
import sys
import numpy as np
import game.lab.tab
assert not [name for name in sys.modules if name.startswith(("game.lab.tool", "game.lab.workbench"))]
from game.needed_kernels import LAB
from tests.support.preparing import prepare_only
prepare_only(*LAB)
from unittest.mock import Mock
from game.lab import tool, workbench
from game.lab.tools import benchmark

benchmark.SIDES, atlas = (64,), Mock(frame=lambda *_: 0)
for kind in workbench.TOOLS:
    it = kind(tool.Brush())
    it.shows_edges = True
    for x in (9.5, 20.5, 21.5):
        it.advance(0.05)
        it.stats(), it.ground_overlay(0), it.static_sprites(atlas, 0, 9), it.dynamic_sprites(atlas, 0, 9)
        it.stroke(np.array([x, 0.5]), np.array([x, 10.5 if x < 21 else 99]))
    it.advance(0.05)
    if kind is benchmark.BenchmarkTool:
        it.future.result()
"""


def test_the_tab_imports_no_tool_and_prepares_every_kernel_that_its_tools_call(display):
    run = subprocess.run([sys.executable, "-c", _EVERY_TOOL], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
