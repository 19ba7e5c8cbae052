# Where CrossNav departs from the paper; docs/search.md gives the reasons.
stairs:
  risers_without_cue: 3
  lone_steps: true
memory:
  new_surface: 0.5
  object_memory: true
  outline_missed: true
  live_score: 0.7
  history_pois: 12
  history_similarity: 0.6
planning:
  stair_penalty: 0.1
  expanded_penalty: 0.2
policy:
  shortest_search: true
  glance_gain: 0.6
  found_belief: 0.66
  found_at_once: 0.9
  found_distance: 1.45
  found_angle_degrees: 40.0
  found_image_share: 0.004
  level_scans: false
  frontier_cells: 4
  found_similarity: 0.85
  turn_cost: 0.5
  size_bonus: 0.06
