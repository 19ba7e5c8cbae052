# The protocol of HM3D-MFMON, with the budget and tolerance of its published results.
# Lengths are in metres.
agent:
  width: 640
  height: 640
  hfov_degrees: 90.0
  camera_height: 0.88
  forward_step: 0.25
  turn_degrees: 30.0
  tilt_degrees: 30.0
  body_radius: 0.1
  body_height: 1.5
  max_climb: 0.3
  max_slope_degrees: 60.0
  sliding: true

# Shared by all the goals of an episode. Every action costs one, `found` included.
max_steps: 1200

# The camera and the reported point must both be this close to one instance of the goal:
# horizontally to its box, and vertically to the box's centre.
success:
  distance: 1.5
  height: 1.0

# The agent is stuck when any of these holds for that many steps in a row.
stuck:
  - {steps: 30, distance: 0.05, degrees: 10.0}
  - {steps: 100, distance: 0.05}
