"""A `NavGrid`'s map: its state and edits, its regions, and the maps of wide units and of sides."""
