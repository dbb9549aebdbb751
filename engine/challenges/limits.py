"""How large a level may be. A level is played again at every change, so these are far below a scenario's limits."""

FILE_CHARACTERS = 2**20
MAP_SIDE = 96
UNITS = 200
BUILDINGS = 100
EDITS = 1_000
SECONDS = 300
ARMY_THINKING = 2
ZONES = 100
COINS = 1_000_000
PRICES = 8
"""The things on sale, each of which has a digit key."""
PIECES = 2_000
GROUPS = 6
ORDERS = 1_000
TARGETS = 40
"""In one order."""
HINT_CHARACTERS = 1_000
