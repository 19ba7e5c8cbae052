# An object of any class that the memory holds.
string name
geometry_msgs/Point position
