"""The `breachline` command. Each subcommand has a module of its own."""

from game.cli.app import main

__all__ = ["main"]
