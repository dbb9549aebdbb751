"""Moving platforms seen from the side. Boarders crawl over the tiles of a platform, and leap between rims."""
