"""Waves, played without a window."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from engine.grid.graph import unpad, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE
from engine.scenario import editing, load, shapes
from engine.siege import construction, rules
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, FightOptions
from engine.siege.maps import river_map, seeded_map
from engine.siege.scripts import SCRIPTS, play
from engine.siege.state import COMMANDER
from engine.siege.transitions import Ally, Enemy, Signal
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.siege.waves import WAVES
from engine.sim.events import Event
from engine.sim.site import size_of
from game.cli import main


def campaign_at(level="normal", seed=0, wave=0, scenario=None):
    return replace(new_campaign(scenario or river_map(), level, seed), wave=wave)


def run(fight, seconds=rules.WAVE_SECONDS):
    until = fight.seconds + seconds
    while not fight.outcome and fight.seconds < until:
        fight.step()
    return fight


def hash_after_fixed_orders(level, seed):
    fight = Fight(SCRIPTS["cannons"].build(campaign_at(level, seed, wave=2)), FightOptions())
    run(fight, 4).send_commander(36, 16)
    run(fight, 6).call_horde()
    fight.set_options(FightOptions(formation=0, kinematic=True))
    return run(fight, 6).state_hash()


@pytest.mark.parametrize("level", rules.LEVELS)
def test_the_same_seed_and_orders_give_the_same_fight(level):
    assert hash_after_fixed_orders(level, 3) == hash_after_fixed_orders(level, 3) != hash_after_fixed_orders(level, 4)


@pytest.mark.parametrize("kinematic", [False, True])
def test_a_horde_queues_for_every_bridge_and_nobody_stands_in_a_wall(kinematic):
    fight = Fight(
        SCRIPTS["sensible"].build(campaign_at(wave=3, scenario=seeded_map(2))), FightOptions(kinematic=kinematic)
    )
    bodies = fight.siege.bodies
    graph = fight.world.site.graph
    crossed = set()
    longest_queue = 0
    assert fight.call_horde()
    while not fight.outcome and fight.seconds < 35:
        fight.step()
        x, y = bodies.x[bodies.active].astype(int), bodies.y[bodies.active].astype(int)
        assert (unpad(graph, graph.access)[y, x] == PASSABLE).all()
        crossed |= set(fight.siege.chokepoints.crossed.tolist())
        longest_queue = max(longest_queue, bodies.waiting.sum())
    assert fight.world.landed == sum(WAVES[3].values()) + 300
    assert crossed >= {0, 1, 2}
    assert longest_queue > 10


def test_an_enemy_strikes_a_building_only_from_close_by():
    fight = Fight(campaign_at("normal", wave=3), FightOptions())
    site = fight.world.site
    gaps = []
    while not fight.outcome and len(gaps) < 2000:
        bodies = fight.siege.bodies
        xs, ys = bodies.x.copy(), bodies.y.copy()
        fight.step()
        for unit in np.flatnonzero(fight.world.troops.hit[: fight.world.troops.count] != NONE):
            target = fight.world.troops.hit[unit]
            if site.graph.hp[target] > 0:
                corner = np.array(xy_of(site.graph, target))
                point = np.array([xs[unit], ys[unit]])
                gaps.append(np.linalg.norm(point - point.clip(corner, corner + size_of(site, target))))
    assert gaps and max(gaps) <= 0.9 + 1e-6


def test_an_open_fight_uses_every_state():
    fight = run(Fight(campaign_at(wave=3), FightOptions(guarding=True)), 5)
    fight.set_options(FightOptions())
    assert fight.siege.ally_machine.state[rules.MAX_ALLIES] == Ally.GUARD
    walled = run(Fight(SCRIPTS["sensible"].build(campaign_at(wave=3)), FightOptions()))
    taken = run(fight).siege.enemy_machine.taken + walled.siege.enemy_machine.taken
    assert taken.any(axis=1).all()
    assert taken[:, Signal.HURT].any()
    assert fight.siege.ally_machine.taken.any(axis=1).all()


def test_predictable_enemies_never_commit_while_the_commander_is_well():
    fight = run(Fight(campaign_at(wave=2), FightOptions(predictable=True)))
    assert fight.siege.enemy_machine.taken[Enemy.DECIDE, Signal.CHOSE_FLANK] > 0
    assert fight.commander_health == 1


def test_the_commander_goes_as_near_as_he_can_and_the_squad_follows():
    fight = Fight(campaign_at(), FightOptions())
    bodies = fight.siege.bodies
    fight.send_commander(40.2, 3.7)
    run(fight, 8)
    assert (bodies.x[COMMANDER], bodies.y[COMMANDER]) == pytest.approx((40.5, 3.5), abs=0.4)
    assert np.hypot(bodies.x[: 1 + rules.MAX_ALLIES] - 40.5, bodies.y[: 1 + rules.MAX_ALLIES] - 3.5).max() < 4
    fight.send_commander(32.5, 2.5)  # in the river
    assert run(fight, 4).siege.bodies.x[COMMANDER] == pytest.approx(33.5, abs=0.4)


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_the_preview_finds_the_weak_wall_and_the_wave_breaks_it(level):
    campaign = campaign_at(level, wave=1)
    scenario = editing.paint(editing.paint(campaign.map, shapes.rectangle((46, 9), (60, 23)), "5"), [(50, 9)], "1")
    campaign = construction.place_commander(replace(campaign, map=scenario), (57, 20))
    preview = WavePreview(campaign, FightOptions()).run()
    assert preview.reaches_base
    assert [cell for _, cell in preview.destroyed(Event.WALL_FELL)] == [(50, 9)]
    fight = run(Fight(campaign, FightOptions(guarding=True)), 20)
    fight.send_commander(50, 11)
    after = campaign_after(run(fight))
    assert fight.outcome == "held"
    assert [(ruin.x, ruin.y) for ruin in after.ruins[:1]] == [(50, 9)]
    assert (after.wave, after.gold, after.kills, after.score) == (2, campaign.gold + rules.wave_gold(1), 14, 220 + 200)


def test_the_previews_trail_goes_all_the_way_through_an_open_breach_to_the_base():
    campaign = campaign_at("easy", seed=8652, wave=1)
    scenario = editing.paint(editing.paint(campaign.map, shapes.rectangle((47, 10), (58, 21)), "2"), [(58, 16)], ".")
    ends = WavePreview(replace(campaign, map=scenario), FightOptions()).run().trails()[:, 2:]
    assert np.hypot(*(ends - (55.5, 16.5)).T).min() < 1.5


@pytest.mark.parametrize("name", ["castle", "maze", "under-the-guns"])
def test_a_sandbox_map_can_be_played(name):
    assert play(SCRIPTS["idle"], load(name), "normal", 0).ending in ("won", "base fell", "commander fell")


def test_good_play_wins_and_idling_loses(capsys):
    with pytest.raises(SystemExit):
        main(["siege", "--level", "easy", "--level", "normal", "--seeds", "3", "--json"])
    rows = {(row["script"], row["level"]): row for row in json.loads(capsys.readouterr().out)["results"]}
    assert rows["idle", "easy"]["won"] == rows["idle", "normal"]["won"] == 0
    assert rows["sensible", "easy"]["won"] == 3
    assert rows["sensible", "normal"]["score"] < rows["sensible", "easy"]["score"]
