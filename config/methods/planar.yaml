# A stand-in for OneMap: the same memory on one floor, with no stairs.
policy:
  use_stairs: false
