# The standard protocol of Habitat ObjectNav. Lengths are in metres.
# One thing differs: the pose is exact and has six degrees of freedom, not planar GPS and compass.
agent:
  width: 640
  height: 480
  hfov_degrees: 79.0
  camera_height: 0.88
  forward_step: 0.25
  turn_degrees: 30.0
  tilt_degrees: 30.0
  body_radius: 0.18
  body_height: 0.88
  # The defaults of Habitat's navmesh.
  max_climb: 0.2
  max_slope_degrees: 45.0
  sliding: false

depth: {near: 0.5, far: 5.0}

max_steps: 500

# `found` is Habitat's stop, and must come within `viewpoint` of a viewpoint, on foot.
# The other two only name the failure: a wrong object, or a stop too far away.
success:
  viewpoint: 0.1
  distance: 1.5
  height: 1.0

stuck: []

# Viewpoints lie within 1 m of an object, so the navigator must come closer before it stops.
policy:
  found_distance: 0.85
  viewing_distance: 0.6
