"""The battle as arrays, and the systems that advance it by one tick."""
