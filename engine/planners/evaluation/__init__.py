"""Weighing routes for a group of units: candidates, and a rollout that forecasts each without running the battle."""
