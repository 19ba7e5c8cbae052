"""Provokes each cause of a stop in a running robot.launch.yaml, and times the stop."""
