"""Choosing a route for a group of units, which is called a *party*.

`candidates` finds a few routes, `rollout` estimates how long each would take without running the battle, and `orders`
gives the winner to the members. `squad` decides this way, and the debug view uses it to explain every planner.
"""
