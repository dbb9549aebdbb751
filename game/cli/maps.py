"""`breachline maps`: list the ready maps."""

from engine.scenario import load, ready_maps
from game.cli.terminal import console, escape_controls, new_table


def maps() -> None:
    """List the ready maps. A map's name works wherever a file does."""
    table = new_table("name", "size", "units")
    table.add_column("what it shows")
    for name in ready_maps():
        scenario = load(name)
        table.add_row(
            name, f"{scenario.width}×{scenario.height}", str(scenario.unit_count), escape_controls(scenario.description)
        )
    console().print(table)
