"""The rules of Challenges, without a window: levels, attempts at them, and the stars that an attempt earns."""
