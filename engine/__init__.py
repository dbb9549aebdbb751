"""Breachline's engine: grid navigation that prices walls in seconds, and the battles built on it."""

from engine.nav.navgrid import FlowField, NavGrid, Path

__all__ = ["FlowField", "NavGrid", "Path"]
