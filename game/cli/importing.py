"""`breachline import`: turn a Moving AI or Tiled map into a scenario file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from engine.scenario import save
from engine.scenario.importers import LayerChoiceNeeded, Options, import_scenario
from game.cli.errors import BadInput
from game.cli.terminal import print_note


def import_map(
    file: Annotated[Path, typer.Argument(help="A Moving AI .map, or a Tiled .tmx or .tmj.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The scenario file to write.")],
    wall_layer: Annotated[list[str] | None, typer.Option(help="A layer whose tiles are walls. Repeatable.")] = None,
    rock_layer: Annotated[list[str] | None, typer.Option(help="A layer whose tiles are rock. Repeatable.")] = None,
    wall_tile: Annotated[list[int] | None, typer.Option(help="A wall tile's global id. Repeatable.")] = None,
    rock_tile: Annotated[list[int] | None, typer.Option(help="A rock tile's global id. Repeatable.")] = None,
    wall_kind: Annotated[str | None, typer.Option(help="What walls are made of. Default: the weakest.")] = None,
    open_ground: Annotated[bool, typer.Option("--open-ground", help="Accept a map with nothing solid.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")] = False,
) -> None:
    """Turn a Moving AI or Tiled map into a scenario file."""
    options = Options(
        wall_layers=wall_layer or (),
        rock_layers=rock_layer or (),
        wall_tiles=wall_tile or (),
        rock_tiles=rock_tile or (),
        wall_kind=wall_kind,
        open_ground=open_ground,
    )
    try:
        scenario = import_scenario(file, options)
    except LayerChoiceNeeded as error:
        raise BadInput(
            f"{error} with --wall-layer or --rock-layer, or use --wall-tile, --rock-tile or --open-ground"
        ) from None
    if os.path.exists(output) and (output.samefile(file) or not force):  # noqa: PTH110 (never raises)
        raise BadInput(f"{output} exists; choose another name" + ("" if output.samefile(file) else ", or add --force"))
    save(scenario, output)
    print_note(f"Wrote {output}, {scenario.width}×{scenario.height}. Open it to add buildings and units.")
