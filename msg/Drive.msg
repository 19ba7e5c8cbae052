# The velocity that the planner asks for. Only motion_guard passes it on to the base.
std_msgs/Header header  # when it was chosen, in the base frame
geometry_msgs/Twist[<=1] velocity  # absent when there is nothing to do
bool in_stair_mode  # the base has granted it
