"""Planners turn the state of a world into orders. `protocol` says what one is, and `registry` lists them."""
