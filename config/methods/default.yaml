# Where CrossNav departs from the paper; docs/method.md gives the reasons.
stairs:
  risers_without_cue: 3
  lone_steps: true
memory:
  view_spacing: 0.9
  outline_missed: true
  live_steps: 100000
  history_pois: 12
  history_similarity: 0.7
  live_similarity: 0.5
planning:
  stair_penalty: 0.3
  expanded_penalty: 0.4
policy:
  level_scans: false
  frontier_cells: 4
  found_similarity: 0.85
  turn_cost: 0.5
  size_bonus: 0.06
