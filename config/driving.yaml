# What every robot profile starts from: a fixed camera, real depth, and steps of 0.4 s.
body:
  tilt_degrees: 0.0
robot:
  continuous: true
sensing:
  depth_noise: 0.003
  pose_noise: 0.01
mapping:
  max_range: 3.0  # farther off, noise would thicken walls by more than a voxel
stairs:
  min_width_up: 0.3  # a narrow view shows only the outer end of a flight beside the robot
planning:
  refusal_steps: 300
policy:
  arrival: 0.65  # the ground just ahead is out of view
  level_scans: false
  glance_gain: 4.0  # a turn takes a robot seconds
  least_gain: 1.5
