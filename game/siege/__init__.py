"""The Siege tab: its screens, its controls and its overlays. The rules are in `engine.siege`."""
