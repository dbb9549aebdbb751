"""The plan search, which plans one district unit by unit.

It gives each unit an itinerary (`plan`), and improves the itineraries by simulated annealing (`annealing`, `moves`)
against a fast forecast of the whole battle (`forecast`). Start reading at `update`, which runs once a tick.

It runs on a small world of its own: the district's window on the map, with one unit for each cluster of real ones. So
here `world` is that small world, and a "unit" may be a whole cluster.
"""
