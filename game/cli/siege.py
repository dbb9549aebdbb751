"""`breachline siege`: scripted players play whole games, without a window."""

import dataclasses
import functools
import itertools
import statistics
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.scenario import load
from engine.scenario.errors import errors_prefixed_with, suggest
from game.cli.compiling import compile_first
from game.cli.errors import BadInput
from game.cli.options import AsJson
from game.cli.terminal import console, new_table, print_json, tracked
from game.needed_kernels import SIEGE_RULES

# Siege's modules are imported inside the functions, so that other commands do not wait for them.
if TYPE_CHECKING:
    from engine.siege.campaign import Campaign
    from engine.siege.players.strategy import Strategy

_MAX_SEEDS = 10_000
_MAX_TRIALS = 100_000
_DEFAULT_SCRIPTS = ("idle", "sensible")
_FOUND = "search"
"""The name under which the strategy that a search found is reported."""
_SCRIPT_HELP = "idle, walls, cannons, turtle, builder, sensible, funnel or rampart. Default: idle and sensible."


def siege(
    script: Annotated[list[str] | None, typer.Option(help=_SCRIPT_HELP)] = None,
    level: Annotated[list[str] | None, typer.Option(help="easy, normal or hard. Default: all three.")] = None,
    seeds: Annotated[int, typer.Option(help="Play seeds 0 to N - 1.", min=1, max=_MAX_SEEDS, metavar="N")] = 5,
    map_name: Annotated[
        str, typer.Option("--map", help="river, pass, isle, seeded (a map for each seed), or a scenario.")
    ] = "river",
    search: Annotated[
        int,
        typer.Option(help="Try N strategies on each level, and play the best.", min=0, max=_MAX_TRIALS, metavar="N"),
    ] = 0,
    no_walls: Annotated[bool, typer.Option("--no-walls", help="With --search: build no wall and no gate.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let scripted players play Siege. To play it yourself, open the window and click Siege."""
    from engine.siege import rules
    from engine.siege.campaign import level_name
    from engine.siege.players.scripts import SCRIPTS
    from engine.siege.players.strategy import play

    typed_scripts = script or (() if search else _DEFAULT_SCRIPTS)
    script_names = list(dict.fromkeys(name.strip().lower() for name in typed_scripts))
    levels = list(dict.fromkeys(map(level_name, level or rules.LEVELS)))
    for name in script_names:
        if name not in SCRIPTS:
            raise BadInput(f"there is no script {name!r}; {suggest(name, SCRIPTS)}")
    if no_walls and not search:
        raise BadInput("--no-walls limits a search; add --search N")
    if search and map_name.lower() == "seeded":
        raise BadInput("a search lays out one map; choose another --map than seeded")
    new_game = _game_maker(map_name)

    found = {name: _search(functools.partial(new_game, name), search, not no_walls) for name in levels if search}
    pairs = itertools.product([*script_names, _FOUND] if search else script_names, levels)
    games: dict[tuple[str, str], list[dict[str, Any]]] = {pair: [] for pair in pairs}
    for (name, difficulty), seed in tracked(itertools.product(games, range(seeds)), len(games) * seeds, "Games"):
        campaign = new_game(difficulty, seed)
        strategy = found[difficulty] if name == _FOUND else SCRIPTS[name](campaign.map)
        games[name, difficulty].append(dataclasses.asdict(play(strategy, campaign)))
    rows = [_summary(name, difficulty, records) for (name, difficulty), records in games.items()]
    descriptions = {difficulty: str(strategy) for difficulty, strategy in found.items()}
    if as_json:
        print_json({"map": map_name, "seeds": seeds, "results": rows, "found": list(descriptions.values())})
        return
    _print_table(rows)
    for difficulty, description in descriptions.items():
        console().print(f"Found on {difficulty}: {description}", markup=False)


def _game_maker(map_name: str) -> "Callable[[str, int], Campaign]":
    """A function that begins a game on this map, given a level and a seed. It also gets the kernels ready."""
    from engine.siege.campaign import new_campaign
    from engine.siege.map_import import to_siege_map
    from engine.siege.maps import BUILT_IN_MAPS

    # The file is read before the kernels compile, so that a wrong name is reported at once.
    own_map = None if map_name.lower() in BUILT_IN_MAPS else load(map_name)
    compile_first(*SIEGE_RULES)
    if own_map is not None:
        with errors_prefixed_with(map_name):
            own_map = to_siege_map(own_map)
    return lambda level, seed: new_campaign(own_map or BUILT_IN_MAPS[map_name.lower()].make(seed), level, seed)


def _search(new_game: "Callable[[int], Campaign]", trials: int, with_walls: bool) -> "Strategy":
    from engine.siege.players.search import StrategySearch

    search = StrategySearch(new_game, with_walls)
    for _ in tracked(range(trials), trials, "Strategies"):
        search.step()
    return search.best.strategy


def _summary(script: str, level: str, games: list[dict[str, Any]]) -> dict[str, Any]:
    means = {key: statistics.fmean(game[key] for game in games) for key in ("waves_held", "score", "seconds")}
    won = sum(game["ending"] == "won" for game in games)
    return {"script": script, "level": level, "won": won, **means, "games": games}


def _print_table(rows: list[dict[str, Any]]) -> None:
    table = new_table("script", "level", "won", "waves held", "score", "minutes of battle")
    for row in rows:
        figures = f"{row['waves_held']:.1f}", f"{row['score']:,.0f}", f"{row['seconds'] / 60:.1f}"
        table.add_row(row["script"], row["level"], f"{row['won']} of {len(row['games'])}", *figures)
    console().print(table)
