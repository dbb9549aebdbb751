"""Seeded maps. The same seed gives the same scenario."""

from engine.scenario.generators.small import scattered_squads, skirmish

__all__ = ["scattered_squads", "skirmish"]
