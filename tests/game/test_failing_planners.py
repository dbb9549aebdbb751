from importlib.metadata import EntryPoint

import pytest

from engine.planners import registry
from engine.planners.solo import Solo
from engine.scenario import load
from game.sandbox.document import Document
from game.sandbox.session import Session


class Brittle(Solo):
    def plan(self):
        if self.world.tick > 10:
            raise KeyError("no plan")
        return super().plan()


@pytest.fixture(autouse=True)
def offered(monkeypatch):
    places = {"brittle": f"{__name__}:Brittle", "absent": "no_such_module:Planner"}
    points = {name: EntryPoint(name, place, registry.ENTRY_POINT_GROUP) for name, place in places.items()}
    monkeypatch.setattr(registry, "_plug_ins", lambda: points)


def test_a_planner_that_cannot_be_made_leaves_the_panels_as_they_were():
    session = Session(Document(load("l-corner")), ["classic", "squad"])
    session.reset(["absent", "squad"])
    assert "no_such_module" in session.failure
    assert [battle.planner_name for battle in session.battles] == ["classic", "squad"]


def test_the_window_tells_of_a_planner_that_fails_to_load_or_raises(start):
    player = start()
    player.click("planner 1", "absent")
    player.wait()
    assert player.dialogs.title == "A planner failed"
    assert [battle.planner_name for battle in player.session.battles] == ["classic", "army"]
    player.click("OK", "planner 1", "brittle")
    player.press("space")
    player.wait(4, 0.25)
    assert player.dialogs.title == "A planner failed"
    assert [battle.planner_name for battle in player.session.battles] == ["classic", "classic"]
