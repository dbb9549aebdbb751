"""The systems of a battle, one to a file. `engine.sim.tick` runs them in order."""
