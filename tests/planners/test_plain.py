"""Planners in plain Python, and the manual's example as a package of its own."""

import json
import math
import os
import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from engine.battle import Battle
from engine.planners import registry
from engine.planners.plain import Order, PlainPlanner, PlannerError, Unit
from engine.scenario import load
from engine.scenario.model import UnitType
from game.cli import main
from tests.support.marks import CAN_DRAW_HEADLESS
from tests.support.referee import judge, record
from tests.support.scenes import armed_scene, random_scene, scene, with_types

MANUAL = (Path(__file__).parents[2] / "docs/comparing.md").read_text(encoding="utf-8")
EXAMPLE, PROJECT = (re.search(f"```{language}\n(.*?)```", MANUAL, re.S)[1] for language in ("python", "toml"))
FAULTY = """
import multiprocessing, os
from weakest import Weakest

class Raises(Weakest):
    def decide(self, unit):
        return 1 / 0

class Dies(Weakest):
    def decide(self, unit):
        if multiprocessing.parent_process():
            os._exit(1)

class Exits(Weakest):
    def prepare(self):
        raise SystemExit("goodbye")

class Clashes(Weakest):
    def prepare(self):
        self.units = {}

class Late(Weakest):
    def plan(self):
        self.ticks = getattr(self, "ticks", 0) + 1
        return {}["late"] if self.ticks > 9 else super().plan()

class Chatty(Weakest):
    def decide(self, unit):
        print("thinking")
        return super().decide(unit)
"""


@pytest.fixture
def battle_with(monkeypatch):
    def start(scenario, decide):
        monkeypatch.setitem(registry._BUILT_IN, "mine", type("Mine", (PlainPlanner,), {"decide": decide}))
        return Battle(scenario, "mine")

    return start


def at_random(self, unit):
    dice = vars(self).setdefault("dice", random.Random(1))
    return dice.choice([self.quickest(unit, building.cell) for building in self.buildings()])


def test_a_route_of_cells_is_walked_and_its_walls_are_broken(battle_with):
    order = Order([(x, 0) for x in range(6)], (6, 0))
    result = battle_with(scene("...1..D", ("even", 0, 0)), lambda self, unit: order).run()
    assert (result.outcome, result.ticks, result.walls_destroyed) == ("won", 20 + 100 + 30 + 300, 1)


def test_a_planner_sees_the_map_and_the_units(battle_with):
    def by_library(self, unit):
        grid, (depot,) = self.nav_grid(), self.buildings()
        assert grid.cost.tolist() == [[1, 3, 1, 1, math.inf]] and grid.wall_hp.tolist() == [[0, 0, 100, 0, 0]]
        assert self.units() == [unit] == [Unit(0, (0, 0), 3, 30, 100)]
        return Order(grid.find_path(unit.cell, depot.cell, dps=unit.dps, nearest=True).cells, depot.cell)

    battle = battle_with(scene(".m1.D", ("even", 0, 0), ("even", 0, 0, 1, 999)), by_library)
    assert battle.run().ticks == 30 + 100 + 20 + 300


def test_no_order_ends_as_stuck(battle_with):
    assert battle_with(scene("..D", ("even", 0, 0)), lambda self, unit: None).run().outcome == "stuck"


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ([(0, 0)], "expected an Order"),
        (Order([]), "must begin at"),
        (Order([(1, 0)]), "must begin at"),
        (Order([(0, 0), (-1, 0)]), "off the 4x2 map"),
        (Order([(0, 0), (0.5, 0)]), "whole numbers"),
        (Order([(0, 0), (2, 0)]), "not to a neighbour"),
        (Order([(0, 0), (1, 0), (0, 0)]), "goes back"),
        (Order([(0, 0), (0, 1)]), "blocked"),
        (Order([(0, 0), (1, 1)]), "cuts a corner"),
        (Order([(0, 0), (1, 0), (2, 0)]), "no dps"),
        (Order([(0, 0)], (1, 0)), "no wall or building"),
        (Order([(0, 0)], (3, 0)), "does not touch"),
    ],
)
def test_an_order_against_the_rules_is_refused(battle_with, order, cause):
    with pytest.raises(PlannerError, match=f"Mine.decide, for unit 0 in tick 1: .*{cause}"):
        battle_with(scene("..1D #...", ("scout", 0, 0)), lambda self, unit: order).step()


def test_a_planner_sees_ranges_wall_damage_and_what_is_required(battle_with):
    seen = {}

    def look(self, unit):
        seen[unit.id] = (unit.range, unit.dps, unit.wall_dps)
        seen["required"] = [building.required for building in self.buildings()]

    scenario = scene(".D.D", ("even", 0, 0), ("heavy", 0, 0))
    battle_with(with_types(scenario, [(1, 0)], even=UnitType(3, 30, 100, range=2.5, wall_dps=7)), look).step()
    assert seen == {0: (2.5, 30, 7), 1: (0, 150, 150), "required": [False, True]}


def test_the_quickest_order_ends_in_range_and_counts_the_damage_to_its_target(battle_with):
    orders = []

    def ask(self, unit):
        orders.extend(self.quickest(unit, target) for target in [(4, 0), (6, 0)])
        return orders[-1]

    scenario = with_types(scene("....1.D", ("even", 0, 0)), even=UnitType(3, 30, 100, range=3, wall_dps=50))
    assert battle_with(scenario, ask).run().ticks == 30 + 300
    assert [(order.route[-1], order.seconds) for order in orders[:2]] == [
        ((1, 0), pytest.approx(1 / 3 + 100 / 50)),
        ((3, 0), pytest.approx(3 / 3 + 300 / 30)),
    ]


