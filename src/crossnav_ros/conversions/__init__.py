"""Paired, lossless conversions between the navigator's types and ROS messages."""
