# The surroundings from above, at the height of the feet.
geometry_msgs/Point corner  # where x and y are least
float64 square  # m; 0 if there is no plan
uint8[] tops  # 128 x 128, y fastest: 0 floor, 1 air, 254 wall, 255 unseen, else an obstacle's height in decimetres
