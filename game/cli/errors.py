"""The command line's own exception."""


class BadInput(Exception):
    """The user's mistake, in words fit to show."""
