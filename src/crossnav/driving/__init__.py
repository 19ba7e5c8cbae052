"""From a target to a robot's velocities, and the guard's check of them."""
