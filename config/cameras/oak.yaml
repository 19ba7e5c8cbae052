# depthai_ros_driver with its default name: depth in millimetres, aligned to the colour camera.
# A TurtleBot 4 calls the camera oakd, and publishes no depth until its pipeline type is RGBD.
camera:
  colour_topic: oak/rgb/image_raw
  depth_topic: oak/stereo/image_raw
