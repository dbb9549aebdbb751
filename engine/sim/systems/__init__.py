"""One file a system. `engine.sim.tick` runs them in order."""
