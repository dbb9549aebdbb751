"""Building, commanding and scoring, against times that are worked out by hand."""

import math
import random

import pytest
from msgspec.structs import replace

from engine.battle import Event
from engine.challenges.catalogue import built_in
from engine.challenges.forecast import compare_ways, play_ahead
from engine.challenges.hold import Plot
from engine.challenges.model import Attempt, Order, Piece
from engine.challenges.reading import loads_level
from engine.challenges.replay import replay, start
from engine.challenges.scoring import Goals, goals_of, stars_for
from engine.scenario import Deployment, ScenarioError
from game.challenges.hold_play import HoldPlay
from game.challenges.storm_play import StormPlay
from tests.support.levels import HOLD_TEXT, STORM_TEXT

HOLD = loads_level(HOLD_TEXT, "hold")
STORM = loads_level(STORM_TEXT, "storm")
DEPOT = (11, 0)


def finished(steps):
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return stop.value


def attack(*targets, tick=0):
    return Attempt(landings=((0, 0),), orders=(Order(1, targets, tick),))


def test_a_group_walks_round_a_wall_that_it_was_not_sent_at():
    cells = 5 * math.sqrt(2) + 5  # Three steps down and two up, all slanted, and five straight.
    assert replay(STORM, attack(DEPOT)).ticks == math.ceil(10 * cells) + 30


def test_a_group_breaks_the_wall_that_it_is_sent_at():
    assert replay(STORM, attack((7, 0), DEPOT)).ticks == 60 + 100 + 40 + 30


def test_with_no_way_round_a_group_breaks_in():
    closed = replace(STORM, scenario=replace(STORM.scenario, rows=(".......1....",) * 4))
    assert replay(closed, attack(DEPOT)).ticks == 60 + 100 + 40 + 30


def test_a_group_goes_by_a_stop_on_open_ground():
    assert replay(STORM, attack((0, 3), (10, 3), DEPOT)).ticks == 30 + 100 + 20 + 30


def test_a_late_order_is_late_by_just_that_much():
    assert replay(STORM, attack((7, 0), DEPOT, tick=45)).ticks == 45 + 230


def test_a_group_with_no_orders_stands_until_the_time_limit():
    result = replay(STORM, Attempt(landings=((0, 0),)))
    assert (result.outcome, result.seconds, result.stars) == ("timeout", 20, 0)


def test_an_order_goes_to_its_group_even_if_a_later_group_lands_first():
    waves = (Deployment("even", 0, 0, time=2), Deployment("even", 0, 0, count=2))
    level = replace(STORM, scenario=replace(STORM.scenario, deployments=waves))
    attempt = Attempt(landings=((0, 0), (0, 0)), orders=(Order(2, ((7, 0), DEPOT)),))
    assert replay(level, attempt).ticks == 60 + 50 + 40 + 15


@pytest.mark.parametrize(
    ("ticks", "stars"), [(math.inf, 0), (400, 0), (399, 1), (300, 1), (299, 2), (211, 2), (210, 3)]
)
def test_storm_wants_the_first_two_rivals_beaten_and_army_nearly_matched(ticks, stars):
    assert stars_for(STORM, Goals((399, 299, 210), (400, 300, 200)), ticks) == stars


def test_storms_goals_come_from_the_rivals_times():
    goals = goals_of(built_in("first-raid"))
    classic, squad, army = goals.rival_ticks
    assert goals.ticks == (classic - 1, squad - 1, math.floor(army * 1.05))


@pytest.mark.parametrize(("ticks", "stars"), [(178, 0), (179, 1), (210, 2), (225, 3), (math.inf, 3)])
def test_hold_counts_a_time_as_it_is_shown(ticks, stars):
    assert stars_for(HOLD, goals_of(HOLD), ticks) == stars


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (Attempt((Piece("gold", 5, 0),)), "unknown thing on sale 'gold'"),
        (Attempt((Piece("wood", 2, 2),)), "not on ground that may be built on"),
        (Attempt((Piece("wood", 11, 0),)), "not on ground"),
        (Attempt((Piece("wood", -1, 3),)), "not on ground"),
        (Attempt((Piece("wood", 7, 0),)), "not on ground"),
        (Attempt((Piece("mud", 7, 0),)), "not on ground"),
        (Attempt((Piece("wood", 5, 0), Piece("mud", 5, 0))), r"pieces\[2\].*overlaps"),
        (Attempt((Piece("depot", 5, 0), Piece("stone", 7, 0))), "costs 5, which is over the budget of 4"),
        (Attempt(strength=200), "no dial"),
        (attack(DEPOT), "no landings"),
    ],
)
def test_an_illegal_build_is_refused(attempt, message):
    with pytest.raises(ScenarioError, match=message):
        replay(HOLD, attempt)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (Attempt(landings=((2, 0),)), "not open ground in a landing zone"),
        (Attempt(landings=((0, 0), (0, 1))), "one for each group"),
        (Attempt(orders=(Order(1, ()),)), "one for each group"),
        (attack((12, 0)), "off the map"),
        (attack(DEPOT, tick=-1), "under the lower limit"),
        (Attempt(landings=((0, 0),), orders=(Order(2, ()),)), "group: 2 is over the limit"),
        (Attempt(landings=((0, 0),), orders=(Order(1, (), 5), Order(1, (), 4))), "earliest first"),
        (Attempt((Piece("wood", 5, 0),)), "no pieces"),
    ],
)
def test_an_illegal_attack_is_refused(attempt, message):
    with pytest.raises(ScenarioError, match=message):
        replay(STORM, attempt)


