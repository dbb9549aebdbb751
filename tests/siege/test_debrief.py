"""What the debrief says of a wave."""

import math

import pytest

from engine.grid.graph import cell_at
from engine.scenario import shapes
from engine.siege import construction
from engine.siege.debrief import debrief_of
from engine.siege.fight import Fight, FightOptions
from engine.siege.waves import front_line
from game.siege import messages
from tests.support.sieges import IRON, OBSIDIAN, RING, WOOD, campaign_at, painted, run


def debrief_after(campaign, seconds=40):
    fight = run(Fight(campaign, FightOptions(), with_defenders=False), seconds)
    state_hash = fight.state_hash()
    debrief = debrief_of(fight)
    assert fight.state_hash() == state_hash
    return debrief


def test_a_weak_gate_saves_the_time_that_a_stronger_wall_would_take():
    campaign = construction.build_gate(painted(painted(campaign_at(), RING, IRON), [(33, 14)], WOOD), (33, 14))
    debrief = debrief_after(campaign)
    assert (debrief.how, debrief.cell, debrief.place) == ("broke in", (33, 14), "west gate")
    speed, wall_dps, _ = front_line(campaign)
    # The next best wall is four cells along, and the detour to it and back is about three cells.
    assert debrief.saved_seconds == pytest.approx((500 - 100) / wall_dps + 3 / speed, abs=0.5)
    assert (33, 14) in debrief.route and (33, 14) not in debrief.other_route
    assert messages.where_they_came_in(debrief).startswith("They broke in through the west gate at 0:")
    assert f"This gate saved them {debrief.saved_seconds:.1f} s" in messages.why_they_came_there(debrief, "normal")


def test_a_corner_is_called_a_corner():
    debrief = debrief_after(painted(painted(campaign_at(), RING, OBSIDIAN), [(33, 9)], WOOD))
    assert debrief.place == "north-west corner"


def test_a_gap_is_walked_through():
    debrief = debrief_after(painted(painted(campaign_at(), RING, OBSIDIAN), [(39, 20)], "."))
    assert (debrief.how, debrief.place, debrief.fell_at_seconds) == ("walked in", "south gap", None)
    assert debrief.saved_seconds > 20


def test_a_gun_that_is_set_in_the_wall_is_a_way_in():
    campaign = construction.build_gun(campaign_at(wave=2, gold=999), "cannon", (33, 14))
    campaign = construction.build_walls(campaign, RING, IRON)
    debrief = debrief_after(campaign)
    assert (debrief.how, debrief.place, debrief.was_planned) == ("broke in", "west gun", True)
    speed, wall_dps, building_dps = front_line(campaign)
    walk, other_walk = (sum(map(math.dist, way, way[1:])) / speed for way in (debrief.route, debrief.other_route))
    assert debrief.saved_seconds == pytest.approx(other_walk + 500 / wall_dps - walk - 120 / building_dps, abs=0.01)
    assert messages.where_they_came_in(debrief).startswith("They broke in through the west gun at 0:")


def test_a_gun_that_blocks_a_gap_from_behind_does_not_hide_the_gap():
    campaign = construction.build_gun(campaign_at(wave=2), "cannon", (34, 14))
    campaign = painted(painted(campaign, RING, OBSIDIAN), [(33, 14)], ".")
    assert debrief_after(campaign).place == "west gap"


def test_a_wall_that_holds_and_is_the_only_way_in():
    campaign = painted(painted(campaign_at(), shapes.line((30, 0), (30, 28)), "#"), [(30, 14)], OBSIDIAN)
    debrief = debrief_after(campaign, 20)
    assert (debrief.how, debrief.place, debrief.saved_seconds) == ("was held", "west wall", math.inf)


def test_a_wall_that_only_a_crowd_at_a_gap_struck_is_not_said_to_be_their_choice():
    campaign = painted(painted(campaign_at(wave=5), RING, OBSIDIAN), [(33, 14)], ".")
    fight = run(Fight(campaign, FightOptions(), with_defenders=False), 20)
    graph = fight.world.site.graph
    assert fight.world.site.damaged[cell_at(graph, 33, 15)]
    fight.siege.footfall[:] = 0  # Leave out the gap, so that the debrief speaks of the wall.
    debrief = debrief_of(fight)
    assert (debrief.how, debrief.was_planned) == ("was held", False)
    assert messages.why_they_came_there(debrief, "normal").startswith("It was not their plan.")


def test_with_no_walls_there_is_nothing_to_explain():
    assert debrief_after(campaign_at()) is None
