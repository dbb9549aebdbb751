"""Scripted players, for measuring the balance of Siege. They do only what a person at the window could do."""
