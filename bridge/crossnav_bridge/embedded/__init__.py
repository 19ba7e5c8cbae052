"""A simulator that needs no GPU, GL or download."""

from crossnav_bridge.embedded.simulator import EmbeddedSimulator

__all__ = ["EmbeddedSimulator"]
