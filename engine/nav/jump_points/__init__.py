"""Jump point search, which finds exact paths where every cell costs the same."""
