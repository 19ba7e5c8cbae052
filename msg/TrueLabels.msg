# A simulator's instance image. It exists only with true labels as the perception source.
std_msgs/Header header
sensor_msgs/Image instances  # 16UC1, an index into categories
string[] categories
