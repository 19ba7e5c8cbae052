# A posed RGB-D frame that passed ingestion. Ids rise; in lockstep, from 0 and by one.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
sensor_msgs/Image colour  # rgb8; 0 by 0 on depth_frame
sensor_msgs/Image depth  # 32FC1, metres, 0 where invalid
float64[4] intrinsics  # fx, fy, cx, cy
float64[16] map_from_camera  # row by row; optical axes: right, down, forward
float64[16] map_from_base  # row by row; origin at the feet, axes: forward, left, up
TrueLabels[<=1] labels
