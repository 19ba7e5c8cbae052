# The goal, as one frame shows it.
geometry_msgs/Point position  # in the middle of what is visible
geometry_msgs/Point nearest  # its near side
float64 score
float64 image_share  # of its box
float64 mask_fill  # the share of the box that the mask covers with valid depth
bool at_border
float64 similarity  # what the fused features there say of the goal
float64 belief  # from all views of the object; 1 without an object memory
