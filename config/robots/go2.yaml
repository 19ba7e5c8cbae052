# Unitree Go2 through the community driver and twist_mux, with a depth camera on a short mast.
body: {radius: 0.16, length: 0.7, stance: 0.7, height: 0.65, max_step: 0.06, camera_height: 0.6}
robot:
  base_frame: base_link
  base_height: 0.32
  velocity_type: twist
  stop_turn_rate: 0.000001  # the driver discards a command that is all zeros
  max_speed: 0.6
  max_side_speed: 0.25
  max_reverse_speed: 0.2
  max_turn_rate: 1.0
  max_acceleration: 1.0
  max_turn_acceleration: 2.5
  careful_speed: 0.25
  stairs: true
  max_riser: 0.16
  max_stair_degrees: 40.0
  min_stair_width: 0.7
mount: {forward: 0.2, pitch_degrees: -25.0, horizontal_degrees: 90.0, vertical_degrees: 65.0}