def test_the_forecast_is_the_battle():
    forecast = finished(play_ahead(HOLD, goals_of(HOLD), start(HOLD, HOLD.solution)))
    assert forecast.result == replay(HOLD, HOLD.solution)
    assert forecast.result.ticks == pytest.approx(230, abs=3)
    assert forecast.cells_of(Event.WALL_FELL) == [(7, 0)]
    assert forecast.ends.tolist() == [[x, 0] for x in range(1, 11)]


def test_a_forecast_tells_how_far_it_has_come():
    partials = []
    whole = finished(play_ahead(HOLD, goals_of(HOLD), start(HOLD, HOLD.solution), on_progress=partials.append))
    assert [partial.result.seconds for partial in partials] == [5]
    assert partials[0].ends.tolist() == whole.ends.tolist()[:6]


def test_the_tutorials_route_flips_where_the_two_times_cross():
    level = built_in("break-or-walk")
    goals = goals_of(level)
    choices = []
    for strength in range(100, 601, 50):
        attempt = Attempt(strength=strength)
        ways = finished(compare_ways(level, goals, attempt))
        forecast = finished(play_ahead(level, goals, start(level, attempt)))
        through, around = ways.through.result.ticks, ways.around.result.ticks
        assert forecast.result.ticks == pytest.approx(min(through, around), abs=2)
        choices.append((bool(forecast.cells_of(Event.WALL_FELL)), through < around))
    assert set(choices) == {(True, True), (False, False)}


def stroke(play, name, *cells):
    play.choose(name)
    play.editor.anchor = cells[0]
    play.tools.press(cells[0])
    for cell in cells[1:]:
        play.tools.drag(cell)
    play.tools.release()
    play.editor.document.end_gesture()


def test_a_stroke_is_built_as_far_as_the_coins_go_and_erasing_refunds_it():
    notices = []
    play = HoldPlay(HOLD, notices.append)
    stroke(play, "stone", (10, 3), (3, 3))
    assert (set(play.attempt.pieces), play.coins_left) == ({Piece("stone", 10, 3), Piece("stone", 9, 3)}, 0)
    assert "out of coins" in notices[0]
    stroke(play, "wood", (9, 3))
    assert play.coins_left == 1
    stroke(play, None, (0, 0), (11, 0), (11, 3), (0, 3))
    assert (play.scenario, play.coins_left) == (HOLD.scenario, 4)
    play.undo()
    assert play.coins_left == 1


def test_the_dial_stops_where_the_coins_do():
    text = HOLD_TEXT.replace("budget = 4", "budget = 4\ndial = { x = 7, y = 0, height = 3, step = 100, price = 1 }")
    play = HoldPlay(loads_level(text, "dial"), print)
    stroke(play, "wood", (7, 3))
    play.set_strength(2000)
    assert (play.strength, play.coins_left) == (400, 0)
    assert [wall.hp for wall in play.scenario.wall_hp] == [400] * 3


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_editor_is_made_to_do_the_build_is_legal_and_replays(seed):
    dice = random.Random(seed)
    play = HoldPlay(HOLD, lambda _: None)
    for _ in range(40):
        cells = [(dice.randrange(12), dice.randrange(4)) for _ in range(dice.randint(1, 3))]
        stroke(play, dice.choice([None, *HOLD.challenge.prices]), *cells)
        Plot(HOLD).check(play.attempt)
    play.skip()
    play.advance(0)
    assert play.result == play.forecast.result == replay(HOLD, play.attempt)


@pytest.mark.parametrize(("level_id", "seed"), [("heavy-lifting", 0), ("elbow-room", 1), ("blind-spot", 2)])
def test_whatever_is_ordered_or_taken_back_in_mid_battle_the_replay_equals_the_play(level_id, seed):
    dice = random.Random(seed)
    level = built_in(level_id)
    level = replace(level, challenge=replace(level.challenge, time_limit=12.0))
    play = StormPlay(level, lambda _: None)
    for _ in play.groups:
        play.land(dice.choice(sorted(play.zone)))
    play.start()
    places = [(building.x, building.y) for building in level.scenario.buildings]
    for turn in range(30):
        play.select(dice.choice(play.groups))
        anywhere = (dice.randrange(level.scenario.width), dice.randrange(level.scenario.height))
        play.toggle_target(dice.choice([anywhere, *places]), first=dice.random() < 0.3)
        if turn % 10 == 9:
            play.undo()
        play.is_paused = False
        play.advance(0.25)
    while play.result is None:
        play.skip()
        play.advance(0)
    assert any(order.tick for order in play.attempt.orders)
    assert play.result == replay(level, play.attempt, play.goals)


def test_the_battle_pauses_for_a_group_that_is_done_and_a_retry_keeps_what_it_did():
    play = StormPlay(STORM, print)
    play.land((0, 0))
    play.toggle_target((7, 0))
    play.skip()
    play.advance(0)
    assert (play.is_paused, play.world.tick, play.waiting_groups()) == (True, 160, [0])
    play.toggle_target(DEPOT)
    play.skip()
    play.advance(0)
    assert play.result.ticks == 230
    play.back_to_planning()
    assert play.attempt == attack((7, 0), DEPOT)
