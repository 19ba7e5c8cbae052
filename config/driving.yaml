# What every robot profile starts from: a fixed camera, real depth, and steps of 0.4 s.
robot:
  continuous: true
sensing:
  depth_noise: 0.003
  pose_noise: 0.01
mapping:
  max_range: 4.0
policy:
  level_scans: false
