"""The plan search, which commands the army in small battles.

It gives each unit an itinerary (`plan`), and improves the itineraries by simulated annealing (`annealing`, `moves`)
against a fast forecast of the whole battle (`forecast`). Start reading at `update`, which runs once a tick.

The search runs on a copy of the world in which each unit stands for a cluster of real ones (`clustering`). Outside
`update` and `clustering`, `world` is that copy, and a "unit" may be a whole cluster.
"""
