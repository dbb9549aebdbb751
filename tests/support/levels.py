"""Two tiny levels whose times can be worked out by hand. A unit walks a cell in 10 ticks, and deals 1 hp a tick."""

_COMMON = '''format = 2
map = """
.......1....
.......1....
.......1....
............
"""
buildings = [{ type = "depot", x = 11, y = 0, hp = 30 }]
deployments = [{ type = "even", x = 0, y = 0 }]

[unit_types.even]
speed = 3
dps = 30
hp = 100
'''
HOLD_TEXT = f"""{_COMMON}
[challenge]
kind = "hold"
budget = 4
prices = {{ wood = 1, stone = 2, mud = 1, depot = 3 }}
stars = [6, 7, 7.5]

[solution]
pieces = [{{ type = "stone", x = 7, y = 3 }}]
"""
STORM_TEXT = f"""{_COMMON}
[challenge]
kind = "storm"
time_limit = 20
zones = [{{ x = 0, y = 0, width = 2, height = 4 }}]

[solution]
landings = [[1, 3]]
orders = [{{ group = 1, targets = [[11, 0]] }}]
"""
