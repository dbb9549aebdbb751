"""Crowds: steering, neighbours, formations and chokepoints, as array kernels that know nothing of battles."""
