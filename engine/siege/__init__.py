"""Siege, without a window: a campaign of waves, and the fight that each of them is."""
