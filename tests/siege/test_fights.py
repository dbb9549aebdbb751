"""Waves, played without a window."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.scenario import editing, load, shapes
from engine.siege import construction, rules
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, Stance
from engine.siege.maps import river_map, seeded_map
from engine.siege.scripts import SCRIPTS, play
from engine.siege.state import COMMANDER
from engine.siege.transitions import Ally, Enemy, Signal
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.sim.events import Event
from game.cli import main


def campaign(level="normal", seed=0, wave=0, land=None):
    return replace(new_campaign(land or river_map(), level, seed), wave=wave)


def run(fight, seconds=rules.WAVE_SECONDS):
    until = fight.seconds + seconds
    while not fight.verdict and fight.seconds < until:
        fight.step()
    return fight


def scripted(level, seed):
    fight = Fight(SCRIPTS["cannons"].build(campaign(level, seed, wave=2)), Stance())
    run(fight, 4).send_commander(36, 16)
    run(fight, 6).call_horde()
    fight.take_stance(Stance(formation=0, kinematic=True))
    return run(fight, 6).state_hash()


@pytest.mark.parametrize("level", rules.LEVELS)
def test_the_same_seed_and_orders_give_the_same_fight(level):
    assert scripted(level, 3) == scripted(level, 3) != scripted(level, 4)


@pytest.mark.parametrize("kinematic", [False, True])
def test_a_horde_queues_for_every_bridge_and_nobody_stands_in_a_wall(kinematic):
    fight = Fight(SCRIPTS["sensible"].build(campaign(wave=3, land=seeded_map(2))), Stance(kinematic=kinematic))
    bodies, graph, used, queued = fight.siege.bodies, fight.world.site.graph, set(), 0
    assert fight.call_horde()
    while not fight.verdict and fight.seconds < 35:
        fight.step()
        x, y = bodies.x[bodies.active].astype(int), bodies.y[bodies.active].astype(int)
        assert (unpad(graph, graph.access)[y, x] == PASSABLE).all()
        used, queued = used | set(fight.siege.gates.crossed.tolist()), max(queued, bodies.waiting.sum())
    assert fight.world.landed == sum(rules.WAVES[3]) + 300
    assert used >= {0, 1, 2}
    assert queued > 10


def test_an_open_fight_uses_every_state():
    fight = run(Fight(campaign(wave=3), Stance(guarding=True)), 5)
    fight.take_stance(Stance())
    assert fight.siege.allies.state[rules.ALLIES] == Ally.GUARD
    walled = run(Fight(SCRIPTS["sensible"].build(campaign(wave=3)), Stance()))
    taken = run(fight).siege.enemies.taken + walled.siege.enemies.taken
    assert taken.any(axis=1).all()
    assert taken[:, Signal.HURT].any()
    assert fight.siege.allies.taken.any(axis=1).all()


def test_predictable_enemies_never_commit_while_the_commander_is_well():
    fight = run(Fight(campaign(wave=2), Stance(predictable=True)))
    assert fight.siege.enemies.taken[Enemy.DECIDE, Signal.CHOSE_FLANK] > 0
    assert fight.commander_health == 1


def test_the_commander_goes_as_near_as_he_can_and_the_squad_follows():
    fight = Fight(campaign(), Stance())
    bodies, commander = fight.siege.bodies, COMMANDER
    fight.send_commander(40.2, 3.7)
    run(fight, 8)
    assert (bodies.x[commander], bodies.y[commander]) == pytest.approx((40.5, 3.5), abs=0.4)
    assert np.hypot(bodies.x[: 1 + rules.ALLIES] - 40.5, bodies.y[: 1 + rules.ALLIES] - 3.5).max() < 4
    fight.send_commander(32.5, 2.5)  # in the river
    assert run(fight, 4).siege.bodies.x[commander] == pytest.approx(33.5, abs=0.4)


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_the_preview_finds_the_weak_wall_and_the_wave_breaks_it(level):
    game = campaign(level, wave=1)
    fort = editing.paint(editing.paint(game.fort, shapes.rectangle((46, 9), (60, 23)), "5"), [(50, 9)], "1")
    game = construction.post_commander(replace(game, fort=fort), (57, 20))
    preview = WavePreview(game, Stance()).run()
    assert preview.reaches_base
    assert [cell for _, cell in preview.fallen(Event.WALL_FELL)] == [(50, 9)]
    fight = run(Fight(game, Stance(guarding=True)), 20)
    fight.send_commander(50, 11)
    after = campaign_after(run(fight))
    assert fight.verdict == "held"
    assert [(ruin.x, ruin.y) for ruin in after.ruins[:1]] == [(50, 9)]
    assert (after.wave, after.gold, after.kills, after.score) == (2, game.gold + rules.wave_gold(1), 14, 220 + 200)


def test_the_previews_trail_goes_all_the_way_through_an_open_breach_to_the_base():
    game = campaign("easy", seed=8652, wave=1)
    fort = editing.paint(editing.paint(game.fort, shapes.rectangle((47, 10), (58, 21)), "2"), [(58, 16)], ".")
    ends = WavePreview(replace(game, fort=fort), Stance()).run().trails()[:, 2:]
    assert np.hypot(*(ends - (55.5, 16.5)).T).min() < 1.5


@pytest.mark.parametrize("name", ["castle", "maze", "under-the-guns"])
def test_a_sandbox_map_can_be_played(name):
    assert play(SCRIPTS["idle"], load(name), "normal", 0).ending in ("won", "base fell", "commander fell")


def test_it_is_a_game(capsys):
    with pytest.raises(SystemExit):
        main(["siege", "--level", "easy", "--level", "normal", "--seeds", "3", "--json"])
    rows = {(row["script"], row["level"]): row for row in json.loads(capsys.readouterr().out)["results"]}
    assert rows["idle", "easy"]["won"] == rows["idle", "normal"]["won"] == 0
    assert rows["sensible", "easy"]["won"] == 3
    assert rows["sensible", "normal"]["score"] < rows["sensible", "easy"]["score"]
