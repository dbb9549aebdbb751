"""Share codes, without a window: a base or a result as a line of text, and the check of a result's time."""
