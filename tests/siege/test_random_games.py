"""Seeded random play on random maps, and on damaged saves. `FUZZ_ROUNDS` lengthens the search."""

import contextlib
import os
import random

import pytest

from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.scenario import ScenarioError, shapes
from engine.scenario.generators import generate
from engine.siege import construction, repairs, rules, saves
from engine.siege.campaign import new_campaign
from engine.siege.debrief import debrief_of
from engine.siege.fight import Fight, FightOptions
from engine.siege.upgrades import choose_upgrade, offered_upgrades
from engine.siege.wave_result import campaign_after
from tests.support.samples import SAVED, damaged
from tests.support.scenes import odd_scene, random_scene

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 9))


def random_campaign(seed):
    """A campaign on the first random map that Siege accepts."""
    map_makers = (odd_scene, random_scene, lambda number: generate(("skirmish", "base", "battery")[number % 3], number))
    for number in range(100 * seed, 100 * seed + 100):
        with contextlib.suppress(ScenarioError):
            return new_campaign(map_makers[seed % 3](number), list(rules.LEVELS)[seed // 3 % 3], seed)
    pytest.fail("Siege refused a hundred maps")


def buy_at_random(campaign, rng):
    def cell():
        return rng.randint(-1, campaign.map.width), rng.randint(-1, campaign.map.height)

    purchases = (
        lambda: construction.build_walls(
            campaign, shapes.rectangle(cell(), cell()), rng.choice(rules.walls_on_sale()).letter
        ),
        lambda: construction.build_gun(campaign, rng.choice(["cannon", "mortar"]), cell()),
        lambda: construction.build_gate(campaign, cell()),
        lambda: construction.pour_tar(campaign, shapes.line(cell(), cell())),
        lambda: choose_upgrade(campaign, rng.choice(offered_upgrades(campaign) or [""])),
        lambda: construction.sell(campaign, shapes.line(cell(), cell())),
        lambda: construction.place_commander(campaign, cell()),
        lambda: repairs.repair(campaign),
    )
    for _ in range(18):
        with contextlib.suppress(construction.Refused):
            campaign = rng.choice(purchases)()
        assert campaign.gold >= 0
    return campaign


def play_wave_at_random(campaign, seed):
    fight = Fight(campaign, FightOptions())
    rng = random.Random(seed)
    bodies = fight.siege.bodies
    graph = fight.world.site.graph
    while not fight.outcome:
        if fight.world.tick % 45 == 0:
            fight.send_commander(rng.uniform(-2, graph.width + 2), rng.uniform(-2, graph.height + 2))
            fight.set_options(FightOptions(rng.randrange(3), *(rng.random() < 0.3 for _ in range(3))))
            for name in fight.abilities.by_name:
                fight.abilities.use(name, (rng.uniform(-9, graph.width + 9), rng.uniform(-9, graph.height + 9)))
            if rng.random() < 0.01:
                fight.call_horde()
        fight.step()
        x, y = bodies.x[bodies.active].astype(int), bodies.y[bodies.active].astype(int)
        assert (unpad(graph, graph.access)[y, x] == PASSABLE).all()
    return fight


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_random_game_keeps_the_rules_and_goes_on_the_same_after_a_save(tmp_path, seed):
    campaign = random_campaign(seed)
    rng = random.Random(seed)
    file = tmp_path / "game.json"
    while campaign.ending is None and campaign.wave < 3:
        campaign = buy_at_random(campaign, rng)
        saves.save_game(campaign, file)
        assert (loaded := saves.load_game(file)) == campaign
        fight = play_wave_at_random(campaign, seed)
        assert campaign.wave != 1 or play_wave_at_random(loaded, seed).state_hash() == fight.state_hash()
        debrief = debrief_of(fight)
        assert debrief is None or debrief.cell in debrief.route
        campaign = campaign_after(fight)


def test_a_damaged_save_is_refused_or_can_be_played(tmp_path):
    text = (SAVED / "1.0/siege-game.json").read_text(encoding="utf-8")
    file = tmp_path / "game.json"
    played = 0
    for seed in range(25 * ROUNDS):
        file.write_bytes(damaged(text, random.Random(seed)))
        try:
            campaign = saves.load_game(file)
        except ScenarioError as error:
            assert str(error).startswith(str(file)), seed
        else:
            Fight(buy_at_random(campaign, random.Random(seed)), FightOptions()).step()
            played += 1
    assert 0 < played < 25 * ROUNDS
