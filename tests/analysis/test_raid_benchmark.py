from engine.analysis import raid_benchmarks
from engine.battle import Battle
from engine.scenario import load


def test_the_benchmarks_game_takes_about_as_long_as_the_battle():
    """A game that did not carry out its orders would time a raid with little to do."""
    scenario = load("l-corner")
    game = raid_benchmarks._Game(scenario, stacking=True)
    expected_frames = Battle(scenario, "army").run().seconds * 60
    frames = 0
    while game.target_hp and frames < 2 * expected_frames:
        game.raid.update_units(game.units, game.positions)
        game.raid.think(1 / 60)
        game.carry_out(game.raid.orders(game.units))
        frames += 1
    assert 0.9 < frames / expected_frames < 1.1
