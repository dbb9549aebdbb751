"""The art, drawn in code."""
