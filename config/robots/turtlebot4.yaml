# TurtleBot 4 on Jazzy, with its own OAK-D. On Humble, set robot.velocity_type to twist.
body: {radius: 0.175, stance: 0.8, height: 0.36, max_step: 0.04, camera_height: 0.25}
robot:
  base_frame: base_link
  velocity_type: twist_stamped
  max_speed: 0.26
  max_reverse_speed: 0.1
  max_turn_rate: 1.0
  max_acceleration: 0.9
  max_turn_acceleration: 2.5
  careful_speed: 0.12
  stairs: false
mount: {forward: -0.06, horizontal_degrees: 72.0, vertical_degrees: 50.0, min_range: 0.4}
