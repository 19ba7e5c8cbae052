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
memory:  # a narrow view gives only glimpses through doorways
  view_spacing: 0.4
  view_angle_degrees: 25.0
planning:
  refusal_steps: 300
policy:
  arrival: 0.65  # the ground just ahead is out of view
  level_scans: false
