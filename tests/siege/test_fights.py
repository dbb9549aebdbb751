"""Waves, played without a window."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.grid.graph import cell_at, unpad, xy_of
from engine.grid.kinds import PASSABLE
from engine.kernels import NONE
from engine.scenario import shapes
from engine.siege import construction, rules
from engine.siege.fight import Fight, FightOptions
from engine.siege.maps import BUILT_IN_MAPS, seeded_map
from engine.siege.scoring import wave_rewards
from engine.siege.state import COMMANDER
from engine.siege.systems.attacks import hit_circle
from engine.siege.transitions import Ally, Enemy, Signal
from engine.siege.wave_preview import WavePreview
from engine.siege.wave_result import campaign_after
from engine.siege.waves import next_army
from engine.sim.events import Event
from engine.sim.site import size_of
from tests.support.sieges import OBSIDIAN, RING, WOOD, built_by, campaign_at, painted, run


def hash_after_fixed_orders(level, seed):
    fight = Fight(built_by("cannons", campaign_at(level, seed, wave=2)), FightOptions())
    run(fight, 4).send_commander(26, 14)
    run(fight, 6).call_horde()
    fight.set_options(FightOptions(formation=0, kinematic=True))
    return run(fight, 6).state_hash()


@pytest.mark.parametrize("level", rules.LEVELS)
def test_the_same_seed_and_orders_give_the_same_fight(level):
    assert hash_after_fixed_orders(level, 3) == hash_after_fixed_orders(level, 3) != hash_after_fixed_orders(level, 4)


@pytest.mark.parametrize("kinematic", [False, True])
def test_a_horde_queues_for_every_bridge_and_nobody_stands_in_a_wall(kinematic):
    fight = Fight(built_by("sensible", campaign_at(wave=3, scenario=seeded_map(2))), FightOptions(kinematic=kinematic))
    bodies = fight.siege.bodies
    graph = fight.world.site.graph
    crossed = set()
    longest_queue = 0
    assert fight.call_horde() and fight.call_horde()
    while not fight.outcome and fight.seconds < 16:
        fight.step()
        x, y = bodies.x[bodies.active].astype(int), bodies.y[bodies.active].astype(int)
        assert (unpad(graph, graph.access)[y, x] == PASSABLE).all()
        crossed |= set(fight.siege.chokepoints.crossed.tolist())
        longest_queue = max(longest_queue, bodies.waiting.sum())
    assert fight.world.landed == sum(next_army(fight.campaign).counts.values()) + 600
    assert crossed >= {0, 1, 2}
    assert longest_queue > 10


def test_an_enemy_with_no_range_strikes_a_building_only_from_close_by():
    fight = Fight(campaign_at("normal", wave=3), FightOptions())
    site = fight.world.site
    gaps = []
    while not fight.outcome and len(gaps) < 2000:
        bodies = fight.siege.bodies
        xs, ys = bodies.x.copy(), bodies.y.copy()
        fight.step()
        for unit in np.flatnonzero(fight.world.troops.hit[: fight.world.troops.count] != NONE):
            target = fight.world.troops.hit[unit]
            if site.graph.hp[target] > 0 and fight.world.troops.range[unit] == 0:
                corner = np.array(xy_of(site.graph, target))
                point = np.array([xs[unit], ys[unit]])
                gaps.append(np.linalg.norm(point - point.clip(corner, corner + size_of(site, target))))
    assert gaps and max(gaps) <= 0.9 + 1e-6


def test_an_open_fight_uses_every_state():
    fight = run(Fight(built_by("cannons", campaign_at(wave=1)), FightOptions(guarding=True)), 3)
    fight.set_options(FightOptions())
    assert fight.siege.ally_machine.state[rules.MAX_ALLIES] == Ally.GUARD
    fight.send_commander(28, 14)
    taken = run(fight).siege.enemy_machine.taken
    assert taken.any(axis=1).all()
    assert taken[:, Signal.HURT].any()
    assert fight.siege.ally_machine.taken.any(axis=1).all()


def test_predictable_enemies_never_commit_while_the_commander_is_well_and_set_no_record():
    fight = run(Fight(campaign_at(), FightOptions(predictable=True)))
    assert fight.siege.enemy_machine.taken[Enemy.DECIDE, Signal.CHOSE_FLANK] > 0
    assert fight.commander_health == 1
    fight.set_options(FightOptions())
    assert not campaign_after(fight).is_ranked


def test_the_commander_goes_as_near_as_he_can_and_the_squad_follows():
    fight = Fight(campaign_at(), FightOptions())
    bodies = fight.siege.bodies
    fight.send_commander(44.2, 23.7)
    run(fight, 5)
    assert (bodies.x[COMMANDER], bodies.y[COMMANDER]) == pytest.approx((44.5, 23.5), abs=0.4)
    assert np.hypot(bodies.x[: 1 + rules.MAX_ALLIES] - 44.5, bodies.y[: 1 + rules.MAX_ALLIES] - 23.5).max() < 4
    fight.send_commander(38.5, 27.5)  # among the boulders
    assert run(fight, 3).siege.bodies.y[COMMANDER] == pytest.approx(26.5, abs=0.4)


@pytest.mark.parametrize("kind", BUILT_IN_MAPS)
def test_the_first_blow_comes_within_a_few_seconds_of_watching(kind):
    """The window runs a wave 2.5 times as fast until then."""
    for seed in range(3):
        fight = Fight(
            built_by("builder", campaign_at(seed=seed, scenario=BUILT_IN_MAPS[kind].make(seed))), FightOptions()
        )
        assert not fight.has_anything_been_hurt
        assert run(fight, 4 * 2.5).has_anything_been_hurt


@pytest.mark.parametrize("level", ["normal", "hard"])
def test_the_preview_finds_the_weak_wall_and_the_wave_breaks_it(level):
    campaign = painted(painted(campaign_at(level), RING, OBSIDIAN), [(36, 8)], WOOD)
    preview = WavePreview(campaign, FightOptions()).run()
    assert preview.reaches_base
    assert [cell for _, cell in preview.fight.falls(Event.WALL_FELL)] == [(36, 8)]
    after = campaign_after(run(Fight(built_by("cannons", campaign), FightOptions())))
    assert [(ruin.x, ruin.y) for ruin in after.ruins] == [(36, 8)]
    assert (after.wave, after.kills) == (1, sum(next_army(campaign).counts.values()))


def test_the_previews_trail_goes_all_the_way_through_an_open_breach_to_the_base():
    campaign = painted(painted(campaign_at("easy"), RING, OBSIDIAN), [(45, 14)], ".")
    ends = WavePreview(campaign, FightOptions()).run().trails()[:, 2:]
    assert np.hypot(*(ends - (41.5, 14.5)).T).min() < 1.5


def test_the_squad_sallies_through_a_gate_that_shuts_behind_it():
    campaign = construction.build_gate(painted(campaign_at(), RING, OBSIDIAN), (45, 14))
    fight = Fight(campaign, FightOptions())
    graph = fight.world.site.graph
    fight.send_commander(50, 14)
    run(fight, 8)
    assert (fight.siege.bodies.x[: 1 + rules.MAX_ALLIES] > 46).all()
    assert graph.access[cell_at(graph, 45, 14)] != PASSABLE
    assert graph.hp[cell_at(graph, 45, 14)] == 2000


def test_a_shut_gate_keeps_the_enemy_out():
    campaign = construction.build_gate(painted(campaign_at(), RING, OBSIDIAN), (33, 14))
    fight = run(Fight(replace(campaign, commander_cell=(43, 14)), FightOptions()), 25)
    assert fight.world.site.walls_damaged > 0
    assert unpad(fight.world.site.graph, fight.siege.footfall)[9:20, 33:45].sum() == 0


def test_walls_alone_cannot_outlast_a_wave_but_its_last_few_withdraw():
    campaign = painted(campaign_at(allies=0), RING, OBSIDIAN)
    outlasted, routed = (run(Fight(campaign, FightOptions(), with_defenders=False), 89) for _ in range(2))
    assert (outlasted.outcome, outlasted.kills_to_end_frenzy) == (None, 0)
    assert run(outlasted).outcome == "base fell"
    assert run(routed, 2).kills_to_end_frenzy == routed.enemies_left - int(0.3 * routed.enemies_left)
    while routed.kills_to_end_frenzy:
        enemy = np.flatnonzero(routed.siege.bodies.active)[0]
        hit_circle(routed.siege, routed.siege.bodies.x[enemy], routed.siege.bodies.y[enemy], 0.01, 1e6, 0.0)
    routed.step()
    assert routed.outcome == "held"
    assert routed.enemies_left > 0


def test_tar_slows_a_wave_that_must_cross_it():
    lane = painted(campaign_at(), [(x, y) for x in range(28, 34) for y in range(29) if y != 14], "#")
    tarred = construction.pour_tar(lane, shapes.line((28, 14), (33, 14)))
    plain_seconds, tar_seconds = (WavePreview(each, FightOptions()).run().fight.seconds for each in (lane, tarred))
    assert tar_seconds - plain_seconds == pytest.approx(6 * 3 / 3.5, abs=1.5)


def test_raiders_wreck_a_mine_that_is_not_guarded_and_it_is_back_for_the_next_wave():
    campaign = built_by("cannons", campaign_at())
    fight = run(Fight(campaign, FightOptions()))
    mines_saved = np.count_nonzero(fight.world.site.graph.hp[fight.world.site.buildings.cell[1:3]])
    assert mines_saved < 2
    after = campaign_after(fight)
    assert after.gold - campaign.gold == campaign.rulebook.waves[0].gold + mines_saved * 35
    assert after.map.buildings[1:3] == campaign.map.buildings[1:3]


def test_a_mine_that_stands_pays_and_the_score_is_the_sum_of_its_items():
    campaign = campaign_at()
    for mine in campaign.map.buildings[1:]:
        campaign = painted(campaign, shapes.rectangle((mine.x - 1, mine.y - 1), (mine.x + 2, mine.y + 2)), OBSIDIAN)
    campaign = built_by("cannons", campaign)
    fight = run(Fight(campaign, FightOptions()))
    after = campaign_after(fight)
    book = campaign.rulebook
    assert after.gold - campaign.gold == book.waves[0].gold + 2 * book.buildings["mine"].income
    points = {reward.reason: reward.points for reward in wave_rewards(fight)}
    assert (points["Wave 1 held"], points["2 of 2 mines saved"]) == (100, 150)
    assert after.score == sum(points.values())


def test_catapults_wreck_cannons_from_beyond_their_range():
    campaign = next(
        each for seed in range(30) if "catapult" in next_army(each := campaign_at(seed=seed, wave=3)).counts
    )
    fight = Fight(built_by("cannons", painted(campaign, RING, OBSIDIAN)), FightOptions())
    troops = fight.world.troops
    site = fight.world.site
    distances = []
    while not fight.outcome and len(distances) < 100:
        fight.step()
        for unit in np.flatnonzero((troops.range == 8) & np.isin(troops.hit, site.buildings.cell[3:])):
            x, y = xy_of(site.graph, troops.hit[unit])
            distances.append(np.hypot(troops.x[unit] - x - 1, troops.y[unit] - y - 1))
    assert np.median(distances) > campaign.rulebook.buildings["cannon"].range
