# Boston Dynamics Spot through spot_ros2, with a depth camera on its back.
body: {radius: 0.25, length: 1.1, stance: 0.65, height: 0.85, max_step: 0.08, camera_height: 0.78}
robot:
  base_frame: body
  base_height: 0.52
  velocity_type: twist
  max_speed: 0.7
  max_side_speed: 0.3
  max_reverse_speed: 0.25
  max_turn_rate: 1.0
  max_acceleration: 1.0
  max_turn_acceleration: 2.5
  careful_speed: 0.3
  stairs: true
  max_riser: 0.18
  max_stair_degrees: 45.0
  min_stair_width: 0.85
mount: {forward: 0.35, pitch_degrees: -22.0, horizontal_degrees: 90.0, vertical_degrees: 65.0}
