"""How large a scenario may be. The sizes bound memory; the magnitudes keep sums of floats meaningful."""

FILE_BYTES = 32 * 2**20
MAP_SIDE = 2_048
UNITS = 250_000
BUILDING_SIZE = 16
TYPES = 1_000
"""Of units, and again of buildings, the built-in ones of format 1 included."""
TERRAINS = 200
KINDS = 256
"""Registered and own kinds together, since a kind's id is a byte."""
ENTRIES = {"buildings": 50_000, "deployments": UNITS, "spawns": 10_000, "wall_hp": 250_000, "edits": 250_000}
NAME_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 10_000

CANDIDATES = 32
SECONDS = 1e6
CELLS = 1e9
"""A distance: a defence's range and splash, the squad radius, the walk limit."""
UNIT_RANGE = 32
"""In cells. A planner looks at every cell from which a target can be hit, and their number grows with the square."""
HP = 1e9
DPS = 1e9
WALL_HP_MULTIPLIER = 1e6
ARMY_THINKING = (0.1, 100)
MIN_RATE = 0.001
"""The least speed, terrain cost, and dps other than none."""
MAX_RATE = 1_000
"""The greatest speed and terrain cost."""
