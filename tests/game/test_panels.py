import pytest

from engine.battle import Battle
from engine.scenario import load


def test_one_panel_shows_the_map_larger_while_the_other_battle_goes_on(start):
    player = start()
    left, right = player.tab.panels
    both = player.tab.moving_area
    zoom = player.tab.camera.zoom
    player.click("view 0")
    assert player.tab.moving_area == left.box and player.tab.camera.zoom > 1.25 * zoom
    player.drag(player.cell(2, 2))
    assert player.session.scenario.deployments[-1].x == 2
    player.press("shift+v")
    assert player.tab.moving_area == right.box == left.box
    player.finish()
    assert [battle.outcome for battle in player.session.battles] == ["won", "won"]
    player.press("v")
    assert player.tab.moving_area == both and left.box.right < right.box.left


def test_the_heading_counts_the_required_buildings_that_stand(display):
    from game.sandbox.counts import counts_of

    scenario = load("optional-guns")
    required = sum(building.required for building in scenario.buildings)
    battle = Battle(scenario, "solo")
    assert counts_of(battle.world)[0].number == required < len(scenario.buildings)
    battle = Battle(load("l-corner"), "solo")
    assert counts_of(battle.world)[0].words == "1 building left"
    battle.run()
    assert counts_of(battle.world)[0].words == "0 buildings left"


@pytest.mark.parametrize(
    ("width", "neighbour"), [(700, "sound"), (799, "sound"), (800, "profiler"), (1000, "profiler")]
)
def test_the_top_bars_switches_are_clear_of_the_windows_buttons(start, width, neighbour):
    player = start(size=(width, 560))
    player.wait(3)
    assert player.places["debug"][2] < player.places[neighbour][0]
