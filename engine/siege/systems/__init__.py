"""The compiled systems of a fight. `engine.siege.tick` runs them in order. Their numbers come in through `Terms`."""
