"""The compiled systems of a wave. `engine.siege.tick` runs them in order."""
