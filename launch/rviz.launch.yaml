# RViz with the shipped view, on the caller's ROS domain.
launch:
- node:
    pkg: rviz2
    exec: rviz2
    output: screen
    args: -d $(find-pkg-share lifelong_crossnav)/config/crossnav.rviz
