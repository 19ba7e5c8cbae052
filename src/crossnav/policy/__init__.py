"""The navigation policy: where to go and look next, and when a goal is found."""
