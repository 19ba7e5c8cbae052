"""Finds flights in the map, and confirms them tread by tread."""
