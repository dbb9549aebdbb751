"""Exact paths where every cell costs the same: jump point search, and an A* for maps too cluttered for it."""
