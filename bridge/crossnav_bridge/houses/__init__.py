"""Furnished houses of several floors, generated from a seed."""

from crossnav_bridge.houses.house import House, generate_house

__all__ = ["House", "generate_house"]