def test_a_sapper_may_be_ordered_to_open_a_wall_but_has_no_way_to_take_a_building(battle_with):
    def open_wall(self, unit):
        assert self.quickest(unit, (4, 0)) is None
        return self.quickest(unit, (2, 0)) if self.nav_grid().wall_hp.any() else None

    scenario = with_types(scene("..1.D", ("even", 0, 0)), even=UnitType(3, 0, 100, wall_dps=300))
    result = battle_with(scenario, open_wall).run()
    assert (result.outcome, result.walls_destroyed) == ("stuck", 1)


@pytest.mark.parametrize(
    ("order", "cause"),
    [(Order([(0, 0)], (3, 0)), "is out of range of"), (Order([(0, 0), (1, 0), (2, 0)]), "no dps against walls")],
)
def test_an_order_beyond_a_units_arms_is_refused(battle_with, order, cause):
    scenario = with_types(scene("..1D", ("even", 0, 0)), even=UnitType(3, 30, 100, range=2.9, wall_dps=0))
    with pytest.raises(PlannerError, match=cause):
        battle_with(scenario, lambda self, unit: order).step()


@pytest.mark.parametrize("seed", range(12))
def test_plain_orders_keep_the_rules_of_combined_arms(battle_with, seed):
    def first_in_reach(self, unit):
        return next(filter(None, (self.quickest(unit, building.cell) for building in self.buildings())), None)

    scenario = armed_scene(seed)
    judge(scenario, record(battle_with(scenario, first_in_reach)))


@pytest.mark.parametrize("seed", range(30))
def test_plain_orders_keep_the_rules(battle_with, seed):
    scenario = random_scene(seed)
    judge(scenario, record(battle_with(scenario, at_random)))


def test_snapshots_and_explanations_come_for_free(battle_with):
    battle = battle_with(load("split-up"), at_random)
    battle.run(1)
    saved, told, end = battle.snapshot(), battle.explain(0), battle.run()
    assert told.plan.target in [(building.x, building.y) for building in battle.scenario.buildings]
    for _ in range(2):
        battle.restore(saved)
        assert battle.run() == end and end.outcome == "won"


@pytest.fixture
def breachline(tmp_path, monkeypatch, capsys):
    """The command, with the files that installing the example would leave, and some faulty planners beside it."""
    points = tomllib.loads(PROJECT)["project"]["entry-points"][registry.ENTRY_POINT_GROUP]
    (record_folder := tmp_path / "weakest-1.0.dist-info").mkdir()
    (record_folder / "METADATA").write_text("Metadata-Version: 2.1\nName: weakest\nVersion: 1.0\n")
    (tmp_path / "weakest.py").write_text(EXAMPLE)
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "script.py").write_text("raise SystemExit(0)")

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_plug_ins", registry._plug_ins.__wrapped__)

    def run(arguments, **more):
        lines = (f"{name} = {value}" for name, value in (points | more).items())
        (record_folder / "entry_points.txt").write_text("\n".join([f"[{registry.ENTRY_POINT_GROUP}]", *lines]))
        if "--jobs" not in arguments and "--headless" not in arguments:  # these need a process of their own
            with pytest.raises(SystemExit) as ended:
                main(arguments.split())
            return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())
        command, environment = (
            [sys.executable, "-m", "game", *arguments.split()],
            {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    return run


def test_another_packages_planner_is_compared_and_broken_ones_are_left_out(breachline):
    done = breachline("compare castle --json --jobs 2", absent="nowhere:Planner", raises="faulty:Raises", odd="os:sep")
    last = json.loads(done.stdout)["battles"][-1]
    assert (done.returncode, last["planner"], last["outcome"]) == (0, "weakest", "won")
    assert done.stderr.count("Left out") == 3 and "No module named 'nowhere'" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run castle --planner raises", "ZeroDivisionError.*faulty.py, line 7"),
        ("compare castle maze --planner dies --jobs 2", "a process died"),
        ("run castle --planner script", "cannot be loaded.*SystemExit.*script.py, line 1"),
        ("run castle --planner clashes", "needs the name 'units'.*faulty.py"),
        ("profile --headless --left odd", "'odd' cannot start.*not callable"),
        ("profile --headless --left solo --right late --frames 40", "'late' failed in the battle"),
        ("record --left exits", "'exits' cannot start.*goodbye"),
        ("record --headless --left solo --right late", "Late.plan: KeyError.*faulty.py"),
    ],
)
def test_a_faulty_planner_gets_a_message(breachline, tmp_path, arguments, cause):
    if "--headless" in arguments and not CAN_DRAW_HEADLESS:
        pytest.skip("needs OpenGL through EGL")
    points = {name.lower(): f"faulty:{name}" for name in ("Raises", "Dies", "Exits", "Clashes", "Late")}
    done = breachline(arguments, script="script:Planner", odd="os:sep", **points)
    assert done.returncode == 2 and re.search(cause, done.stderr) and "Traceback" not in done.stderr
    assert not done.stdout and not list(tmp_path.glob("*.gif"))


def test_what_a_planner_prints_stays_out_of_the_json(breachline):
    done = breachline("run castle --planner chatty --json", chatty="faulty:Chatty")
    assert json.loads(done.stdout)["outcome"] == "won" and "thinking" in done.stderr
