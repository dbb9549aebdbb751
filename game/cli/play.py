"""`breachline [FILE]`: open the window."""

from game.cli.compare import compare


def play() -> None:
    """Open the window."""
    compare()
