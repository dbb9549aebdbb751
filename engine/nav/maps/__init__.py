"""A `NavGrid`'s map: its state and edits, its regions, and its clearance for wide units."""
