"""The scripted players, the search, and a sample of the balance that they measure."""

import json

import pytest

from engine.scenario import load
from engine.siege.players import search
from engine.siege.players.scripts import SCRIPTS
from engine.siege.players.strategy import GATE, WALLS, Record, play
from game.cli import main
from tests.support.sieges import campaign_at


def results(capsys, *arguments):
    with pytest.raises(SystemExit):
        main(["siege", *arguments, "--json"])
    return {row["script"]: row for row in json.loads(capsys.readouterr().out)["results"]}


@pytest.mark.parametrize(("name", "script"), [("castle", "idle"), ("maze", "funnel"), ("under-the-guns", "rampart")])
def test_a_sandbox_map_can_be_played(name, script):
    campaign = campaign_at(scenario=load(name), wave=6)
    record = play(SCRIPTS[script](campaign.map), campaign)
    assert record.ending in ("won", "base fell")
    assert record.seconds > 0


def test_walls_win_and_the_turtle_loses(capsys):
    rows = results(
        capsys, "--level", "normal", "--seeds", "1", *(f"--script={name}" for name in ("idle", "turtle", "sensible"))
    )
    assert rows["idle"]["waves_held"] <= 2
    assert rows["turtle"]["won"] == 0
    assert rows["sensible"]["won"] >= 1


def test_the_search_is_reported_like_a_script(capsys):
    rows = results(capsys, "--level", "easy", "--seeds", "1", "--search", "1", "--no-walls", "--map", "isle")
    assert list(rows) == ["search"]
    assert rows["search"]["waves_held"] >= 1


@pytest.mark.parametrize("with_walls", [False, True])
def test_the_search_finds_a_planted_exploit_and_keeps_its_limit(monkeypatch, with_walls):
    tried = []

    def pretend_that_tar_wins(strategy, _campaign):
        tried.extend(purchase.what for purchase in strategy.purchases)
        return Record(0, "easy", "won", sum(purchase.what == "tar" for purchase in strategy.purchases), 0, 1, 1, "")

    monkeypatch.setattr(search, "play", pretend_that_tar_wins)
    searcher = search.StrategySearch(lambda seed: campaign_at(seed=seed), with_walls)
    for _ in range(300):
        searcher.step()
    assert sum(purchase.what == "tar" for purchase in searcher.best.strategy.purchases) >= 5
    assert bool(set(tried) & {*WALLS, GATE}) == with_walls
