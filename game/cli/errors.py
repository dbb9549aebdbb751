"""The command line's own exception."""


class BadInput(Exception):
    """A mistake in what the user typed. The message is shown as it is, and the command exits with status 2."""
