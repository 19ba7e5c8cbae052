# The paper without History POIs.
memory:
  history_pois: 0
