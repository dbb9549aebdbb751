"""Small battles: an itinerary for each unit, improved by simulated annealing against a forecast of the whole battle."""
