"""The `breachline` command. Each subcommand has a module of its own."""

try:
    from game.cli.start import main
except KeyboardInterrupt:  # Loading the engine takes long enough for a Ctrl-C to fall in it.
    raise SystemExit(130) from None

__all__ = ["main"]
