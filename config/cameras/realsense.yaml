# realsense2_camera with its default names. The depth is the sensor's own, in millimetres: it is
# wider than the colour, so leave align_depth off.
camera:
  colour_topic: camera/camera/color/image_raw
  depth_topic: camera/camera/depth/image_rect_raw
