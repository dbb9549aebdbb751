"""`breachline generate`: write seeded maps."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from engine.analysis.compare import Entry
from engine.scenario import dumps, editing, generators, limits, save
from engine.scenario.generators.cities import CITY_UNITS
from game.cli.errors import BadInput
from game.cli.terminal import print_note, tracked

Seed: TypeAlias = Annotated[int, typer.Option(help="The first map's seed; the others follow it.")]
CityUnits: TypeAlias = Annotated[
    int | None,
    typer.Option(help=f"A city's army, which sets its size. Default: {CITY_UNITS}.", min=1, max=limits.UNITS),
]


def generate(
    family: Annotated[str, typer.Argument(help=f"{', '.join(generators.FAMILIES)} or all.")],
    seed: Seed = 0,
    maps: Annotated[int, typer.Option(help="How many of each family.", min=1, max=10_000)] = 1,
    units: CityUnits = None,
    stacking: Annotated[bool, typer.Option(help="Whether attackers may share a cell.")] = True,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A .toml file, or a folder. Default: print the map.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Make seeded maps. The same seed gives the same map."""
    names = [f"{name}-{number}" for name in _families([family], units) for number in range(seed, seed + maps)]
    scenarios = (
        editing.set_stacking(entry.scenario, stacking) for entry in generate_entries([family], seed, maps, units)
    )
    one_file = out is None or out.suffix.lower() == ".toml"
    if one_file and len(names) > 1:
        raise BadInput(f"{len(names)} maps need a folder. Add --out FOLDER.")
    if out is None:
        print(dumps(next(scenarios)), end="", flush=True)
        return
    paths = [out] if one_file else [out / f"{name}.toml" for name in names]
    existing = next(filter(os.path.lexists, paths), None)
    if existing and not force:
        raise BadInput(f"{existing} exists. Add --force to replace it.")
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{paths[0].parent}: cannot make the folder: {error.strerror}") from None
    for path, scenario in tracked(zip(paths, scenarios, strict=True), len(paths), "Maps"):
        save(scenario, path)
    print_note(f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} maps to {out}")


def generate_entries(families: list[str], seed: int, maps: int, units: int | None) -> Iterator[Entry]:
    """Generate the maps that the options ask for, family by family."""
    for family in _families(families, units):
        for number in range(seed, seed + maps):
            is_city = family == "city"
            scenario = generators.city(number, units) if units and is_city else generators.generate(family, number)
            yield Entry(scenario.name, family, scenario)


def _families(requested: list[str], units: int | None) -> list[str]:
    named = [generators.FAMILIES if name.lower() == "all" else [generators.family_name(name)] for name in requested]
    families = list(dict.fromkeys(family for group in named for family in group))
    if units and "city" not in families:
        raise BadInput("--units is for cities only. The other families bring their own armies.")
    return families
