"""Travel costs and paths over the walkable cells, and the next action."""
