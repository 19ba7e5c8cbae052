"""Real habitat-sim behind the `Simulator` interface."""

from crossnav_bridge.habitat.simulator import HabitatSimulator

__all__ = ["HabitatSimulator"]
