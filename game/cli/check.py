"""`breachline check`: say what files are, and whether they are sound."""

from typing import Annotated

import typer

from game.cli.options import AsJson
from game.cli.terminal import complain, console, plain, print_json


def check(
    files: Annotated[
        list[str],
        typer.Argument(help="Scenarios, maps to import, settings, or Siege's games and scores.", metavar="FILE..."),
    ],
    as_json: AsJson = False,
) -> None:
    """Say what each file is and whether it is sound. Nothing is changed."""
    from game.checking import check_file  # Here, so that other commands do not wait for Siege's imports.

    all_sound = True
    for file in files:
        verdict = check_file(file)
        if as_json:
            error = {"error": verdict.error} if verdict.error else {}
            print_json({"file": file, "kind": verdict.kind, "ok": not verdict.error, **verdict.facts, **error})
        else:
            words = [verdict.kind, "NOT sound" if verdict.error else "sound"]
            words += [f"{name} {value:,}" for name, value in verdict.facts.items()]
            console().print(f"{plain(file)}: {', '.join(words)}", soft_wrap=True)
        if verdict.error:
            complain(verdict.error)
            all_sound = False
    if not all_sound:
        raise typer.Exit(2)
