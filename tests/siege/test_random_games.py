"""Seeded random play on random maps, and on damaged saves. `FUZZ_ROUNDS` lengthens the search."""

import contextlib
import os
import random

import pytest

from engine.grid.graph import unpad
from engine.grid.kinds import PASSABLE
from engine.scenario import ScenarioError, shapes
from engine.scenario.generators import generate
from engine.siege import construction, rules, saves
from engine.siege.campaign import new_campaign
from engine.siege.fight import Fight, Stance
from engine.siege.wave_result import campaign_after
from tests.support.samples import SAVED, damaged
from tests.support.scenes import odd_scene, random_scene

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 9))


def campaign_of(seed):
    """On the first map that Siege accepts."""
    make = (odd_scene, random_scene, lambda number: generate(("skirmish", "base", "battery")[number % 3], number))
    for number in range(100 * seed, 100 * seed + 100):
        with contextlib.suppress(ScenarioError):
            return new_campaign(make[seed % 3](number), list(rules.LEVELS)[seed // 3 % 3], seed)
    pytest.fail("Siege refused a hundred maps")


def shop(game, dice):
    def cell():
        return dice.randint(-1, game.fort.width), dice.randint(-1, game.fort.height)

    purchases = (
        lambda: construction.build_walls(
            game, shapes.rectangle(cell(), cell()), dice.choice(rules.walls_on_sale()).letter
        ),
        lambda: construction.build_cannon(game, cell()),
        lambda: construction.sell(game, shapes.line(cell(), cell())),
        lambda: construction.post_commander(game, cell()),
        lambda: construction.repair(game),
    )
    for _ in range(12):
        with contextlib.suppress(construction.Refused):
            game = dice.choice(purchases)()
        assert game.gold >= 0
    return game


def fight_out(game, seed):
    fight, dice = Fight(game, Stance()), random.Random(seed)
    bodies, graph = fight.siege.bodies, fight.world.site.graph
    while not fight.verdict:
        if fight.world.tick % 45 == 0:
            fight.send_commander(dice.uniform(-2, graph.width + 2), dice.uniform(-2, graph.height + 2))
            fight.take_stance(Stance(dice.randrange(3), *(dice.random() < 0.3 for _ in range(3))))
            if dice.random() < 0.01:
                fight.call_horde()
        fight.step()
        x, y = bodies.x[bodies.active].astype(int), bodies.y[bodies.active].astype(int)
        assert (unpad(graph, graph.access)[y, x] == PASSABLE).all()
    return fight


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_random_game_keeps_the_rules_and_goes_on_the_same_after_a_save(tmp_path, seed):
    game, dice, file = campaign_of(seed), random.Random(seed), tmp_path / "game.json"
    while game.ending is None and game.wave < 3:
        game = shop(game, dice)
        saves.save_game(game, file)
        assert (loaded := saves.load_game(file)) == game
        fight = fight_out(game, seed)
        assert game.wave != 1 or fight_out(loaded, seed).state_hash() == fight.state_hash()
        game = campaign_after(fight)


def test_a_damaged_save_is_refused_or_can_be_played(tmp_path):
    text, file, played = (SAVED / "1.0/siege-game.json").read_text(encoding="utf-8"), tmp_path / "game.json", 0
    for seed in range(25 * ROUNDS):
        file.write_bytes(damaged(text, random.Random(seed)))
        try:
            game = saves.load_game(file)
        except ScenarioError as error:
            assert str(error).startswith(str(file)), seed
        else:
            Fight(shop(game, random.Random(seed)), Stance()).step()
            played += 1
    assert 0 < played < 25 * ROUNDS
