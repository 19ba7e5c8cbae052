# A slow, round, wheeled robot. Copy this file, and give its path as `robot:=FILE`.
body:
  radius: 0.25        # m; half the width of an oblong body
  length: 0.0         # m from nose to tail; 0 for a round body
  stance: 1.0         # the share of that outline that wheels or feet span
  height: 0.7         # m, with all that it carries
  max_step: 0.04      # m that it rolls or steps over; this also bounds a ramp's rise per voxel
  camera_height: 0.6  # m
robot:
  map_frame: map
  base_frame: base_link   # over the middle of the footprint
  base_height: 0.0        # m from the ground up to that frame
  velocity_type: twist    # or twist_stamped
  max_speed: 0.25         # m/s
  max_side_speed: 0.0     # m/s; above 0 only for legs and omni wheels
  max_reverse_speed: 0.1  # m/s
  max_turn_rate: 0.8      # rad/s
  max_acceleration: 0.5   # m/s²; the base must be able to brake this hard
  max_turn_acceleration: 1.5  # rad/s²
  careful_speed: 0.15     # m/s near a drop and on stairs
  stairs: false           # true needs the stair_mode service and a camera pitched down
  max_riser: 0.15         # m; this and the next two count only with stairs
  max_stair_degrees: 35.0
  min_stair_width: 0.9    # m
mount:  # only the simulator reads it
  forward: 0.1
  pitch_degrees: -25.0
  horizontal_degrees: 87.0
  vertical_degrees: 65.0
  min_range: 0.3
