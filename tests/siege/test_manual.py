"""The manual's table of units is the rulebook's."""

from pathlib import Path

from engine.siege.rulebook import STANDARD, load_rulebook

MANUAL = (Path(__file__).parents[2] / "docs/siege.md").read_text(encoding="utf-8")


def test_each_enemy_has_its_row():
    for enemy in load_rulebook(STANDARD).enemies.values():
        range_cell = f" {enemy.range:g} " if enemy.range else " "
        figures = f"{enemy.hp:g} | {enemy.dps:g} | {enemy.wall_dps:g} |{range_cell}| {enemy.speed:g} | {enemy.points}"
        assert f"| {enemy.called.capitalize()} | {figures} |" in MANUAL
