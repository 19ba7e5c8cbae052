"""Maps from ROS 2 bags, with no ROS."""
