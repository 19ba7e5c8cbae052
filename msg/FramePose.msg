# Where the robot stood and looked at a frame, for the stages that need no image.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
geometry_msgs/Point feet
geometry_msgs/Point camera
float64 yaw  # of the body, radians
float64 tilt  # of the optical axis, radians, up is positive
float64 half_view  # radians from that axis to the upper and lower edges of view
