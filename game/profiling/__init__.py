"""Measures where the time of a frame goes, shows it, and saves it."""
