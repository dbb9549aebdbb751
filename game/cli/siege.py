"""`breachline siege`: scripted players play whole games, without a window."""

import dataclasses
import itertools
import statistics
from typing import Annotated, Any

import typer

from engine.scenario import load
from engine.scenario.errors import errors_prefixed_with, suggest
from game.cli.compiling import compile_first
from game.cli.errors import BadInput
from game.cli.options import AsJson
from game.cli.terminal import console, new_table, print_json, tracked
from game.needed_kernels import SIEGE_RULES

_MAX_SEEDS = 10_000
_DEFAULT_SCRIPTS = ("idle", "sensible")


def siege(
    script: Annotated[
        list[str] | None, typer.Option(help="idle, walls, cannons, builder or sensible. Default: the first and last.")
    ] = None,
    level: Annotated[list[str] | None, typer.Option(help="easy, normal or hard. Default: all three.")] = None,
    seeds: Annotated[int, typer.Option(help="Play seeds 0 to N - 1.", min=1, max=_MAX_SEEDS, metavar="N")] = 5,
    map_name: Annotated[
        str, typer.Option("--map", help="river, seeded (a map for each seed), or a scenario.")
    ] = "river",
    as_json: AsJson = False,
) -> None:
    """Let scripted players play Siege. To play it yourself, open the window and click Siege."""
    from engine.siege import maps, rules  # Imported here, so that other commands do not wait for Siege's modules.
    from engine.siege.campaign import level_name
    from engine.siege.map_import import to_siege_map
    from engine.siege.scripts import SCRIPTS, play

    script_names = list(dict.fromkeys(name.strip().lower() for name in script or _DEFAULT_SCRIPTS))
    levels = list(dict.fromkeys(map(level_name, level or rules.LEVELS)))
    for name in script_names:
        if name not in SCRIPTS:
            raise BadInput(f"there is no script {name!r}; {suggest(name, SCRIPTS)}")
    # The file is read before the kernels compile, so that a wrong name is reported at once.
    scenario = None if map_name.lower() in ("river", "seeded") else load(map_name)
    compile_first(*SIEGE_RULES)
    if scenario is not None:
        with errors_prefixed_with(map_name):
            scenario = to_siege_map(scenario)
    elif map_name.lower() == "river":
        scenario = maps.river_map()

    games: dict[tuple[str, str], list[dict[str, Any]]] = {pair: [] for pair in itertools.product(script_names, levels)}
    for (name, difficulty), seed in tracked(itertools.product(games, range(seeds)), len(games) * seeds, "Games"):
        record = play(SCRIPTS[name], scenario or maps.seeded_map(seed), difficulty, seed)
        games[name, difficulty].append(dataclasses.asdict(record))
    rows = [_summary(name, difficulty, records) for (name, difficulty), records in games.items()]
    if as_json:
        print_json({"map": map_name, "seeds": seeds, "results": rows})
    else:
        _print_table(rows)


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
