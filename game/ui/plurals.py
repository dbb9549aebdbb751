"""Text formatting that the tabs share."""


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 wall" or "1,200 walls"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
