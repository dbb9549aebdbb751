"""The army's upper level: it splits the army into teams, and gives each team a tour of buildings.

It plans in rounds. A round is a list of steps (see `planner.py`), and every step can stop when the tick's budget is
spent and go on in the next tick. Meanwhile the units follow the last round's tours.
"""
