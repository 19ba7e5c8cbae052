# Entrances that passed the 3D check, and changes to the map.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
Candidate[] entrances  # all ascent and descend frontiers with a flight behind them
Candidate[] verified  # those that may be entered from where the robot stands
Candidate[] frontier  # in Stair Explore: the stair frontier, then lesser targets
float32[] promoted  # x, y, z of each surface point confirmed as stairs
float32[] rejected  # x, y, z of each surface point that turned out not to be a flight
string refusal  # why a flight that was seen is beyond the robot's limits
