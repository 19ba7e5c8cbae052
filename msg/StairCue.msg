# Where the image looks like stairs.
std_msgs/Header header  # the stamp of the image, in the map frame
uint32 frame_id
sensor_msgs/Image probability  # 32FC1 over the whole view; 0 by 0 if the frame was not encoded
