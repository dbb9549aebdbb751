"""`breachline check`: says what kind each file is, and whether the game can read it."""

from typing import Annotated

import typer

from game.cli.options import AsJson
from game.cli.terminal import console, escape_controls, print_error, print_json


def check(
    files: Annotated[
        list[str],
        typer.Argument(help="Scenarios, levels, maps to import, codes, settings, or progress.", metavar="FILE..."),
    ],
    as_json: AsJson = False,
) -> None:
    """Say what each file is and whether it is sound. Nothing is changed."""
    from game.file_check import check_file  # Here, so that other commands do not wait for Siege's imports.

    all_ok = True
    for file in files:
        result = check_file(file)
        if as_json:
            error = {"error": result.error} if result.error else {}
            print_json({"file": file, "kind": result.kind, "ok": not result.error, **result.facts, **error})
        else:
            parts = [result.kind, "NOT sound" if result.error else "sound"]
            parts += [f"{name} {value:,}" for name, value in result.facts.items()]
            console().print(f"{escape_controls(file)}: {', '.join(parts)}", soft_wrap=True)
        if result.error:
            print_error(result.error)
            all_ok = False
    if not all_ok:
        raise typer.Exit(2)
